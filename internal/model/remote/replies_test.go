package remote_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
)

const completions = "/v1/completions"

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func TestNonsenseIsNeverAScore(t *testing.T) {
	t.Parallel()
	values := func(list string) string {
		return `{"choices":[{"index":0,"logprobs":{"token_logprobs":[` + list + `]}}]}`
	}
	f, src := ready(t, remote.Options{})
	for name, c := range map[string]struct{ reply, says string }{
		"no logprobs":     {`{"choices":[{"index":0,"logprobs":null}]}`, "no prompt logprobs"},
		"the chat shape":  {`{"choices":[{"logprobs":{"content":[{"logprob":-1}]}}]}`, "no prompt logprobs"},
		"echo ignored":    {values("-1"), "no prompt logprobs"},
		"too few":         {values("null,-1,-2"), "2 prompt logprobs for 3 tokens"},
		"a second BOS":    {values("null,-1,-2,-3,-4"), "4 prompt logprobs for 3 tokens"},
		"a later null":    {values("null,-1,null,-3"), "null logprob"},
		"NaN":             {values("null,NaN,-1,-3"), "NaN"},
		"NaN as a string": {values(`null,"NaN",-1,-3`), "NaN"},
		"logits":          {values("null,-1,7.5,-3"), "--logprobs-mode"},
		"all zeros":       {values("null,0,0,0"), "logprob of zero"},
		"no choices":      {`{"choices":[]}`, "0 choices for 1 prompts"},
		"a strange index": {`{"choices":[{"index":4}]}`, "out of range"},
		"a web page":      {"<html>", "not the JSON expected"},
		"half a reply":    {`{"choices":[{"ind`, "not the JSON expected"},
	} {
		f.on(completions, text(c.reply))
		got, err := src.Logprobs(t.Context(), sequences(1, 3))
		require.ErrorIs(t, err, model.ErrUpstream, name)
		assert.ErrorContains(t, err, c.says, name)
		assert.Nil(t, got, name)
		assert.Equal(t, 1, f.count(completions), name)
	}

	f.on(completions, text(values("null,0.0,-9999.0,-1")))
	got, err := src.Logprobs(t.Context(), sequences(1, 3))
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{0, -104}}, got, "certainty is a score, and minus infinity is clamped")
}

func TestRepliesAreMatchedByIndex(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{})
	seqs, inputs := sequences(5, 9), [][]model.Token{{1}, {1, 2}, {1, 2, 3}}
	spoil := func(change func(items []object)) {
		f.set(func(s *fakeState) { s.spoil = func(items []object) []object { change(items); return items } })
	}

	spoil(slices.Reverse)
	got, err := src.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	requireToyScores(t, seqs, got)
	vectors, err := src.Embed(t.Context(), inputs)
	require.NoError(t, err)
	assert.Equal(t, [][]float32{{1, 1}, {2, 1}, {3, 1}}, vectors)

	spoil(func(items []object) { items[1]["index"] = 0 })
	_, err = src.Logprobs(t.Context(), seqs)
	require.ErrorContains(t, err, "index is repeated")
	_, err = src.Embed(t.Context(), inputs)
	require.ErrorContains(t, err, "index is repeated")

	for says, vector := range map[string][]any{"mixed width": {1, 2, 3}, "null": {nil, nil}} {
		spoil(func(items []object) { items[0]["embedding"] = vector })
		_, err = src.Embed(t.Context(), inputs)
		require.ErrorIs(t, err, model.ErrUpstream)
		assert.ErrorContains(t, err, says)
	}
}

func TestRetries(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		retried bool
	}{
		"429": {status(429), true}, "503": {status(503), true}, "reset": {reset, true},
		"400": {status(400), false}, "401": {status(401), false}, "500": {status(500), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, src := ready(t, remote.Options{})
			f.on(completions, c.fault)
			_, err := src.Logprobs(t.Context(), sequences(1, 3))
			require.ErrorIs(t, err, model.ErrUpstream)
			if !c.retried {
				assert.Equal(t, 1, f.count(completions))
				return
			}
			assert.Equal(t, 4, f.count(completions))

			var left atomic.Int32
			left.Store(2)
			f.set(func(s *fakeState) {
				s.intercept = func(w http.ResponseWriter, r *http.Request) bool {
					if r.URL.Path != completions || left.Add(-1) < 0 {
						return false
					}
					c.fault(w, r)
					return true
				}
			})
			got, err := src.Logprobs(t.Context(), sequences(2, 5))
			require.NoError(t, err)
			requireToyScores(t, sequences(2, 5), got)
		})
	}
}

