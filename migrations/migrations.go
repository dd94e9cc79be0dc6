// Package migrations holds the database schema, as numbered steps for goose.
package migrations

import "embed"

// Files holds every step.
//
//go:embed *.sql
var Files embed.FS
