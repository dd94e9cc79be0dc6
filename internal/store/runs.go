package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"exemplar/api"
	"exemplar/internal/model/turns"
	"exemplar/internal/store/queries"
)

// How long a ranking waits for the database before it goes on without.
const (
	savePatience      = 2 * time.Second
	leastSavePatience = 25 * time.Millisecond
)

// NewRun is a request and its reply, which carries an id from NewID.
type NewRun struct {
	Tenant      string
	Description string
	// Body is the request to keep; its examples are Body[PoolStart:PoolEnd].
	Body               []byte
	PoolStart, PoolEnd int
	Response           api.RankResponse
	// BodyHash is that of the body as it was sent, where it had an idempotency key.
	BodyHash []byte
	// Either of these, or a case that failed, makes the run a retry.
	RetryOf   *uuid.UUID
	HasReport bool
	// Due is when the reply should be sent, or zero.
	Due time.Time
}

// Charge is told the size of a run, in bytes of JSON, before it is read into
// memory. Its error stops the reading.
type Charge func(bytes int64) error

// Patience is how long one call to the database may hold up a reply that is due
// at that time, which may be zero. It is half of what is left, since the spool needs time too.
func Patience(due time.Time) time.Duration {
	if due.IsZero() {
		return savePatience
	}
	return min(max(time.Until(due)/2, leastSavePatience), savePatience)
}

// Save returns once the run is on disk: committed, or else in the spool. It
// gives ErrExists if a run has had that id.
func (s *Store) Save(ctx context.Context, run NewRun) error {
	rec, err := s.codec.pack(ctx, run)
	if err != nil {
		return err
	}
	spool := s.spool.Load()
	if s.takesRuns() && !spool.has(rec.Tenant, rec.ID) {
		patience := min(max(Patience(run.Due), rec.spoolTime()), savePatience)
		err := s.writes.pass(ctx, patience, func(ctx context.Context) error { return s.insert(ctx, rec) })
		if err == nil || errors.Is(err, ErrExists) || ctx.Err() != nil {
			return err
		}
		// Any failure sends the run to the spool, but missing a tight deadline is no outage.
		if patience == savePatience || !errors.Is(err, context.DeadlineExceeded) {
			s.divert(err)
		}
	}
	turns.BeforeWaiting(ctx)
	err = spool.put(rec)
	if err == nil {
		s.metrics.spooled.Inc()
	} else if !errors.Is(err, ErrExists) {
		s.metrics.refused.Inc()
		s.lastRefusal.Store(time.Now().UnixNano())
	}
	return err
}

// spoolTime is about how long the record would take to reach the spool. Giving up
// on the database any sooner would only make the reply later.
func (r record) spoolTime() time.Duration {
	const perMiB = 50 * time.Millisecond
	return time.Duration(len(r.Request)+len(r.Response)+len(r.PoolExamples)+len(r.PoolShown)) * perMiB >> 20
}

func (s *Store) insert(ctx context.Context, rec record) error {
	for {
		added, err := s.queries.InsertRun(ctx, queries.InsertRunParams(rec))
		// The pool's last run can be deleted, and the pool with it, between
		// finding the pool and referring to it.
		if hasCode(err, foreignKeyViolation) {
			continue
		}
		if err == nil && added == 0 {
			return ErrExists
		}
		return err
	}
}

// Get returns a run with its feedback.
func (s *Store) Get(ctx context.Context, tenant string, id uuid.UUID, charge Charge) (api.Run, error) {
	if err := s.settle(ctx, tenant, id); err != nil {
		return api.Run{}, err
	}
	run, err := s.load(ctx, tenant, id, func(size int64, _ []byte) error { return charge(size) })
	return run, s.explainMiss(ctx, tenant, id, err)
}

// load reads a run once accept, given its size and body hash, has agreed.
func (s *Store) load(ctx context.Context, tenant string, id uuid.UUID, accept func(int64, []byte) error) (api.Run, error) {
	heads, err := Fetch(ctx, s, func(ctx context.Context, q *queries.Queries) (queries.GetRunHeadsRow, error) {
		return q.GetRunHeads(ctx, tenant, id)
	})
	if err != nil {
		return api.Run{}, err
	}
	if err := accept(expandedSize(heads.Heads...)+heads.SolutionBytes, heads.BodyHash); err != nil {
		return api.Run{}, err
	}
	row, err := Fetch(ctx, s, func(ctx context.Context, q *queries.Queries) (queries.GetRunRow, error) {
		return q.GetRun(ctx, tenant, id)
	})
	if err := cmp.Or(err, turns.Yield(ctx)); err != nil {
		return api.Run{}, err
	}
	return s.codec.unpack(ctx, id, row)
}

