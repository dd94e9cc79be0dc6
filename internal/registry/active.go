package registry

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"exemplar/internal/mlp"
	"exemplar/internal/model"
	"exemplar/internal/rank"
)

const (
	// refreshEvery is how long another replica's activation may go unseen.
	refreshEvery   = time.Second
	refreshTimeout = 10 * time.Second
)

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
			return nil, fmt.Errorf("%w: %w", model.ErrNotReady, err)
		}
	}
	if n, ok := (*s.active.byTenant.Load())[tenant]; ok {
		return n.Active(ctx, tenant, embedding)
	}
	return s.shipped.Active(ctx, tenant, embedding)
}

func (s *Store) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	s.active.refreshing.Lock()
	defer s.active.refreshing.Unlock()

	rows, err := s.queries.ActiveNetworks(ctx)
	if err != nil {
		return fmt.Errorf("list the active networks: %w", err)
	}
	next, known := make(map[string]loaded, len(rows)), s.active.byTenant.Load()
	for _, row := range rows {
		if known != nil && (*known)[row.Tenant].id == row.ID {
			next[row.Tenant] = (*known)[row.Tenant]
			continue
		}
		file, err := s.queries.File(ctx, row.ID)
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
