package e2e_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

// begin sends a request up to its last byte, which is a space.
func (s service) begin(t *testing.T, body []byte) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST /rank HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body)+1, body)
	require.NoError(t, err)
	return conn
}

func readAnswer(t *testing.T, conn net.Conn) answer {
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return answer{resp.StatusCode, string(body)}
}

func TestTheLocalDatabaseSurvivesEveryKindOfStop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := serve(t, dir)
	first := s.rank(t, encode(adding(1, 3, "free")))
	assert.Contains(t, s.get("/").body, "<title>")

	second := spawn(t, nil, binary, "serve", "--listen", "127.0.0.1:0", "--data-dir", dir)
	assert.Equal(t, 1, second.wait())
	assert.Regexp(t, `^exemplar: .*another exemplar is using.*--data-dir\n$`, second.log())

	s.signal(os.Kill)
	s = serve(t, dir)
	s.holds(t, first)

	conn := s.begin(t, encode(adding(2, 3, "free")))
	s.await(t, "the request is in flight", func() bool { return s.metric("exemplar_requests_in_flight") == 1 })
	require.NoError(t, s.cmd.Process.Signal(syscall.SIGTERM))
	s.await(t, "it stops listening", func() bool { return s.get("/healthz").status == 0 })
	_, err := conn.Write([]byte(" "))
	require.NoError(t, err)
	last := decode[api.RankResponse](t, readAnswer(t, conn))
	assert.Zero(t, s.wait())
	assert.NoFileExists(t, filepath.Join(dir, "postgres", "cluster", "postmaster.pid"))

	serve(t, dir).holds(t, last)
}

func TestTwoReplicasStartOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	command := serveCommand(t.TempDir(), "--database-url", storetest.URL(t))
	one, other := spawn(t, nil, command...), spawn(t, nil, command...)
	reply := listening(t, one).ready(t).rank(t, encode(adding(1, 3, "coverage")))
	listening(t, other).ready(t).holds(t, reply)
}

func TestSpooledRunsSurviveAKill(t *testing.T) {
	t.Parallel()
	link, dir := storetest.NewLink(t, storetest.URL(t)), t.TempDir()
	s := serve(t, dir, "--database-url", link.URL, "--spool-size", "4KiB")
	link.Cut()
	spooled := s.rank(t, encode(adding(1, 3, "coverage")))
	assert.Contains(t, s.get("/readyz").body, `"degraded"`)
	assert.Equal(t, http.StatusServiceUnavailable, s.post("/rank", encode(adding(2, 3, "coverage"))).status)
	assert.Contains(t, s.get("/readyz").body, "full")
	s.signal(os.Kill)

	s = listening(t, spawn(t, nil, serveCommand(dir, "--database-url", link.URL)...))
	s.await(t, "it serves without the database", func() bool { return strings.Contains(s.get("/readyz").body, `"degraded"`) })
	assert.NotContains(t, s.get("/readyz").body, "127.0.0.1")
	assert.Equal(t, http.StatusOK, s.get("/healthz").status)
	link.Restore()
	s.await(t, "the run is listed", func() bool { return strings.Contains(s.get("/runs").body, spooled.RunID.String()) })
	s.holds(t, spooled)

	link.Cut()
	s.rank(t, encode(adding(3, 3, "coverage")))
	assert.Zero(t, s.signal(syscall.SIGTERM), "an outage does not keep it from stopping")
	assert.Contains(t, s.log(), "runs remain in the spool")
}

func TestWithoutMigrationItWaitsForTheOperator(t *testing.T) {
	t.Parallel()
	env := []string{"EXEMPLAR_DATABASE_URL=" + storetest.URL(t), "EXEMPLAR_MIGRATE=false", "EXEMPLAR_API_KEYS=a:one,b:two"}
	env = append(env, "EXEMPLAR_API_KEYS_FILE=", "EXEMPLAR_RETENTION=") // empty is unset
	s := listening(t, spawn(t, env, serveCommand(t.TempDir())...))
	s.await(t, "it says what to run", func() bool { return strings.Contains(s.get("/readyz").body, "exemplar migrate") })
	assert.Zero(t, spawn(t, env, binary, "migrate").wait())
	s.ready(t)
	assert.Equal(t, http.StatusUnauthorized, s.get("/runs").status)
	assert.Equal(t, http.StatusOK, s.send(http.MethodGet, "/runs", nil, http.Header{"Authorization": {"Bearer two"}}).status)
}

