package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/store/storetest"
)

func open(t *testing.T, url string, opts Options) *Store {
	t.Helper()
	pool, err := Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	_, err = Migrate(t.Context(), pool)
	require.NoError(t, err)
	if opts.SpoolDir == "" {
		opts.SpoolDir = t.TempDir()
	}
	opts.Logger = slog.New(slog.DiscardHandler)
	s, err := New(t.Context(), pool, opts)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close(context.Background()) })
	return s
}

func newRun(t require.TestingT, tenant, description string, texts ...string) NewRun {
	body, err := json.Marshal(map[string]any{"description": description, "examples": texts, "seed": 1})
	require.NoError(t, err)
	in, err := apijson.Decode(body, apijson.MaxPool)
	require.NoError(t, err)
	reply := api.RankResponse{
		RunID: uuid.Must(uuid.NewV7()), Ranker: "given", Prompt: description, Selected: []int{}, Ranking: []api.Entry{},
	}
	for i := len(texts) - 1; i >= 0; i-- {
		reply.Ranking = append(reply.Ranking, api.Entry{Index: i, ID: fmt.Sprint(i), Text: texts[i], Score: new(float64(i) / 3)})
	}
	return NewRun{Tenant: tenant, Description: description, Body: body, PoolStart: in.PoolStart, PoolEnd: in.PoolEnd, Response: reply}
}

func save(t *testing.T, s *Store, tenant, description string, texts ...string) uuid.UUID {
	t.Helper()
	run := newRun(t, tenant, description, texts...)
	require.NoError(t, s.Save(t.Context(), run))
	return run.Response.RunID
}

func count(t *testing.T, s *Store, table string) (n int) {
	t.Helper()
	require.NoError(t, s.pool.QueryRow(t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
	return n
}

func TestAnyRunReadsBackWhole(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, storetest.URL(t), Options{}), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		run := newRun(t, "a", "\x00"+rapid.String().Draw(t, "description"), rapid.SliceOf(rapid.String()).Draw(t, "texts")...)
		require.NoError(t, s.Save(ctx, run))
		got, err := s.Get(ctx, "a", run.Response.RunID)
		require.NoError(t, err)
		assert.Equal(t, string(run.Body), string(got.Request))
		assert.Equal(t, run.Response, got.Response)
	})
}

func TestPagesHoldEachRunOnceNewestFirst(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.URL(t), Options{})
	for i := range 6 {
		save(t, s, "a", fmt.Sprint(i))
		save(t, s, "b", "another tenant's")
	}
	var pages []string
	for before := &uuid.Max; before != nil; {
		page, err := s.List(t.Context(), "a", *before, 3)
		require.NoError(t, err)
		titles := ""
		for _, run := range page.Runs {
			titles += run.Title
		}
		pages, before = append(pages, titles), page.NextCursor
	}
	assert.Equal(t, []string{"543", "210"}, pages)
}

func TestAPoolIsStoredOnceAndLeavesWithItsLastRun(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.URL(t), Options{})
	first, second := save(t, s, "a", "one", "f(1) == 2"), save(t, s, "a", "two", "f(1) == 2")
	assert.Equal(t, 1, count(t, s, "pools"))
	save(t, s, "b", "one", "f(1) == 2")
	assert.Equal(t, 2, count(t, s, "pools"), "tenants share nothing")

	assert.ErrorIs(t, s.Delete(t.Context(), "b", first), ErrNotFound)
	require.NoError(t, s.Delete(t.Context(), "a", first))
	assert.ErrorIs(t, s.Delete(t.Context(), "a", first), ErrNotFound)
	_, err := s.Get(t.Context(), "a", second)
	require.NoError(t, err)
	require.NoError(t, s.Delete(t.Context(), "a", second))
	assert.Equal(t, 1, count(t, s, "pools"))
}

func TestSavesAndDeletesRaceOnOnePool(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.URL(t), Options{})
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 40 {
				run := newRun(t, "a", "d", "f(1) == 2")
				assert.NoError(t, s.Save(t.Context(), run))
				assert.NoError(t, s.Delete(t.Context(), "a", run.Response.RunID))
			}
		})
	}
	wg.Wait()
	assert.Zero(t, count(t, s, "pools"))
}

func TestFeedback(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, storetest.URL(t), Options{}), t.Context()
	solved, failed := save(t, s, "a", "solved"), save(t, s, "a", "failed")
	send := func(id uuid.UUID, f api.Feedback) bool {
		ranker, first, err := s.Feedback(ctx, "a", id, f)
		require.NoError(t, err)
		assert.Equal(t, "given", ranker)
		return first
	}
	assert.True(t, send(solved, api.Feedback{}))
	assert.False(t, send(solved, api.Feedback{Passed: true, Solution: "return '\x00'"}))
	assert.True(t, send(failed, api.Feedback{Solution: "wrong"}))
	_, _, err := s.Feedback(ctx, "b", solved, api.Feedback{})
	assert.ErrorIs(t, err, ErrNotFound)

	stats, err := s.Stats(ctx, "a")
	require.NoError(t, err)
	assert.Equal(t, []api.RankerStats{{Ranker: "given", Runs: 2, Passed: 1, PassRate: 0.5}}, stats.Rankers)
	var solutions []string
	require.NoError(t, s.EachSolved(ctx, "a", 10, func(run api.Run) error {
		solutions = append(solutions, run.Feedback.Solution)
		return nil
	}))
	assert.Equal(t, []string{"return '\x00'"}, solutions)

	require.NoError(t, s.Delete(ctx, "a", solved))
	assert.Equal(t, 1, count(t, s, "feedback"))
}

func TestRetentionPrunesOnlyOldRuns(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.URL(t), Options{Retention: time.Hour})
	save(t, s, "a", "old", "f(1) == 2")
	_, err := s.pool.Exec(t.Context(), `
		UPDATE runs SET created_at = now() - interval '2 hours';
		INSERT INTO runs SELECT tenant, gen_random_uuid(), created_at, ranker, model, title, examples, selected,
			prompt_tokens, complete, pool, pool_offset, request, response FROM runs, generate_series(1, 1500)`)
	require.NoError(t, err)
	recent := save(t, s, "a", "recent", "f(2) == 3")

	require.NoError(t, s.prune(t.Context()))
	assert.Equal(t, 1, count(t, s, "runs"))
	assert.Equal(t, 1, count(t, s, "pools"))
	_, err = s.Get(t.Context(), "a", recent)
	assert.NoError(t, err)
}

func TestOneReplicaMigratesWhileTheOtherWaits(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	var steps [2]int
	var wg sync.WaitGroup
	for i := range steps {
		pool, err := Connect(t.Context(), url)
		require.NoError(t, err)
		defer pool.Close()
		wg.Go(func() {
			var err error
			steps[i], err = Migrate(t.Context(), pool)
			assert.NoError(t, err)
			current, err := Migrated(t.Context(), pool)
			assert.NoError(t, err)
			assert.True(t, current)
		})
	}
	wg.Wait()
	assert.Zero(t, min(steps[0], steps[1]))
	assert.Positive(t, max(steps[0], steps[1]))
}

func TestAMalformedURLKeepsItsPassword(t *testing.T) {
	_, err := Connect(t.Context(), "postgres//me:hunter2@host:port/db")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
}
