package server_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace/noop"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/model/turns"
	"exemplar/internal/rank"
	"exemplar/internal/server"
	"exemplar/internal/store/storetest"
	"exemplar/internal/suite"
)

var scorer = sync.OnceValues(func() (*embedded.Scorer, error) { return embedded.Open(context.Background(), "", nil) })

// faulty is the real model, with a hook that runs before each scoring.
type faulty struct {
	model.Source
	before atomic.Pointer[func(context.Context) error]
	calls  atomic.Int64
	// counting, if set, runs before each tokenizing.
	counting atomic.Pointer[func(texts []string)]
}

func (f *faulty) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	if hook := f.counting.Load(); hook != nil {
		(*hook)(texts)
	}
	return f.Source.Tokenize(ctx, texts)
}

func (f *faulty) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	f.calls.Add(1)
	if hook := f.before.Load(); hook != nil {
		if err := (*hook)(ctx); err != nil {
			return nil, err
		}
	}
	return f.Source.Logprobs(ctx, seqs)
}

func (f *faulty) inject(hook func(context.Context) error) { f.before.Store(&hook) }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

type syncBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(p)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}

// service is the server on the real model and a real database, with the
// headers that its caller sends.
type service struct {
	url     string
	model   *faulty
	link    *storetest.Link
	log     *syncBuffer
	headers map[string]string
}

func start(t *testing.T, adjust ...func(*server.Options)) service {
	t.Helper()
	src, err := scorer()
	require.NoError(t, err)
	s := service{model: &faulty{Source: src}, link: storetest.NewLink(t, storetest.URL(t)), log: &syncBuffer{}}
	log, reg := slog.New(slog.NewJSONHandler(s.log, nil)), prometheus.NewRegistry()

	cache := model.NewCache(s.model, 1<<24, reg)
	runs, nets := startStore(t, s.link.URL, cache.Background(), log, reg)

	opts := server.Options{
		Limits: server.Limits{
			MaxBody: apijson.MaxBody, MaxBytesInFlight: apijson.MaxBody, MaxPool: apijson.MaxPool, MaxRequests: 16,
			MaxMemory: 1 << 30, MaxWait: time.Minute, Timeout: 5 * time.Minute,
		},
		Readiness: func() (api.Readiness, error) { return api.Readiness{Status: api.ReadinessStatusReady}, nil },
		Page:      http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "page") }),
		Logger:    log, Registry: reg, Tracer: noop.Tracer{},
	}
	for _, change := range adjust {
		change(&opts)
	}
	opts.Processors = turns.NewProcessors(runtime.GOMAXPROCS(0))
	handler := server.New(opts)
	handler.Attach(server.Backend{Engine: rank.New(cache, nets), Suites: suite.NewReader(1 << 24), Store: runs, Networks: nets})
	srv := httptest.NewServer(handler)
	t.Cleanup(srv.Close)
	s.url = srv.URL
	return s
}

func withKeys(entries ...string) func(*server.Options) {
	return func(o *server.Options) {
		for _, entry := range entries {
			if err := o.Keys.Add(entry); err != nil {
				panic(err)
			}
		}
	}
}

func (s service) with(header, value string) service {
	s.headers = map[string]string{header: value}
	return s
}

func (s service) as(key string) service { return s.with("Authorization", "Bearer "+key) }

type object = map[string]any

type answer struct {
	status int
	header http.Header
	body   string
}

// do calls a route such as "GET /runs". A string or reader is sent as it is,
// and any other body as JSON.
func (s service) do(t require.TestingT, route string, body any) answer {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case string:
		content = strings.NewReader(body)
	case io.Reader:
		content = body
	default:
		encoded, err := json.Marshal(body)
		require.NoError(t, err)
		content = bytes.NewReader(encoded)
	}
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, s.url+path, content)
	require.NoError(t, err)
	for name, value := range s.headers {
		req.Header.Set(name, value)
	}
	req.Host = s.headers["Host"]
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return answer{resp.StatusCode, resp.Header, string(reply)}
}

func decode[T any](t require.TestingT, a answer, status int) (value T) {
	require.Equal(t, status, a.status, a.body)
	require.NoError(t, json.Unmarshal([]byte(a.body), &value, json.RejectUnknownMembers(true)))
	return value
}

func (s service) rank(t require.TestingT, body any) api.RankResponse {
	return decode[api.RankResponse](t, s.do(t, "POST /rank", body), http.StatusOK)
}

// refused checks for a problem document, and returns its detail.
func (a answer) refused(t require.TestingT, status int) string {
	problem := decode[api.Problem](t, a, status)
	require.Equal(t, "application/problem+json", a.header.Get("Content-Type"))
	require.Equal(t, status, problem.Status)
	return problem.Detail
}

func (s service) metrics(t require.TestingT) string { return s.do(t, "GET /metrics", nil).body }

// ask is a request with these examples, and more fields as names and values.
func ask[E any](examples []E, fields ...any) object {
	request := object{"description": "Add one.", "signature": "def f(x):", "examples": examples}
	for i := 0; i < len(fields); i += 2 {
		request[fields[i].(string)] = fields[i+1]
	}
	return request
}

func quick() object { return ask([]string{"f(1) == 2"}, "ranker", "given") }

// entries returns the ranking in the request's order.
func entries(reply api.RankResponse) []api.Entry {
	byIndex := make([]api.Entry, len(reply.Ranking))
	for _, e := range reply.Ranking {
		byIndex[e.Index] = e
	}
	return byIndex
}
