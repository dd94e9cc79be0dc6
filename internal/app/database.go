package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"

	"exemplar/internal/store"
	"exemplar/internal/store/local"
)

// Migrate brings the schema up to date, and returns how many steps that took.
func Migrate(ctx context.Context, o DatabaseOptions, stderr io.Writer) (int, error) {
	url, stop, err := openDatabase(ctx, o, slog.New(slog.NewJSONHandler(stderr, nil)), stderr)
	if err != nil {
		return 0, err
	}
	defer stop()
	return store.Migrate(ctx, url)
}

// Restore loads a file from pg_dump into an empty database.
func Restore(ctx context.Context, o DatabaseOptions, dump string, stderr io.Writer) error {
	url, stop, err := openDatabase(ctx, o, slog.New(slog.NewJSONHandler(stderr, nil)), stderr)
	if err != nil {
		return err
	}
	defer stop()
	return store.Restore(ctx, url, dump)
}

func (b *backend) startStore(ctx context.Context) (*store.Store, error) {
	keys, err := b.opts.keys()
	if err != nil {
		return nil, err
	}
	url, stop, err := openDatabase(ctx, b.opts.DatabaseOptions, b.log, b.progress)
	if err != nil {
		return nil, err
	}
	b.onStop(stop)
	runs, err := store.Open(ctx, store.Options{
		URL: url, Migrate: b.opts.Migrate, Retention: b.opts.Retention,
		SpoolDir: filepath.Join(b.opts.dataDir(), "spool"), SpoolBytes: int64(b.opts.SpoolSize), ManyTenants: keys.ManyTenants(),
		Waiting: b.state.awaitingDatabase, Logger: b.log, Registerer: b.reg,
	})
	if err != nil {
		return nil, err
	}
	b.onStop(runs.Close)
	b.state.awaitingDatabase(nil)
	return runs, nil
}

// openDatabase returns the URL of the given database, or of a local one that it starts.
func openDatabase(ctx context.Context, o DatabaseOptions, log *slog.Logger, progress io.Writer) (url string, stop func(), err error) {
	if o.DatabaseURL != "" {
		return o.DatabaseURL, func() {}, nil
	}
	server, err := local.Start(ctx, filepath.Join(o.dataDir(), "postgres"), log, progress)
	if errors.Is(err, local.ErrInUse) {
		return "", nil, fmt.Errorf("%s: %w; stop it, or choose another --data-dir", o.dataDir(), err)
	}
	if err != nil {
		return "", nil, fmt.Errorf("start the local Postgres: %w", err)
	}
	return server.URL("postgres"), server.Close, nil
}
