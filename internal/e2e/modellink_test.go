package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// modelLink stands between the service and a model server, to make that sick.
type modelLink struct {
	url string
	// hanging holds back for good each request whose path starts with it.
	hanging atomic.Pointer[string]
	delay   atomic.Int64
}

func newModelLink(t *testing.T, server http.Handler) *modelLink {
	link := &modelLink{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if prefix := link.hanging.Load(); prefix != nil && strings.HasPrefix(r.URL.Path, *prefix) {
			_, _ = io.Copy(io.Discard, r.Body) // until then net/http does not see the caller leave
			<-r.Context().Done()
			return
		}
		time.Sleep(time.Duration(link.delay.Load()))
		server.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	link.url = front.URL
	return link
}

func (l *modelLink) hang(pathPrefix string) { l.hanging.Store(&pathPrefix) }

func (l *modelLink) restore() {
	l.hanging.Store(nil)
	l.delay.Store(0)
}
