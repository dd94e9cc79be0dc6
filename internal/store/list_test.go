package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

// functions names those of tenant a's runs that a filter picks.
func functions(t *testing.T, s *replica, filter Filter) (names []string) {
	t.Helper()
	page, err := s.List(t.Context(), "a", filter, 50)
	require.NoError(t, err)
	for _, run := range page.Runs {
		names = append(names, run.Function)
	}
	return names
}

// runOf is a run whose request has one more member.
func runOf(t require.TestingT, tenant, member, value string) NewRun {
	run := newRun(t, tenant, "d")
	run.Body = fmt.Appendf(run.Body[:len(run.Body)-1], ",%q:%q}", member, value)
	return run
}

func TestFiltersAndPagesPickWhatAScanWould(t *testing.T) {
	t.Parallel()
	s, ctx := open(t, storetest.URL(t), Options{}), t.Context()
	names, rankers := []string{"", "f", "Cart.total"}, []string{"", "given", "free", "retired"}
	verdicts := []*bool{nil, new(true), new(false)}
	var all []api.RunSummary
	for i := range 72 {
		run := runOf(t, "a", "function", names[i%3])
		run.Response.Ranker = rankers[1+i/3%3]
		if i%5 == 0 {
			run.Response.RunID = NewID("a", fmt.Sprint(i))
		}
		require.NoError(t, s.Save(ctx, run))
		save(t, s, "b", "another tenant's")
		passed := verdicts[i/9%3]
		if passed != nil {
			for _, verdict := range []bool{!*passed, *passed} {
				_, err := s.Feedback(ctx, "a", run.Response.RunID, api.Feedback{Passed: verdict})
				require.NoError(t, err)
			}
		}
		all = append(all, api.RunSummary{RunID: run.Response.RunID, Function: names[i%3], Ranker: run.Response.Ranker, Passed: passed})
	}
	slices.Reverse(all)

	rapid.Check(t, func(t *rapid.T) {
		filter := Filter{
			Function: rapid.SampledFrom(names).Draw(t, "function"), Ranker: rapid.SampledFrom(rankers).Draw(t, "ranker"),
			Passed: rapid.SampledFrom(verdicts).Draw(t, "passed"),
		}
		var want, got []uuid.UUID
		for _, run := range all {
			if (filter.Function == "" || filter.Function == run.Function) && (filter.Ranker == "" || filter.Ranker == run.Ranker) &&
				(filter.Passed == nil || filter.Passed == run.Passed) {
				want = append(want, run.RunID)
			}
		}
		limit := rapid.IntRange(3, 30).Draw(t, "limit")
		for cursor := &uuid.Nil; cursor != nil; {
			filter.Cursor = *cursor
			page, err := s.List(ctx, "a", filter, limit)
			require.NoError(t, err)
			for _, run := range page.Runs {
				got = append(got, run.RunID)
			}
			cursor = page.NextCursor
		}
		assert.Equal(t, want, got)
	})
}

func TestARunIsNamedByItsFunctionOrItsSignature(t *testing.T) {
	t.Parallel()
	s, long := open(t, storetest.URL(t), Options{}), "x"+strings.Repeat("é", 5000)
	require.NoError(t, s.Save(t.Context(), runOf(t, "a", "signature", "import math\n\ndef area(r):")))
	require.NoError(t, s.Save(t.Context(), runOf(t, "a", "function", long)))
	assert.Equal(t, []string{"area"}, functions(t, s, Filter{Function: "area"}))
	assert.Equal(t, []string{long[:longestFunction-1]}, functions(t, s, Filter{Function: long}))
}

// BenchmarkListAMillionRuns includes filters that each match half of the runs and together none.
func BenchmarkListAMillionRuns(b *testing.B) {
	url := storetest.URL(b)
	s := open(b, url, Options{})
	require.NoError(b, s.Save(b.Context(), newRun(b, "a", "d", "f(1) == 2")))
	start := time.Now()
	storetest.Exec(b, url, `
		SET session_replication_role = replica; -- no foreign key is checked
		INSERT INTO runs SELECT tenant, lpad(to_hex(n), 32, '0')::uuid, created_at,
			CASE WHEN n % 2 = 0 THEN 'hybrid' ELSE (ARRAY['coverage', 'free', 'mlp', 'random', 'shortest', 'given'])[n / 2 % 6 + 1] END,
			model, title, examples, selected, prompt_tokens, complete, pool, pool_offset, request, response, NULL, NULL,
			CASE WHEN n % 2 = 1 THEN 'common' ELSE 'f' || n % 50000 END::bytea, false, NULL, 0,
			CASE WHEN n % 2 = 0 THEN 'passed' WHEN n % 10 = 1 THEN 'failed' ELSE 'none' END
		FROM runs, generate_series(1, 1000000) n;
		ANALYZE runs`)
	b.Log("stored in", time.Since(start))
	middle := uuid.MustParse(fmt.Sprintf("%032x", 500_000))
	for _, c := range []struct {
		name   string
		filter Filter
		runs   int
	}{
		{"all", Filter{}, 200},
		{"middle", Filter{Cursor: middle}, 200},
		{"common function", Filter{Function: "common"}, 200},
		{"rare function", Filter{Function: "f42"}, 20},
		{"ranker", Filter{Ranker: "mlp"}, 200},
		{"failed", Filter{Passed: new(false)}, 200},
		{"function and ranker that never meet", Filter{Function: "common", Ranker: "hybrid"}, 0},
		{"function and verdict that never meet", Filter{Function: "common", Passed: new(true)}, 0},
		{"ranker and verdict that never meet", Filter{Ranker: "hybrid", Passed: new(false)}, 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				page, err := s.List(b.Context(), "a", c.filter, 200)
				require.NoError(b, err)
				require.Len(b, page.Runs, c.runs)
			}
		})
	}
}
