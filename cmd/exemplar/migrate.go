package main

import (
	"context"
	"fmt"
	"os"

	"exemplar/internal/app"
)

type migrateCmd struct {
	app.DatabaseOptions `embed:""`
}

func (c *migrateCmd) Run(ctx context.Context) error {
	steps, err := app.Migrate(ctx, c.DatabaseOptions, os.Stderr)
	if err != nil {
		return err
	}
	fmt.Printf("The schema is up to date; steps applied: %d.\n", steps)
	return nil
}
