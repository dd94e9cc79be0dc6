package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"exemplar/migrations"
)

// Migrate brings the schema up to date and returns how many steps that took.
// Replicas may call it at once: one migrates under a lock while the rest wait.
func Migrate(ctx context.Context, pool *pgxpool.Pool) (int, error) {
	provider, err := migrator(pool)
	if err != nil {
		return 0, err
	}
	defer provider.Close()
	applied, err := provider.Up(ctx)
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	return len(applied), nil
}

// Migrated reports whether the schema has every step that this build knows.
func Migrated(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	provider, err := migrator(pool)
	if err != nil {
		return false, err
	}
	defer provider.Close()
	pending, err := provider.HasPending(ctx)
	return !pending, err
}

func migrator(pool *pgxpool.Pool) (*goose.Provider, error) {
	const everySeconds, attempts = 1, 600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(everySeconds, attempts))
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.Files,
		goose.WithGoMigrations(migrations.River()), goose.WithSessionLocker(locker), goose.WithDisableGlobalRegistry(true))
}
