package registry

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/mlp"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/model/turns"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/store"
	"exemplar/internal/testcase"
	"exemplar/internal/train"
)

// private is in every test problem, and must reach no log or error record.
const private = "trade_secret"

var defaultModel = sync.OnceValues(func() (*embedded.Scorer, error) {
	return embedded.Open(context.Background(), "", nil)
})

// faulty is the real model with faults that a test turns on and off. Its states
// are cut to a few numbers, which keeps a fit short under the race detector.
type faulty struct {
	model.Source
	embedding atomic.Value // string
	fault     atomic.Pointer[func(context.Context) error]
	calls     atomic.Int32
	// wide leaves the states as they are.
	wide bool
}

func (f *faulty) Info() model.Info {
	info := f.Source.Info()
	if name, ok := f.embedding.Load().(string); ok {
		info.Embedding = name
	}
	return info
}

func (f *faulty) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	f.calls.Add(1)
	if fault := f.fault.Load(); fault != nil {
		if err := (*fault)(ctx); err != nil {
			return nil, err
		}
	}
	states, err := f.Source.Embed(ctx, seqs)
	for i := range states {
		if !f.wide {
			states[i] = states[i][:4]
		}
	}
	return states, err
}

func (f *faulty) fail(err error) {
	f.fault.Store(new(func(context.Context) error { return err }))
}

// hang holds calls until release is called, and counts those that gave up first.
func (f *faulty) hang() (release func(), abandoned *atomic.Int32) {
	released, abandoned := make(chan struct{}), new(atomic.Int32)
	f.fault.Store(new(func(ctx context.Context) error {
		select {
		case <-released:
			return nil
		case <-ctx.Done():
			abandoned.Add(1)
			return ctx.Err()
		}
	}))
	return func() { close(released) }, abandoned
}

type replica struct {
	*Store
	t     *testing.T
	model *faulty
	// logs may be read once the replica has stopped.
	logs bytes.Buffer
}

func newReplica(t *testing.T, url string) *replica {
	t.Helper()
	src, err := defaultModel()
	require.NoError(t, err)
	db, err := store.Open(t.Context(), store.Options{URL: url, Migrate: true, SpoolDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	r := &replica{t: t, model: &faulty{Source: src}}
	r.Store, err = New(db, r.model, turns.NewProcessors(2), slog.New(slog.NewTextHandler(&r.logs, &slog.HandlerOptions{Level: slog.LevelDebug})))
	require.NoError(t, err)
	return r
}

func (r *replica) start() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	r.t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

// begin queues a training of n problems for the tenant "a".
func (r *replica) begin(n int) Network {
	r.t.Helper()
	network, err := r.Train(r.t.Context(), "a", Training{Problems: problems(n), Label: train.Centred})
	require.NoError(r.t, err)
	return network
}

// await waits for the training to end, and checks that it left nothing behind.
func (r *replica) await(n Network, status string) Network {
	r.t.Helper()
	eventually(r.t, func() bool {
		now, err := r.Get(r.t.Context(), "a", n.Version)
		if err == nil {
			n = now
		}
		return n.FinishedAt != nil
	})
	require.Equal(r.t, status, n.Status, n.Failure)
	assert.Zero(r.t, r.count("network_problems"))
	assert.Zero(r.t, r.count("river_job WHERE state NOT IN ('running', 'completed')"))
	return n
}

func (r *replica) count(from string) (n int) {
	r.t.Helper()
	require.NoError(r.t, r.db.Pool().QueryRow(r.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (r *replica) exec(sql string, args ...any) {
	r.t.Helper()
	_, err := r.db.Pool().Exec(r.t.Context(), sql, args...)
	require.NoError(r.t, err)
}

// serving returns the file of the network that would rank the tenant's request.
func (r *replica) serving(tenant string) []byte {
	r.t.Helper()
	n, err := r.Active(r.t.Context(), tenant, r.model.Info().Embedding)
	require.NoError(r.t, err)
	return n.(*mlp.Network).Bytes()
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "it never happened")
	}
}

// problems makes n problems of two cases, none of them in the test split.
func problems(n int) []problem.Problem {
	var all []problem.Problem
	for i := 0; len(all) < n; i++ {
		p := problem.Problem{
			ID:       fmt.Sprint("p", i),
			Spec:     prompt.Spec{Description: fmt.Sprintf("Add %d.\x00", i), Signature: "def " + private + "(x):"},
			Solution: fmt.Sprintf("    return x + %d\n", i),
		}
		for x := range 2 {
			p.Pool = append(p.Pool, testcase.Example{Args: fmt.Appendf(nil, "[%d]", x), Expected: fmt.Append(nil, x+i)})
		}
		if problem.SplitOf(p.ID) != problem.Test {
			all = append(all, p)
		}
	}
	return all
}

// networkFile is a network for the embedding, fitted to next to nothing.
func networkFile(t *testing.T, embedding string) []byte {
	t.Helper()
	pools := []mlp.Pool{{States: [][]float32{{0, 0, 0, 0}, {1, 1, 1, 1}}, Labels: []float64{0, 1}}}
	n, err := mlp.Fit(t.Context(), pools, mlp.Config{Embedding: embedding, Judge: func(*mlp.Network) float64 { return 0 }})
	require.NoError(t, err)
	return n.Bytes()
}
