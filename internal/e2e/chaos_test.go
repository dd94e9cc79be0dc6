//go:build proof

package e2e_test

import (
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/local"
	"exemplar/internal/store/storetest"
)

var (
	modelCommand = flag.String("model-server", "", "a command that serves the default model, with embeddings, on the port written as {port} (default: a stand-in on the embedded scorer)")
	chaosRounds  = flag.Int("rounds", 3, "how often each part is killed, hung and slowed")
	chaosPause   = flag.Duration("pause", 5*time.Second, "the length of each outage and of each calm")
)

// witness sends load to both replicas, up or not, and checks each reply.
type witness struct {
	replicas [2]atomic.Pointer[service]

	mu           sync.Mutex
	acknowledged map[string][]api.RankResponse // by key
	outcomes     map[string]int                // by ranker and status
	wrong        int
	// waiting holds when each request in flight was sent.
	waiting map[*time.Time]bool
}

// repeat sends one request until stop closes. want is its reply before any fault.
func (w *witness) repeat(t *testing.T, key string, request []byte, want api.RankResponse, stop <-chan struct{}) {
	for n := 0; ; n++ {
		select {
		case <-stop:
			return
		case <-time.After(50 * time.Millisecond):
		}
		sent := new(time.Now())
		w.mu.Lock()
		w.waiting[sent] = true
		w.mu.Unlock()
		a := w.replicas[n%2].Load().as(key).post("/rank", request)
		assert.Contains(t, []int{0, http.StatusOK, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable}, a.status, a.body)
		var reply api.RankResponse
		if a.status == http.StatusOK {
			assert.NoError(t, json.Unmarshal([]byte(a.body), &reply))
		}
		w.mu.Lock()
		delete(w.waiting, sent)
		w.outcomes[strings.TrimSpace(fmt.Sprint(want.Ranker, " ", a.status, " ", reply.Degraded))]++
		if a.status == http.StatusOK {
			w.acknowledged[key] = append(w.acknowledged[key], reply)
			if !agree(want, reply) {
				w.wrong++
			}
		}
		w.mu.Unlock()
	}
}

// agree allows perplexities the tolerance that holds between model sources.
func agree(want, got api.RankResponse) bool {
	if want.Ranker != "free" {
		return want.Prompt == got.Prompt
	}
	scores := map[int]float64{}
	for _, e := range want.Ranking {
		scores[e.Index] = *e.Score
	}
	for _, e := range got.Ranking {
		if e.Score == nil || math.Abs(math.Log(*e.Score/scores[e.Index])) > 0.03 {
			return false
		}
	}
	return len(got.Ranking) == len(want.Ranking)
}

// chaosModel returns a model server, and a function that crashes it for a while.
func chaosModel(t *testing.T) (server http.Handler, crash func(time.Duration)) {
	if *modelCommand == "" {
		var down atomic.Bool
		standIn := modelServer(t)
		server = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if down.Load() {
				panic(http.ErrAbortHandler)
			}
			standIn.ServeHTTP(w, r)
		})
		return server, func(d time.Duration) {
			down.Store(true)
			time.Sleep(d)
			down.Store(false)
		}
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	command := strings.Fields(strings.ReplaceAll(*modelCommand, "{port}", strconv.Itoa(free.Addr().(*net.TCPAddr).Port)))
	running := spawn(t, nil, command...)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: free.Addr().String()})
	proxy.Transport, proxy.ErrorLog = &http.Transport{DisableKeepAlives: true}, log.New(io.Discard, "", 0)
	return proxy, func(d time.Duration) {
		running.signal(os.Kill)
		time.Sleep(d)
		running = spawn(t, nil, command...)
	}
}

