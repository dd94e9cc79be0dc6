package main

import (
	"context"
	"fmt"
	"os"

	"exemplar/internal/app"
)

type restoreCmd struct {
	Dump                string `arg:"" type:"existingfile" help:"Plain SQL from pg_dump, of this release or an earlier one."`
	app.DatabaseOptions `embed:""`
}

func (c *restoreCmd) Run(ctx context.Context) error {
	if err := app.Restore(ctx, c.DatabaseOptions, c.Dump, os.Stderr); err != nil {
		return err
	}
	fmt.Println("The backup is restored, and its schema is up to date.")
	return nil
}
