// Package migrations holds the database schema, as numbered steps for goose.
package migrations

import "embed"

// Files holds every step.
//
//go:embed *.sql
var Files embed.FS

// Latest is the number of the last step.
const Latest = 4
