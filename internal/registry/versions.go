package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"exemplar/internal/mlp"
	"exemplar/internal/rank"
	"exemplar/internal/registry/internal/queries"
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
	return list(ctx, s.queries, tenant, 0)
}

// Get returns one of the tenant's networks.
func (s *Store) Get(ctx context.Context, tenant string, version int) (Network, error) {
	return get(ctx, s.queries, tenant, version)
}

// Activate makes a network the one that ranks the tenant's requests: on this
// replica at once, and on the others in about a second.
func (s *Store) Activate(ctx context.Context, tenant string, version int) (Network, error) {
	n, err := s.change(ctx, tenant, version, func(_ pgx.Tx, q *queries.Queries, n Network) error {
		if err := n.mustBeReady(); err != nil {
			return err
		}
		if err := s.checkEmbedding(ctx, "version", n.Embedding); err != nil {
			return err
		}
		return q.Activate(ctx, tenant, pgtype.Int8{Int64: n.id, Valid: true})
	})
	if err != nil {
		return Network{}, err
	}
	n.Active = true
	return n, s.refresh(ctx)
}

// Deactivate returns the tenant to the shipped network.
func (s *Store) Deactivate(ctx context.Context, tenant string) error {
	if err := s.queries.Activate(ctx, tenant, pgtype.Int8{}); err != nil {
		return fmt.Errorf("deactivate the network: %w", err)
	}
	return s.refresh(ctx)
}

// Delete removes a network that is not active, and stops its training if need be.
func (s *Store) Delete(ctx context.Context, tenant string, version int) error {
	_, err := s.change(ctx, tenant, version, func(tx pgx.Tx, q *queries.Queries, n Network) error {
		if n.Active {
			return conflict("network %d is active; deactivate it or activate another first", version)
		}
		if err := q.Delete(ctx, n.id); err != nil {
			return err
		}
		return s.dropJobs(ctx, tx, n.id)
	})
	return err
}

// Export returns a network's file.
func (s *Store) Export(ctx context.Context, tenant string, version int) ([]byte, error) {
	var file []byte
	_, err := s.change(ctx, tenant, version, func(_ pgx.Tx, q *queries.Queries, n Network) (err error) {
		if err = n.mustBeReady(); err == nil {
			file, err = q.File(ctx, n.id)
		}
		return err
	})
	return file, err
}

// Import keeps a network file as the tenant's next version, not yet active.
func (s *Store) Import(ctx context.Context, tenant string, file []byte) (Network, error) {
	network, err := mlp.Read(bytes.NewReader(file))
	if err != nil {
		return Network{}, &rank.InvalidError{Field: "body", Reason: err.Error()}
	}
	if err := s.checkEmbedding(ctx, "body", network.Embedding()); err != nil {
		return Network{}, err
	}
	var n Network
	err = s.inTx(ctx, func(_ pgx.Tx, q *queries.Queries) (err error) {
		n, err = create(ctx, q, queries.CreateParams{Tenant: tenant, Status: Ready, Embedding: network.Embedding(), File: file})
		return err
	})
	return n, err
}

// embedding names the source of the model's states. field takes the blame if there is none.
func (s *Store) embedding(ctx context.Context, field string) (string, error) {
	name, err := train.Embedding(ctx, s.src)
	if errors.Is(err, train.ErrNoEmbeddings) {
		return "", &rank.ImpossibleError{Field: field, Reason: err.Error()}
	}
	return name, err
}

// checkEmbedding refuses a network that cannot read the model's states.
func (s *Store) checkEmbedding(ctx context.Context, field, trainedOn string) error {
	inUse, err := s.embedding(ctx, field)
	if err != nil {
		return err
	}
	if reason := mismatch("this network", trainedOn, inUse); reason != "" {
		return &rank.ImpossibleError{Field: field, Reason: reason}
	}
	return nil
}

// create adds the tenant's next version. q must be in a transaction.
func create(ctx context.Context, q *queries.Queries, params queries.CreateParams) (Network, error) {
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
	if err := q.Create(ctx, params); err != nil {
		return Network{}, fmt.Errorf("store the network: %w", err)
	}
	return get(ctx, q, params.Tenant, int(params.Version))
}

// change calls fn in a transaction, during which no other request can
// activate or delete the network. It returns the network as it was before.
func (s *Store) change(ctx context.Context, tenant string, version int, fn func(pgx.Tx, *queries.Queries, Network) error) (Network, error) {
	var n Network
	err := s.inTx(ctx, func(tx pgx.Tx, q *queries.Queries) (err error) {
		if err = q.LockTenant(ctx, tenant); err != nil {
			return fmt.Errorf("lock the networks: %w", err)
		}
		if n, err = get(ctx, q, tenant, version); err != nil {
			return err
		}
		return fn(tx, q, n)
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
	rows, err := q.List(ctx, tenant, int64(version))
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

func (n Network) mustBeReady() error {
	if n.Status != Ready {
		return conflict("network %d is not ready: its status is %s", n.Version, n.Status)
	}
	return nil
}