func TestNoRetryPastTheDeadline(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{})
	f.on(completions, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "4")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	_, err := src.Logprobs(ctx, sequences(1, 3))
	require.ErrorContains(t, err, "429")
	assert.Equal(t, 1, f.count(completions))
}

func TestRepliesAreBoundedInTimeAndSize(t *testing.T) {
	t.Parallel()
	endless := func(chunk int, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for spaces := bytes.Repeat([]byte(" "), chunk); r.Context().Err() == nil; time.Sleep(pause) {
				_, _ = w.Write(spaces)
				_ = http.NewResponseController(w).Flush()
			}
		}
	}
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		timeout time.Duration
		says    string
	}{
		"a hang":    {hang, 2 * time.Second, "did not answer within 2s"},
		"a trickle": {endless(1, 10*time.Millisecond), 2 * time.Second, "did not answer within 2s"},
		"a flood":   {endless(1<<20, 0), 0, "longer than 64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, src := ready(t, remote.Options{Timeout: c.timeout})
			f.on(completions, c.fault)
			_, err := src.Logprobs(t.Context(), sequences(1, 3))
			require.ErrorIs(t, err, model.ErrUpstream)
			assert.ErrorContains(t, err, c.says)
			assert.Equal(t, 1, f.count(completions))
		})
	}
}

func TestHangingUpCancelsTheWork(t *testing.T) {
	t.Parallel()
	f, src := ready(t, remote.Options{MaxTokensInFlight: 100})
	ctx, cancel := context.WithCancel(t.Context())
	dropped := make(chan struct{})
	f.on(completions, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(dropped)
	})
	_, err := src.Logprobs(ctx, sequences(10, 100))
	require.ErrorIs(t, err, context.Canceled)
	<-dropped
	assert.Equal(t, 1, f.count(completions))
}

func TestNeitherKeyNorCodeLeaks(t *testing.T) {
	t.Parallel()
	const key, code = "sk-secret", "private_function"
	quote := func(r *http.Request) string { return fmt.Sprintf("%s %s", r.Header.Get("Authorization"), code) }
	elsewhere := newFake(t)
	faults := []http.HandlerFunc{
		func(w http.ResponseWriter, r *http.Request) { http.Error(w, quote(r), http.StatusBadRequest) },
		func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, `{"error":{"message":"`+quote(r)+`"}}`, http.StatusUnauthorized)
		},
		func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, `{"choices":"%s"}`, quote(r)) },
		func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.url+"/"+key, http.StatusTemporaryRedirect)
		},
		func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(conn, "%s\r\n\r\n", strings.ReplaceAll(quote(r), " ", "_"))
			conn.Close()
		},
	}
	for i, fault := range faults {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			var seen bytes.Buffer
			f, src := ready(t, remote.Options{Key: key, Logger: slog.New(slog.NewTextHandler(&seen, nil))})
			f.onAll("/", func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, "Bearer "+key, r.Header.Get("Authorization"))
				fault(w, r)
			})
			_, scoring := src.Logprobs(t.Context(), sequences(1, 3))
			_, counting := src.Tokenize(t.Context(), []string{code})
			var checking error
			require.Eventually(t, func() bool {
				_, checking = src.Check(t.Context())
				return checking != nil
			}, 20*time.Second, 20*time.Millisecond)
			src.Close()
			for _, err := range []error{scoring, counting, checking} {
				require.Error(t, err)
				seen.WriteString(err.Error())
			}
			assert.NotContains(t, seen.String(), key)
			assert.NotContains(t, seen.String(), code)
			assert.Zero(t, elsewhere.count("/"+key))
		})
	}
}
