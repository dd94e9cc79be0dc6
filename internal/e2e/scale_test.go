//go:build proof

package e2e_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

var storedRuns = flag.Int("runs", 1_000_000, "how many runs to store before listing")

func TestListingManyRuns(t *testing.T) {
	url := storetest.URL(t)
	s := serve(t, t.TempDir(), "--database-url", url)
	s.rank(t, encode(adding(1, 10, "coverage")))

	// Copies of that run, with ids in order; one in ten has feedback.
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), fmt.Sprintf(`
		INSERT INTO runs SELECT tenant, lpad(to_hex(n), 32, '0')::uuid, created_at, ranker, model, title, examples,
			selected, prompt_tokens, complete, pool, pool_offset, request, response FROM runs, generate_series(1, %d) n;
		INSERT INTO feedback SELECT tenant, id, ranker, random() < 0.5, '' FROM runs WHERE random() < 0.1;
		ANALYZE`, *storedRuns))
	require.NoError(t, err)

	id := func(n int) string { return fmt.Sprintf("00000000-0000-0000-0000-%012x", n) }
	for what, path := range map[string]string{
		"the first page":       "/runs",
		"a page in the middle": "/runs?cursor=" + id(*storedRuns/2),
		"the last page":        "/runs?cursor=" + id(51),
	} {
		var replies latencies
		for range 200 {
			require.Len(t, decode[api.RunPage](t, replies.time(func() answer { return s.get(path) })).Runs, 50)
		}
		replies.report(t, fmt.Sprintf("%s of %d runs", what, *storedRuns))
	}
	var stats latencies
	for range 20 {
		require.Len(t, decode[api.Stats](t, stats.time(func() answer { return s.get("/stats") })).Rankers, 1)
	}
	stats.report(t, "/stats")
}
