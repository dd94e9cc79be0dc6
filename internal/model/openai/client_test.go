package openai_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model/openai"
)

func serve(t *testing.T, path string, timeout time.Duration, handler http.HandlerFunc) *openai.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := openai.New(openai.Options{
		URL: server.URL + path, Key: "secret", URLFlag: "--url", KeyFlag: "--key",
		Timeout: timeout, MaxReplyBytes: 1 << 20, Retries: 2, Backoff: time.Millisecond, MaxPause: 5 * time.Second,
	})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestAddresses(t *testing.T) {
	for base, want := range map[string][2]string{
		"":               {"/v1/models", "/tokenize"},
		"/llm/v1/":       {"/llm/v1/models", "/llm/tokenize"},
		"/v1beta/openai": {"/v1beta/openai/models", "/v1beta/openai/tokenize"},
	} {
		client := serve(t, base, time.Minute, func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "%q", r.URL.Path) })
		var got [2]string
		require.NoError(t, client.Get(t.Context(), openai.ModelsPath, &got[0]))
		require.NoError(t, client.Post(t.Context(), "/tokenize", "text", &got[1]))
		require.Equal(t, want, got)
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status           int
		retryAfter, body string
		kind             openai.Kind
		says             string
		calls            int
	}{
		{401, "", "bad key secret", openai.Auth, "set --key", 1},
		{307, "", "", openai.Rejected, "redirects are not followed", 1},
		{400, "", "maximum context length of private code", openai.Rejected, "longer than the model's context", 1},
		{500, "", "private code", openai.Server, "its log says why", 1},
		{503, "", "", openai.Overloaded, "overloaded", 3},
		{429, "60", "", openai.Overloaded, "overloaded", 1},
		{429, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), "", openai.Overloaded, "overloaded", 1},
		{200, "", "<html>private code", openai.BadReply, "not the JSON expected", 1},
		{200, "", strings.Repeat(" ", 2<<20), openai.BadReply, "longer than 1 MiB", 1},
	} {
		var calls atomic.Int32
		client := serve(t, "", time.Minute, func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		var failure *openai.Error
		require.ErrorAs(t, client.Get(t.Context(), openai.ModelsPath, new(any)), &failure)
		require.Equal(t, c.kind, failure.Kind)
		require.ErrorContains(t, failure, c.says)
		require.NotContains(t, failure.Error(), "private code")
		require.NotContains(t, failure.Body, "secret")
		require.EqualValues(t, c.calls, calls.Load(), c.says)
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	start := time.Now()
	client := serve(t, "", time.Minute, func(w http.ResponseWriter, _ *http.Request) {
		if time.Since(start) < 300*time.Millisecond {
			w.Header().Set("Retry-After", "0.3")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, "{}")
	})
	require.NoError(t, client.Get(t.Context(), openai.ModelsPath, new(any)))
}

func TestTimeout(t *testing.T) {
	client := serve(t, "", 50*time.Millisecond, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	require.ErrorContains(t, client.Get(t.Context(), openai.ModelsPath, new(any)), "did not answer within 50ms")
}
