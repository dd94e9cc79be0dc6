package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"exemplar/internal/store/queries"
	"exemplar/migrations"
)

const migrationLockRetry = 200 * time.Millisecond

var errNotMigrated = errors.New("its schema is out of date; run 'exemplar migrate'")

// Migrate brings the schema up to date and returns how many steps that took.
// Replicas may call it at once: one migrates under a lock while the rest wait.
func Migrate(ctx context.Context, url string) (steps int, err error) {
	config, err := parseURL(url)
	if err != nil {
		return 0, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return 0, err
	}
	defer pool.Close()

	// The lock belongs to a transaction, since behind a pooler there is no session to own it.
	for locked := false; !locked && err == nil; {
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
			locked, err = queries.New(tx).TryMigrationLock(ctx, lock.DefaultLockID)
			if locked {
				steps, err = applySteps(ctx, pool)
			}
			return err
		})
		if !locked && err == nil {
			sleep(ctx, migrationLockRetry)
		}
	}
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	return steps, nil
}

func applySteps(ctx context.Context, pool *pgxpool.Pool) (int, error) {
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.Files,
		goose.WithGoMigrations(migrations.River()), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return 0, err
	}
	defer provider.Close()
	applied, err := provider.Up(ctx)
	return len(applied), err
}

// ensureSchema writes nothing to a database that is current, so that a replica
// can start while it is read-only.
func (s *Store) ensureSchema(ctx context.Context) error {
	version, err := schemaVersion(ctx, queries.New(s.probe.conn))
	switch {
	case err != nil || version >= migrations.Latest:
		return err
	case !s.opts.Migrate:
		return errNotMigrated
	}
	_, err = Migrate(ctx, s.opts.URL)
	return err
}

// schemaVersion is zero for a database that has no schema.
func schemaVersion(ctx context.Context, q *queries.Queries) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, readProbeTimeout)
	defer cancel()
	exists, err := q.HasSchema(ctx)
	if !exists {
		return 0, err
	}
	return q.SchemaVersion(ctx)
}