func TestItIsNotReadyWithoutItsModelServer(t *testing.T) {
	t.Parallel()
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer refusing.Close()
	s := listening(t, spawn(t, nil, serveCommand(t.TempDir(), "--database-url", storetest.URL(t), "--model-url", refusing.URL)...))
	s.await(t, "it says what to do", func() bool { return strings.Contains(s.get("/readyz").body, "--model-key") })
	assert.Equal(t, http.StatusServiceUnavailable, s.get("/readyz").status)
	assert.Zero(t, s.metric("exemplar_ready"))
}

func TestASlowClientIsCutOff(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--database-url", storetest.URL(t), "--read-timeout", "1s")
	assert.Equal(t, http.StatusRequestTimeout, readAnswer(t, s.begin(t, []byte("{"))).status)
}

func TestTracesContinueTheCallers(t *testing.T) {
	t.Parallel()
	const trace, parent = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	var (
		mu       sync.Mutex
		exported collector.ExportTraceServiceRequest
	)
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, proto.UnmarshalOptions{Merge: true}.Unmarshal(body, &exported))
	}))
	defer sink.Close()
	command := serveCommand(t.TempDir(), "--database-url", storetest.URL(t))
	s := listening(t, spawn(t, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + sink.URL, "OTEL_RESOURCE_ATTRIBUTES=a=b,"}, command...)).ready(t)
	a := s.send(http.MethodPost, "/rank", encode(adding(1, 3, "coverage")), http.Header{"Traceparent": {"00-" + trace + "-" + parent + "-01"}})
	require.Equal(t, http.StatusOK, a.status)
	s.signal(syscall.SIGTERM)

	mu.Lock()
	defer mu.Unlock()
	ids, parents := map[string]string{}, map[string]string{}
	for _, batch := range exported.ResourceSpans {
		for _, span := range batch.ScopeSpans[0].Spans {
			assert.Equal(t, trace, fmt.Sprintf("%x", span.TraceId))
			ids[span.Name], parents[span.Name] = fmt.Sprintf("%x", span.SpanId), fmt.Sprintf("%x", span.ParentSpanId)
		}
	}
	assert.Equal(t, map[string]string{"POST /rank": parent, "rank": ids["POST /rank"], "store": ids["POST /rank"]}, parents)
	assert.Contains(t, s.log(), `"trace_id":"`+trace)
}

func TestAMistakeGetsOneLine(t *testing.T) {
	t.Parallel()
	missing := strings.Replace(storetest.URL(t), "/test_", "/missing_", 1)
	for _, c := range [][]string{
		{"unexpected argument", "sreve"},
		{"unknown flag", "serve", "--port", "1"},
		{"--api-keys", "serve", "--listen", "0.0.0.0:0"},
		{"--api-keys", "serve", "--listen", ":0"},
		{"--listen", "serve", "--listen", "8080"},
		{"tenant:key", "serve", "--api-keys", "hunter2"},
		{"no such file", "serve", "--api-keys-file", "absent"},
		{"not a size", "serve", "--max-body", "lots"},
		{"above zero", "serve", "--max-requests", "0"},
		{"--retention", "serve", "--retention", "30d"},
		{"not a ranker", "serve", "--ranker-split", "best=1"},
		{"database URL", "migrate", "--database-url", "me:hunter2@host"},
		{"does not exist", "serve", "--database-url", missing},
	} {
		env := []string{"EXEMPLAR_DATA_DIR=" + t.TempDir(), "EXEMPLAR_LISTEN=127.0.0.1:0"}
		p := spawn(t, env, append([]string{binary}, c[1:]...)...)
		assert.Positive(t, p.wait(), c)
		assert.Regexp(t, `(^|\n)exemplar: .*`+c[0]+`.*\n$`, p.log())
		assert.NotContains(t, p.log(), "hunter2")
	}
}

func TestHelpAndVersion(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{"migrate": nil, `^exemplar \S+\n$`: {"--version"}, "EXEMPLAR_MODEL_URL": {"serve", "--help"}} {
		p := spawn(t, nil, append([]string{binary}, args...)...)
		assert.Zero(t, p.wait())
		assert.Regexp(t, want, p.log())
	}
}
