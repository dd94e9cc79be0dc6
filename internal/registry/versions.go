package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"exemplar/internal/store"
	"exemplar/internal/store/queries"
	"exemplar/internal/train"
)

// The statuses of a network. The last three are final.
const (
	Labelling = "labelling"
	Fitting   = "fitting"
	Ready     = "ready"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// MaxNetworks is the most that one tenant may keep.
const MaxNetworks = 100

// Network describes one of a tenant's networks, trained or in training.
type Network struct {
	id int64
	// Version counts from 1 within the tenant, and is never used again.
	Version int
	Status  string
	Active  bool
	// Embedding names the only source of states that the network can read.
	Embedding string
	// Labelled of Problems are done. Both are zero for an imported network.
	Problems, Labelled int
	// Report is nil until a training is Ready, and for an imported network.
	Report *train.Report
	// Failure says why the status is Failed.
	Failure   string
	CreatedAt time.Time
	// FinishedAt is nil until the status is final.
	FinishedAt *time.Time
}

// List returns the tenant's networks, newest first.
func (s *Store) List(ctx context.Context, tenant string) ([]Network, error) {
	return store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) ([]Network, error) { return list(ctx, q, tenant, 0) })
}

// Get returns one of the tenant's networks.
func (s *Store) Get(ctx context.Context, tenant string, version int) (Network, error) {
	return store.Fetch(ctx, s.db, func(ctx context.Context, q *queries.Queries) (Network, error) { return get(ctx, q, tenant, version) })
}

// Activate makes a network the one that ranks the tenant's requests: on this
// replica at once, and on the others in about a second.
func (s *Store) Activate(ctx context.Context, tenant string, version int) (Network, error) {
	file, err := s.Export(ctx, tenant, version)
	if err != nil {
		return Network{}, err
	}
	if _, err := s.checkFile(ctx, "version", file); err != nil {
		return Network{}, err
	}
	n, err := s.change(ctx, tenant, version, func(ctx context.Context, q *queries.Queries, n Network) error {
		return q.ActivateNetwork(ctx, tenant, &n.id)
	})
	if err != nil {
		return Network{}, err
	}
	n.Active = true
	return n, s.refresh(ctx)
}

// Deactivate returns the tenant to the shipped network.
func (s *Store) Deactivate(ctx context.Context, tenant string) error {
	err := s.db.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) error {
		return q.ActivateNetwork(ctx, tenant, nil)
	})
	if err != nil {
		return fmt.Errorf("deactivate the network: %w", err)
	}
	return s.refresh(ctx)
}

// Delete removes a network that is not active, and stops its training if need be.
func (s *Store) Delete(ctx context.Context, tenant string, version int) error {
	_, err := s.change(ctx, tenant, version, func(ctx context.Context, q *queries.Queries, n Network) error {
		if n.Active {
			return conflict("network %d is active; deactivate it or activate another first", version)
		}
		if err := q.DeleteNetwork(ctx, n.id); err != nil {
			return err
		}
		return q.DeleteWaitingJobs(ctx, n.id)
	})
	return err
}

// Export returns a network's file.
func (s *Store) Export(ctx context.Context, tenant string, version int) ([]byte, error) {
	n, err := s.Get(ctx, tenant, version)
	if err != nil {
		return nil, err
	}
	if n.Status != Ready {
		return nil, conflict("network %d is not ready: its status is %s", n.Version, n.Status)
	}
	file, err := s.file(ctx, n.id)
	if errors.Is(err, pgx.ErrNoRows) { // deleted meanwhile
		return nil, ErrNotFound
	}
	return file, err
}

// Import keeps a network file as the tenant's next version, not yet active.
func (s *Store) Import(ctx context.Context, tenant string, file []byte) (Network, error) {
	network, err := s.checkFile(ctx, "body", file)
	if err != nil {
		return Network{}, err
	}
	var n Network
	err = s.db.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) (err error) {
		n, err = create(ctx, q, queries.CreateNetworkParams{Tenant: tenant, Status: Ready, Embedding: network.Embedding(), File: file})
		return err
	})
	return n, err
}

// create adds the tenant's next version. q must be in a transaction.
func create(ctx context.Context, q *queries.Queries, params queries.CreateNetworkParams) (Network, error) {
	var err error
	if params.Version, err = q.NextVersion(ctx, params.Tenant); err != nil {
		return Network{}, fmt.Errorf("number the network: %w", err)
	}
	others, err := list(ctx, q, params.Tenant, 0)
	if err != nil {
		return Network{}, err
	}
	if len(others) >= MaxNetworks {
		return Network{}, conflict("there are already %d networks, which is the limit; delete one first", len(others))
	}
	for _, other := range others {
		if params.Status == Labelling && other.FinishedAt == nil {
			return Network{}, conflict("network %d is still in training; wait for it or cancel it", other.Version)
		}
	}
	if err := q.CreateNetwork(ctx, params); err != nil {
		return Network{}, fmt.Errorf("store the network: %w", err)
	}
	return get(ctx, q, params.Tenant, int(params.Version))
}

// change calls fn in a transaction, during which no other request can
// activate or delete the network. It returns the network as it was before.
func (s *Store) change(ctx context.Context, tenant string, version int, fn func(context.Context, *queries.Queries, Network) error) (Network, error) {
	var n Network
	err := s.db.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) (err error) {
		if err = q.LockTenant(ctx, tenant); err != nil {
			return fmt.Errorf("lock the networks: %w", err)
		}
		if n, err = get(ctx, q, tenant, version); err != nil {
			return err
		}
		return fn(ctx, q, n)
	})
	return n, err
}

func get(ctx context.Context, q *queries.Queries, tenant string, version int) (Network, error) {
	if version < 1 {
		return Network{}, ErrNotFound
	}
	found, err := list(ctx, q, tenant, version)
	if err != nil {
		return Network{}, err
	}
	if len(found) == 0 {
		return Network{}, ErrNotFound
	}
	return found[0], nil
}

func list(ctx context.Context, q *queries.Queries, tenant string, version int) ([]Network, error) {
	rows, err := q.ListNetworks(ctx, tenant, int64(version))
	if err != nil {
		return nil, fmt.Errorf("list the networks: %w", err)
	}
	all := make([]Network, len(rows))
	for i, r := range rows {
		all[i] = Network{
			id: r.ID, Version: int(r.Version), Status: r.Status, Active: r.Active, Embedding: r.Embedding,
			Problems: int(r.Problems), Labelled: int(r.Labelled), Failure: r.Failure,
			CreatedAt: r.CreatedAt, FinishedAt: r.FinishedAt,
		}
		if r.Report != nil {
			if err := json.Unmarshal(r.Report, &all[i].Report); err != nil {
				return nil, fmt.Errorf("read the report of network %d: %w", r.Version, err)
			}
		}
	}
	return all, nil
}
