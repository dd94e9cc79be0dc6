package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/server"
)

func TestKeys(t *testing.T) {
	s := start(t, withKeys("acme:one", "acme:two", "zenith:three"))

	t.Run("every route but the probes and the page needs one", func(t *testing.T) {
		for _, path := range []string{"/healthz", "/readyz", "/metrics", "/openapi.yaml", "/", "/assets/app.js"} {
			assert.Equal(t, http.StatusOK, s.do(t, "GET "+path, nil).status, path)
		}
		assert.Equal(t, http.StatusOK, s.do(t, "HEAD /healthz", nil).status)
		assert.Equal(t, http.StatusUnauthorized, s.do(t, "HEAD /runs", nil).status)
		for _, route := range []string{"POST /rank", "GET /runs", "GET /runs/x", "GET /runs/a%2Fb", "GET /stats", "GET /models", "POST /models/1/activate"} {
			for _, caller := range []service{s, s.as("on"), s.as("onee"), s.as(""), s.with("Authorization", "Basic one")} {
				a := caller.do(t, route, nil)
				a.refused(t, http.StatusUnauthorized)
				assert.Equal(t, "Bearer", a.header.Get("WWW-Authenticate"))
			}
		}
	})
	t.Run("runs, feedback and cached scores are the tenant's own", func(t *testing.T) {
		request := ask([]string{"f(1) == 2"}, "ranker", "free")
		run := "/runs/" + s.as("one").rank(t, request).RunID.String()
		assert.Equal(t, http.StatusNoContent, s.as("two").do(t, "POST "+run+"/feedback", object{"passed": true}).status)

		other := s.as("three")
		other.do(t, "GET "+run, nil).refused(t, http.StatusNotFound)
		other.do(t, "DELETE "+run, nil).refused(t, http.StatusNotFound)
		other.do(t, "POST "+run+"/feedback", object{"passed": false}).refused(t, http.StatusNotFound)
		assert.JSONEq(t, `{"runs": [], "next_cursor": null}`, other.do(t, "GET /runs", nil).body)
		assert.JSONEq(t, `{"rankers": []}`, other.do(t, "GET /stats", nil).body)
		assert.Zero(t, other.rank(t, request).Usage.CachedExamples)

		assert.Equal(t, 1, s.as("two").rank(t, request).Usage.CachedExamples)
		assert.True(t, decode[api.Run](t, s.as("two").do(t, "GET "+run, nil), http.StatusOK).Feedback.Passed)
	})
}

func TestKeyFiles(t *testing.T) {
	for _, content := range []string{"a:k1\nb:k:2", "\uFEFFa:k1\r\n\r\n# note\r\n b : k2 \r\n", "\xff\xfea\x00:\x00k\x00"} {
		var keys server.Keys
		require.NoError(t, keys.AddFile([]byte(content)))
		assert.False(t, keys.Empty())
	}
	for content, want := range map[string]string{
		"# only this\n":      "holds no keys",
		"a:k\nsecret":        "line 2: write it as tenant:key",
		"a:secret\nb:secret": "line 2: another tenant has the same key",
		"a:":                 "line 1: a key is",
		"a:secret # mine":    "line 1: a key is",
		"a:secret,b:other":   "line 1: a key is",
		"secret!:a":          "line 1: a tenant's name",
	} {
		err := new(server.Keys).AddFile([]byte(content))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestWithoutKeysOtherWebsitesAreRefused(t *testing.T) {
	s := start(t)
	for _, host := range []string{"localhost:8080", "LOCALHOST", "127.0.0.1", "[::1]:8080"} {
		assert.Equal(t, http.StatusOK, s.with("Host", host).do(t, "GET /runs", nil).status, host)
	}
	for _, host := range []string{"example.com:8080", "localhost.example.com", "127.0.0.1.example.com"} {
		assert.Contains(t, s.with("Host", host).do(t, "GET /runs", nil).refused(t, http.StatusForbidden), "Host")
	}
	s.with("Origin", s.url).rank(t, quick())
	for _, origin := range []string{"https://example.com", "null", "http://127.0.0.1:1"} {
		assert.Contains(t, s.with("Origin", origin).do(t, "POST /rank", quick()).refused(t, http.StatusForbidden), "Origin")
	}
}

func TestRateLimitIsEachTenantsOwn(t *testing.T) {
	s := start(t, withKeys("a:one", "b:two"), func(o *server.Options) { o.Limits.Rate = 0.001 })
	s.as("one").rank(t, quick())
	a := s.as("one").do(t, "POST /rank", quick())
	assert.Contains(t, a.refused(t, http.StatusTooManyRequests), "rate limit")
	assert.Regexp(t, `^(9\d\d|1000)$`, a.header.Get("Retry-After"))
	s.as("two").rank(t, quick())
}

func TestOverloadIsRefusedAtOnce(t *testing.T) {
	s := start(t, withKeys("a:one", "b:two"), func(o *server.Options) {
		o.Limits.MaxRequests, o.Limits.MaxBody, o.Limits.MaxBytesInFlight = 4, 4000, 4000
	})
	entered, release, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	s.model.inject(func(context.Context) error {
		entered <- struct{}{}
		<-release
		return nil
	})
	hold := func(key string, n int) {
		go func() {
			defer func() { done <- struct{}{} }()
			s.as(key).rank(t, ask([]string{fmt.Sprintf("f(%d) == 1", n)}, "ranker", "free"))
		}()
		<-entered
	}
	for n := range 3 {
		hold("one", n)
	}
	a := s.as("one").do(t, "POST /rank", quick())
	assert.Contains(t, a.refused(t, http.StatusTooManyRequests), "too many requests")
	assert.Equal(t, "1", a.header.Get("Retry-After"))

	large := strings.Repeat(" ", 3900)
	for _, body := range []any{large, io.MultiReader(strings.NewReader(large))} { // with and without a length
		assert.Contains(t, s.as("two").do(t, "POST /rank", body).refused(t, http.StatusTooManyRequests), "too many bytes")
	}
	hold("two", 0) // the busy tenant left room
	s.as("two").do(t, "POST /rank", quick()).refused(t, http.StatusTooManyRequests)
	assert.Contains(t, s.metrics(t), "\nexemplar_requests_in_flight 4\n")

	close(release)
	for range 4 {
		<-done
	}
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Contains(t, s.metrics(t), "\nexemplar_request_bytes_in_flight 0\n")
	}, time.Minute, 10*time.Millisecond)
	s.as("one").rank(t, quick())
}

func TestInputPastALimitIsRefused(t *testing.T) {
	s := start(t)
	huge := strings.Repeat(" ", 17<<20)
	for _, body := range []any{huge, io.MultiReader(strings.NewReader(huge))} {
		assert.Contains(t, s.do(t, "POST /rank", body).refused(t, http.StatusRequestEntityTooLarge), "16 MiB")
	}
	assert.Contains(t, s.do(t, "POST /rank", ask(make([]string, 10_001))).refused(t, http.StatusRequestEntityTooLarge), "10000")

	t.Run("a client that sends everything before it reads still hears why", func(t *testing.T) {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		require.NoError(t, err)
		defer conn.Close()
		_, err = fmt.Fprintf(conn, "POST /rank HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(huge), huge)
		require.NoError(t, err)
		line, err := bufio.NewReader(conn).ReadString('\n')
		require.NoError(t, err)
		assert.Contains(t, line, "413")
	})
}
