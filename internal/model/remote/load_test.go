package remote_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
	"exemplar/internal/model/turns"
)

// observe calls seen with the prompts of each completion, before the answer.
func (f *fake) observe(seen func([][]model.Token)) {
	f.set(func(s *fakeState) {
		s.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == completions {
				seen(prompts(readBody(r)))
			}
			return false
		}
	})
}

func TestTokensInFlightStayUnderTheCap(t *testing.T) {
	t.Parallel()
	const limit = 400
	f, src := ready(t, remote.Options{MaxTokensInFlight: limit})
	var mu sync.Mutex
	var now, peak int
	add := func(n int) {
		mu.Lock()
		defer mu.Unlock()
		now += n
		peak = max(peak, now)
	}
	f.observe(func(prompts [][]model.Token) {
		n := len(slices.Concat(prompts...))
		add(n)
		time.Sleep(5 * time.Millisecond)
		add(-n)
	})

	var callers sync.WaitGroup
	for _, length := range []int{7, 30, 150} {
		callers.Go(func() {
			_, err := src.Logprobs(t.Context(), sequences(40, length))
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	assert.LessOrEqual(t, peak, limit)

	long := sequences(2, limit+50)
	got, err := src.Logprobs(t.Context(), long)
	require.NoError(t, err)
	requireToyScores(t, long, got)
	assert.Equal(t, limit+50, peak, "a sequence above the cap runs alone")
}

func TestALargePoolCannotStarveASmallOne(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{MaxTokensInFlight: 200})
	// The large pool cannot end until the small one has been answered, and is
	// let on one request at a time until then.
	smallDone := make(chan struct{})
	f.observe(func(prompts [][]model.Token) {
		if len(prompts[0]) == 50 {
			select {
			case <-smallDone:
			case <-time.After(200 * time.Millisecond):
			}
		}
	})
	var large sync.WaitGroup
	large.Go(func() {
		_, err := src.Logprobs(t.Context(), sequences(200, 50))
		assert.NoError(t, err)
	})
	require.Eventually(t, func() bool { return f.count(completions) >= 4 }, 20*time.Second, time.Millisecond)

	_, err := src.Logprobs(t.Context(), sequences(2, 10))
	sent := f.count(completions)
	close(smallDone)
	large.Wait()
	require.NoError(t, err)
	assert.Less(t, sent, 100)
}

func TestLargePoolsAreBatchedInOrder(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{MaxTokensInFlight: 1 << 20})
	f.observe(func(prompts [][]model.Token) { assert.LessOrEqual(t, len(prompts), 1024) })
	seqs := sequences(1100, 4)
	got, err := src.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	requireToyScores(t, seqs, got)

	texts := make([]string, 1000)
	for i := range texts {
		texts[i] = fmt.Sprintf("f(%d) == %d", i, i*i)
	}
	_, err = src.Tokenize(t.Context(), texts)
	require.NoError(t, err)
	assert.LessOrEqual(t, f.count("/tokenize"), 30)
}

func TestSpecialTokenTextStaysTextInAnyBatch(t *testing.T) {
	t.Parallel()
	_, src := ready(t, remote.Options{})
	fragment := rapid.SampledFrom([]string{"</s>", "</", "s>", "a", " ", "\n", "é", "<FILL_ME>"})
	rapid.Check(t, func(rt *rapid.T) {
		var texts []string
		for _, parts := range rapid.SliceOf(rapid.SliceOfN(fragment, 0, 6)).Draw(rt, "texts") {
			texts = append(texts, strings.Join(parts, ""))
		}
		got, err := src.Tokenize(t.Context(), texts)
		require.NoError(rt, err)
		for i, text := range texts {
			require.Len(rt, got[i], len(text), "a token a byte")
			pieces, err := src.Spell(t.Context(), got[i])
			require.NoError(rt, err)
			require.Equal(rt, text, strings.Join(pieces, ""))
		}
	})
}

func TestATenantOrATrainingKeepsLittleInFlightBesideOthers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		party  turns.Party
		shared bool
	}{{turns.Party{Tenant: "heavy"}, true}, {turns.Party{Background: true}, false}} {
		f, src := ready(t, remote.Options{Shared: c.shared})
		// The server works through its prompts in order, at 2,000 tokens a second.
		var engine sync.Mutex
		var queued atomic.Int64
		ahead := make(chan int64, 1)
		f.observe(func(prompts [][]model.Token) {
			tokens := int64(len(slices.Concat(prompts...)))
			if before := queued.Add(tokens) - tokens; tokens == 7 {
				ahead <- before
			}
			engine.Lock()
			defer engine.Unlock()
			time.Sleep(time.Duration(tokens) * time.Second / 2000)
			queued.Add(-tokens)
		})
		ctx, cancel := context.WithCancel(turns.For(t.Context(), c.party))
		var heavy sync.WaitGroup
		for range 4 {
			heavy.Go(func() { _, _ = src.Logprobs(ctx, sequences(2000, 40)) })
		}
		require.Eventually(t, func() bool { return f.count(completions) > 30 }, time.Minute, 10*time.Millisecond)
		_, err := src.Logprobs(turns.For(t.Context(), turns.Party{Tenant: "light"}), sequences(1, 7))
		require.NoError(t, err)
		assert.Less(t, <-ahead, int64(1000), "of a cap of 4,096")
		cancel()
		heavy.Wait()
	}
}
