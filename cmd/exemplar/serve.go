package main

import (
	"context"
	"os"

	"exemplar/internal/app"
)

type serveCmd struct {
	app.Options `embed:""`
}

func (c *serveCmd) Run(ctx context.Context) error {
	if err := app.Serve(ctx, c.Options, buildVersion(), os.Stderr); ctx.Err() == nil {
		return err
	}
	return nil // being stopped while it starts is no failure of a service
}
