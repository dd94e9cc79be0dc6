package server_test

import (
	"log/slog"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/registry"
	"exemplar/internal/store"
)

// startStore opens a database with a spool that holds one small run.
func startStore(t *testing.T, url string, src model.Source, log *slog.Logger, reg prometheus.Registerer) (*store.Store, *registry.Store) {
	t.Helper()
	runs, err := store.Open(t.Context(), store.Options{URL: url, Migrate: true, SpoolDir: t.TempDir(), SpoolBytes: 4096, Logger: log, Registerer: reg})
	require.NoError(t, err)
	t.Cleanup(runs.Close)
	nets, err := registry.New(runs, src, log)
	require.NoError(t, err)
	var jobs sync.WaitGroup
	jobs.Go(func() { nets.Run(t.Context()) })
	t.Cleanup(jobs.Wait)
	return runs, nets
}
