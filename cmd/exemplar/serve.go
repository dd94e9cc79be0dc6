package main

import (
	"context"
	"errors"
	"os"

	"exemplar/internal/app"
)

type serveCmd struct {
	app.Options `embed:""`
}

func (c *serveCmd) Run(ctx context.Context) error {
	err := app.Serve(ctx, c.Options, buildVersion(), os.Stderr)
	if errors.Is(err, context.Canceled) { // being stopped while it starts is no failure of a service
		return nil
	}
	return err
}
