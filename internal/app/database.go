package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"exemplar/internal/store"
	"exemplar/internal/store/local"
)

const databaseRetry = 500 * time.Millisecond

var errNotMigrated = errors.New("its schema is out of date; run 'exemplar migrate'")

// Migrate brings the schema up to date, and returns how many steps that took.
func Migrate(ctx context.Context, o DatabaseOptions, stderr io.Writer) (int, error) {
	pool, closeDatabase, err := openDatabase(ctx, o, slog.New(slog.NewJSONHandler(stderr, nil)), stderr)
	if err != nil {
		return 0, err
	}
	defer closeDatabase()
	return store.Migrate(ctx, pool)
}

func (b *backend) startStore(ctx context.Context) (*store.Store, error) {
	pool, closeDatabase, err := openDatabase(ctx, b.opts.DatabaseOptions, b.log, b.progress)
	if err != nil {
		return nil, err
	}
	b.onStop(closeDatabase)
	if err := awaitSchema(ctx, pool, b.opts.Migrate, b.state.awaitingDatabase); err != nil {
		return nil, err
	}
	runs, err := store.New(ctx, pool, store.Options{
		SpoolDir: filepath.Join(b.opts.dataDir(), "spool"), SpoolBytes: int64(b.opts.SpoolSize),
		Retention: b.opts.Retention, Logger: b.log, Registerer: b.reg,
	})
	if err != nil {
		return nil, err
	}
	b.state.awaitingDatabase(nil)
	b.onStop(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastCall)
		defer cancel()
		runs.Close(ctx)
	})
	b.background(ctx, runs.Maintain)
	return runs, nil
}

// openDatabase returns a pool on the given database, or on a local one that it starts.
func openDatabase(ctx context.Context, o DatabaseOptions, log *slog.Logger, progress io.Writer) (*pgxpool.Pool, func(), error) {
	url, stopLocal := o.DatabaseURL, func() {}
	if url == "" {
		server, err := local.Start(ctx, filepath.Join(o.dataDir(), "postgres"), log, progress)
		if errors.Is(err, local.ErrInUse) {
			return nil, nil, fmt.Errorf("%s: %w; stop it, or choose another --data-dir", o.dataDir(), err)
		} else if err != nil {
			return nil, nil, fmt.Errorf("start the local Postgres: %w", err)
		}
		url, stopLocal = server.URL("postgres"), server.Close
	}
	pool, err := store.Connect(ctx, url)
	if err != nil {
		stopLocal()
		return nil, nil, err
	}
	return pool, func() {
		pool.Close()
		stopLocal()
	}, nil
}

// awaitSchema returns once the database has the current schema. It waits for
// one that is late, and tells waiting why, but gives up on one that refuses.
func awaitSchema(ctx context.Context, pool *pgxpool.Pool, migrate bool, waiting func(error)) error {
	for {
		err := pool.Ping(ctx)
		if err == nil {
			err = ensureSchema(ctx, pool, migrate)
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !store.Transient(err) && !errors.Is(err, errNotMigrated):
			return fmt.Errorf("database: %w", err)
		}
		waiting(err)
		select {
		case <-ctx.Done():
		case <-time.After(databaseRetry):
		}
	}
}

func ensureSchema(ctx context.Context, pool *pgxpool.Pool, migrate bool) error {
	if migrate {
		_, err := store.Migrate(ctx, pool)
		return err
	}
	current, err := store.Migrated(ctx, pool)
	if err == nil && !current {
		return errNotMigrated
	}
	return err
}