// explainMiss turns pgx.ErrNoRows into ErrNotFound or ErrPending.
func (s *Store) explainMiss(ctx context.Context, tenant string, id uuid.UUID, miss error) error {
	if !errors.Is(miss, pgx.ErrNoRows) {
		return miss
	}
	if !s.mayBeSpooled(tenant, id) {
		return ErrNotFound
	}
	found, err := s.exists(ctx, tenant, id)
	switch {
	case err != nil:
		return err
	case found.HasReceipt && !found.Stored:
		return ErrNotFound
	}
	return ErrPending
}

func (s *Store) exists(ctx context.Context, tenant string, id uuid.UUID) (queries.RunExistsRow, error) {
	return Fetch(ctx, s, func(ctx context.Context, q *queries.Queries) (queries.RunExistsRow, error) {
		return q.RunExists(ctx, tenant, id)
	})
}

// Confirm gives ErrNotFound unless the tenant has that run, stored or spooled.
// If the database does not answer within patience, the id's checksum decides.
func (s *Store) Confirm(ctx context.Context, tenant string, id uuid.UUID, patience time.Duration) error {
	attempt, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := s.exists(attempt, tenant, id)
	switch {
	case found.Stored:
		return nil
	case !found.HasReceipt && s.mayBeSpooled(tenant, id):
		return nil
	case err != nil:
		return errors.Join(ErrUnavailable, err)
	}
	return ErrNotFound
}

// Replay returns the reply that an idempotency key's run was given. It fails
// with ErrKeyReused, with ErrDeleted, or with ErrNotFound if there is no such run yet.
func (s *Store) Replay(ctx context.Context, tenant string, id uuid.UUID, bodyHash []byte, charge Charge) (api.RankResponse, error) {
	accept := func(size int64, firstHash []byte) error {
		if !bytes.Equal(firstHash, bodyHash) {
			return ErrKeyReused
		}
		return charge(size)
	}
	// The spool comes first, since a run leaves it only once it is stored.
	if file, waiting := s.spool.Load().find(id); waiting {
		if err := charge(file.size); err != nil {
			return api.RankResponse{}, err
		}
		if rec, err := file.read(s.codec); err == nil {
			if err := accept(expandedSize(rec.Request, rec.Response, rec.PoolExamples, rec.PoolShown), rec.BodyHash); err != nil {
				return api.RankResponse{}, err
			}
			run, err := s.codec.unpack(ctx, id, rec.row())
			return run.Response, err
		}
	}
	found, err := s.exists(ctx, tenant, id)
	if err != nil {
		return api.RankResponse{}, err
	}
	if !found.HasReceipt {
		return api.RankResponse{}, ErrNotFound
	}
	run, err := s.load(ctx, tenant, id, accept)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrDeleted
	}
	return run.Response, err
}

// Delete removes a run, its feedback, and its pool unless another run uses it.
// A run that waits in another replica's spool is never stored.
func (s *Store) Delete(ctx context.Context, tenant string, id uuid.UUID) error {
	if err := s.settle(ctx, tenant, id); err != nil {
		return err
	}
	return s.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) error {
		// This waits out an insert that is under way, so the next statement sees its run.
		added, err := q.AddReceipt(ctx, tenant, id)
		if err != nil {
			return err
		}
		pools, err := q.DeleteRun(ctx, tenant, id)
		if err != nil {
			return err
		}
		forestalled := added > 0 && s.mayBeSpooled(tenant, id)
		if len(pools) == 0 && !forestalled {
			return ErrNotFound
		}
		return deleteUnusedPools(ctx, q, pools)
	})
}

func deleteUnusedPools(ctx context.Context, q *queries.Queries, pools [][]byte) error {
	// Locking first waits out other writers, so the next statement sees what they did.
	if err := q.LockPools(ctx, pools); err != nil {
		return err
	}
	return q.DeleteUnusedPools(ctx, pools)
}