func TestChaos(t *testing.T) {
	modelHandler, crashModel := chaosModel(t)
	postgresDir := t.TempDir()
	postgres, err := local.Start(t.Context(), postgresDir, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	t.Cleanup(postgres.Close)

	postgresLink := storetest.NewLink(t, postgres.URL("postgres"))
	modelLink := newModelLink(t, modelHandler)

	// A cache this small holds nothing, so every ranking depends on the model server.
	flags := []string{"--database-url", postgresLink.URL, "--model-url", modelLink.url, "--cache-size", "1", "--api-keys", "a:one,b:two"}
	keys, dirs := []string{"one", "two"}, [2]string{t.TempDir(), t.TempDir()}
	w := &witness{waiting: map[*time.Time]bool{}, outcomes: map[string]int{}, acknowledged: map[string][]api.RankResponse{}}
	startReplica := func(i int) { w.replicas[i].Store(new(serve(t, dirs[i], flags...))) }
	startReplica(0)
	startReplica(1)

	var callers sync.WaitGroup
	stop := make(chan struct{})
	stopLoad := sync.OnceFunc(func() {
		close(stop)
		callers.Wait()
	})
	defer stopLoad()
	for n, ranker := range []string{"free", "coverage", "given"} {
		request := encode(adding(n, 4, ranker))
		want := w.replicas[0].Load().as(keys[0]).rank(t, request)
		for _, key := range keys {
			callers.Go(func() { w.repeat(t, key, request, want, stop) })
		}
	}
	for _, key := range keys {
		decode[api.Model](t, w.replicas[0].Load().as(key).post("/models", encode(solved(max(6, 3**chaosRounds), 4))))
	}

	for round := range *chaosRounds {
		time.Sleep(*chaosPause)
		// The replica dies while Postgres is down, so that it leaves a spool behind.
		killPostgres(t, postgresDir)
		victim := w.replicas[round%2].Load()
		victim.await(t, "it spools", func() bool { return victim.metric("exemplar_spool_runs") > 0 })
		victim.signal(os.Kill)
		time.Sleep(*chaosPause)
		startReplica(round % 2)

		crashModel(*chaosPause)
		w.awaitGauge(t, "exemplar_model_up", 1)

		w.outage(t, "completions hang", "exemplar_model_up", func() { modelLink.hang("/v1/completions") }, modelLink.restore)
		w.outage(t, "the model server hangs", "exemplar_model_up", func() { modelLink.hang("/") }, modelLink.restore)
		w.outage(t, "Postgres hangs", "exemplar_db_up", postgresLink.Hang, postgresLink.Restore)

		modelLink.delay.Store(int64(300 * time.Millisecond))
		postgresLink.Delay(300 * time.Millisecond)
		time.Sleep(*chaosPause)
		modelLink.restore()
		postgresLink.Restore()
	}
	time.Sleep(*chaosPause)
	stopLoad()

	w.awaitGauge(t, "exemplar_spool_runs", 0)
	for i, key := range keys {
		s, stranger := w.replicas[i].Load().ready(t).as(key), w.replicas[i].Load().as(keys[1-i])
		for _, reply := range w.acknowledged[key] {
			s.holds(t, reply)
		}
		assert.Equal(t, http.StatusNotFound, stranger.get("/runs/"+w.acknowledged[key][0].RunID.String()).status)
		var network api.Model
		s.await(t, "the training ends", func() bool {
			network = decode[api.Model](t, s.get("/models/1"))
			return network.FinishedAt != nil
		})
		assert.Equal(t, api.ModelStatusReady, network.Status, network.Failure)
		t.Logf("tenant %d: %d runs acknowledged and read back; its training is %s", i+1, len(w.acknowledged[key]), network.Status)
	}
	t.Logf("%d wrong rankings; replies by ranker and status (0 is no reply): %v", w.wrong, w.outcomes)
	assert.Positive(t, w.outcomes["free 200"])
	assert.Zero(t, w.wrong)
}

// awaitGauge returns how long it took until both replicas showed the value.
func (w *witness) awaitGauge(t *testing.T, gauge string, value float64) time.Duration {
	start := time.Now()
	for i := range w.replicas {
		s := w.replicas[i].Load()
		s.await(t, fmt.Sprint(gauge, " is ", value), func() bool { return s.metric(gauge) == value })
	}
	return time.Since(start).Round(100 * time.Millisecond)
}

// sentBefore reports whether a request from before that time is still in flight.
func (w *witness) sentBefore(when time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for sent := range w.waiting {
		if sent.Before(when) {
			return true
		}
	}
	return false
}

// outage checks that a fault is noticed and stops being waited for, and then that its
// end is noticed, each within ten seconds.
func (w *witness) outage(t *testing.T, what, gauge string, begin, end func()) {
	w.awaitGauge(t, gauge, 1)
	begin()
	began := time.Now()
	noticed := w.awaitGauge(t, gauge, 0)
	assert.Contains(t, w.replicas[0].Load().get("/readyz").body, "degraded", what)
	w.replicas[0].Load().await(t, "no request waits", func() bool { return !w.sentBefore(began.Add(noticed)) })
	waited := time.Since(began).Round(100 * time.Millisecond)
	time.Sleep(*chaosPause)
	end()
	recovered := w.awaitGauge(t, gauge, 1)
	t.Logf("%s: noticed in %v, waited for %v, recovered in %v", what, noticed, waited, recovered)
	assert.Less(t, max(waited, recovered), 10*time.Second, what)
}

// killPostgres crashes the server in dir, which starts again after a second.
func killPostgres(t *testing.T, dir string) {
	content, err := os.ReadFile(filepath.Join(dir, "cluster", "postmaster.pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(content))[0])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}
