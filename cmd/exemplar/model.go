package main

import (
	"context"
	"io"
	"log/slog"

	"exemplar/internal/app"
	"exemplar/internal/model"
)

// openModel opens the model for a command that runs once, and returns the
// function that closes it. Downloads and warnings go to notes.
func openModel(ctx context.Context, opts app.ModelOptions, notes io.Writer) (model.Source, func(), error) {
	log := slog.New(slog.NewTextHandler(notes, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return app.OpenModel(ctx, opts, log, nil, notes)
}
