// Package queries holds all of the service's SQL, and the Go that sqlc
// generates from it.
package queries

//go:generate sqlc generate
