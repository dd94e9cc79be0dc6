package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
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
	"exemplar/migrations"
)

// open returns a store that is closed when the test ends, or sooner by its stop.
func open(t testing.TB, url string, opts Options) *replica {
	t.Helper()
	opts.URL, opts.Migrate = url, true
	opts.SpoolDir = cmp.Or(opts.SpoolDir, t.TempDir())
	opts.SpoolBytes = cmp.Or(opts.SpoolBytes, 1<<20)
	r := &replica{logPath: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(r.logPath)
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	opts.Logger = slog.New(slog.NewTextHandler(log, nil))
	r.Store, err = Open(t.Context(), opts)
	require.NoError(t, err)
	r.stop = sync.OnceFunc(r.Close)
	t.Cleanup(r.stop)
	return r
}

type replica struct {
	*Store
	stop    func()
	logPath string
}

func (r *replica) logged() string {
	content, _ := os.ReadFile(r.logPath)
	return string(content)
}

// warnings is what the readiness probe would say.
func (r *replica) warnings() string {
	warnings, err := r.Health()
	if err != nil {
		return "unready: " + err.Error()
	}
	return strings.Join(warnings, "; ")
}

// awaitRecovery waits until the store is well and its spool is empty.
func (r *replica) awaitRecovery(t *testing.T) {
	t.Helper()
	eventually(t, func() bool { return r.warnings() == "" && len(r.spool.Load().waiting()) == 0 })
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	require.Eventually(t, done, time.Minute, 10*time.Millisecond)
}

func free(int64) error { return nil }

func newRun(t require.TestingT, tenant, description string, texts ...string) NewRun {
	body, err := json.Marshal(map[string]any{"description": description, "examples": texts, "seed": 1})
	require.NoError(t, err)
	in, err := apijson.Decode(body, apijson.MaxPool)
	require.NoError(t, err)
	reply := api.RankResponse{
		RunID: NewID(tenant, ""), Ranker: "given", Prompt: description, Selected: []int{}, Ranking: []api.Entry{},
	}
	for i := len(texts) - 1; i >= 0; i-- {
		reply.Ranking = append(reply.Ranking, api.Entry{Index: i, ID: fmt.Sprint(i), Text: texts[i], Score: new(float64(i) / 3)})
	}
	return NewRun{Tenant: tenant, Description: description, Body: body, PoolStart: in.PoolStart, PoolEnd: in.PoolEnd, Response: reply}
}

func save(t *testing.T, s *replica, tenant, description string, texts ...string) uuid.UUID {
	t.Helper()
	run := newRun(t, tenant, description, texts...)
	require.NoError(t, s.Save(t.Context(), run))
	return run.Response.RunID
}

func count(t *testing.T, s *replica, table string) (n int) {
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
		got, err := s.Get(ctx, "a", run.Response.RunID, free)
		require.NoError(t, err)
		assert.Equal(t, string(run.Body), string(got.Request))
		assert.Equal(t, run.Response, got.Response)
	})
}

// fill sets every field of a value, and gives each list one item.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.String:
		v.SetString(rand.Text())
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int:
		v.SetInt(7)
	case reflect.Float64:
		v.SetFloat(0.5)
	}
}

func TestTheStoredFormatHasAPlaceForEveryFieldOfAReply(t *testing.T) {
	run := newRun(t, "a", "d", "f(1) == 2")
	fill(reflect.ValueOf(&run.Response).Elem())
	run.Response.Ranking[0].Index, run.Response.TimingsMs.Store = 0, 0
	codec, err := newCodec()
	require.NoError(t, err)
	rec, err := codec.pack(context.Background(), run)
	require.NoError(t, err)
	got, err := codec.unpack(context.Background(), rec.ID, rec.row())
	require.NoError(t, err)
	assert.Equal(t, run.Response, got.Response)
}

func TestALargeRunIsChargedForBeforeItIsRead(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.URL(t), Options{})
	const size = 1 << 20 // of the request, and again of the reply
	id := save(t, s, "a", "d", strings.Repeat("7", size))
	_, err := s.Get(t.Context(), "a", id, func(bytes int64) error {
		assert.InEpsilon(t, 2*size, bytes, 0.01)
		return assert.AnError
	})
	assert.ErrorIs(t, err, assert.AnError)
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
	_, err := s.Get(t.Context(), "a", second, free)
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
		run, err := s.Feedback(ctx, "a", id, f)
		require.NoError(t, err)
		assert.Equal(t, "given", run.Ranker)
		return run.First
	}
	assert.True(t, send(solved, api.Feedback{}))
	assert.False(t, send(solved, api.Feedback{Passed: true, Solution: "return '\x00'"}))
	assert.False(t, send(solved, api.Feedback{Passed: true}), "which leaves the solution as it was")
	assert.True(t, send(failed, api.Feedback{Solution: "wrong"}))
	_, err := s.Feedback(ctx, "b", solved, api.Feedback{})
	assert.ErrorIs(t, err, ErrNotFound)

	stats, err := s.Stats(ctx, "a")
	require.NoError(t, err)
	assert.Equal(t, []api.RankerStats{{Ranker: "given", Runs: 2, Passed: 1, PassRate: 0.5}}, stats.Rankers)
	var solutions []string
	require.NoError(t, s.EachLabelled(ctx, "a", 10, free, func(run api.Run) error {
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
	run := newRun(t, "a", "old", "f(1) == 2")
	run.Response.RunID[1]-- // weeks earlier
	old := withChecksum("a", run.Response.RunID)
	run.Response.RunID = old
	require.NoError(t, s.Save(t.Context(), run))
	_, err := s.pool.Exec(t.Context(), `
		UPDATE runs SET created_at = now() - interval '2 hours';
		INSERT INTO runs SELECT tenant, gen_random_uuid(), created_at, ranker, model, title, examples, selected,
			prompt_tokens, complete, pool, pool_offset, request, response FROM runs, generate_series(1, 1500)`)
	require.NoError(t, err)
	recent := save(t, s, "a", "recent", "f(2) == 3")

	require.NoError(t, s.prune(t.Context()))
	for _, table := range []string{"runs", "pools", "receipts"} {
		assert.Equal(t, 1, count(t, s, table), table)
	}
	_, err = s.Get(t.Context(), "a", old, free)
	assert.ErrorIs(t, err, ErrNotFound)
	_, err = s.Get(t.Context(), "a", recent, free)
	assert.NoError(t, err)
}

func TestOneReplicaMigratesWhileTheOtherWaits(t *testing.T) {
	t.Parallel()
	for _, url := range []string{storetest.URL(t), storetest.Bouncer(t, storetest.URL(t))} {
		var steps [2]int
		var wg sync.WaitGroup
		for i := range steps {
			wg.Go(func() {
				var err error
				steps[i], err = Migrate(t.Context(), url)
				assert.NoError(t, err)
			})
		}
		wg.Wait()
		assert.ElementsMatch(t, []int{0, migrations.Latest}, steps)
	}
}

func TestAMalformedURLKeepsItsPassword(t *testing.T) {
	_, err := Migrate(t.Context(), "postgres//me:hunter2@host:port/db")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "hunter2")
}
