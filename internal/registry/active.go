package registry

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"exemplar/internal/mlp"
	"exemplar/internal/rank"
	"exemplar/internal/store"
	"exemplar/internal/store/queries"
)

// refreshEvery is how long another replica's activation may go unseen.
const refreshEvery = time.Second

// activeSet keeps every tenant's active network in memory, so that ranking
// never waits for the database.
type activeSet struct {
	// refreshing keeps an older reading from replacing a newer one.
	refreshing sync.Mutex
	// byTenant is nil until the first reading.
	byTenant atomic.Pointer[map[string]loaded]
}

type loaded struct {
	id int64
	rank.Networks
}

// Active returns the tenant's active network, or else the shipped one. While
// the database is down it returns the last that it knew.
func (s *Store) Active(ctx context.Context, tenant, embedding string) (rank.Network, error) {
	if s.active.byTenant.Load() == nil {
		if err := s.refresh(ctx); err != nil {
			return nil, err
		}
	}
	if n, ok := (*s.active.byTenant.Load())[tenant]; ok {
		return n.Active(ctx, tenant, embedding)
	}
	return s.shipped.Active(ctx, tenant, embedding)
}

func (s *Store) refresh(ctx context.Context) error {
	s.active.refreshing.Lock()
	defer s.active.refreshing.Unlock()

	rows, err := store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) ([]queries.ActiveNetworksRow, error) {
		return q.ActiveNetworks(ctx)
	})
	if err != nil {
		return fmt.Errorf("list the active networks: %w", err)
	}
	next, known := make(map[string]loaded, len(rows)), s.active.byTenant.Load()
	for _, row := range rows {
		if known != nil && (*known)[row.Tenant].id == row.ID {
			next[row.Tenant] = (*known)[row.Tenant]
			continue
		}
		file, err := s.file(ctx, row.ID)
		if err != nil {
			return fmt.Errorf("load an active network: %w", err)
		}
		// A file that cannot be read fails its own tenant's requests only.
		n, err := mlp.Read(bytes.NewReader(file))
		next[row.Tenant] = loaded{row.ID, single{"the active network", func() (*mlp.Network, error) { return n, err }}}
	}
	s.active.byTenant.Store(&next)
	return nil
}

func (s *Store) file(ctx context.Context, network int64) ([]byte, error) {
	return store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) ([]byte, error) { return q.NetworkFile(ctx, network) })
}
