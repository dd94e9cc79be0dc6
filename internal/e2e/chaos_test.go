//go:build proof

package e2e_test

import (
	"flag"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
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
)

var (
	modelServer = flag.String("model-server", "", "a command that serves the default model, with embeddings, on the port written as {port}")
	chaosRounds = flag.Int("rounds", 3, "how often each part is killed")
	chaosPause  = flag.Duration("pause", 5*time.Second, "the length of each outage and of each calm")
)

// witness sends load to both replicas, up or not, and checks each reply.
type witness struct {
	replicas [2]atomic.Pointer[service]

	mu           sync.Mutex
	acknowledged []api.RankResponse
	outcomes     map[string]int // by ranker and status
	wrong        int
}

// repeat sends one request until stop closes. want is its reply before any fault.
func (w *witness) repeat(t *testing.T, request []byte, want api.RankResponse, stop <-chan struct{}) {
	for n := 0; ; n++ {
		select {
		case <-stop:
			return
		case <-time.After(10 * time.Millisecond):
		}
		a := w.replicas[n%2].Load().post("/rank", request)
		assert.Contains(t, []int{0, http.StatusOK, http.StatusBadGateway, http.StatusServiceUnavailable}, a.status, a.body)
		var reply api.RankResponse
		if a.status == http.StatusOK {
			assert.NoError(t, json.Unmarshal([]byte(a.body), &reply))
		}
		w.mu.Lock()
		w.outcomes[strings.TrimSpace(fmt.Sprint(want.Ranker, " ", a.status, " ", reply.Degraded))]++
		if a.status == http.StatusOK {
			w.acknowledged = append(w.acknowledged, reply)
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

func TestChaos(t *testing.T) {
	require.NotEmpty(t, *modelServer, "give -model-server")
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, probe.Close())
	modelCommand := strings.ReplaceAll(*modelServer, "{port}", strconv.Itoa(probe.Addr().(*net.TCPAddr).Port))
	startModel := func() *process { return spawn(t, nil, strings.Fields(modelCommand)...) }
	model := startModel()

	postgresDir := t.TempDir()
	postgres, err := local.Start(t.Context(), postgresDir, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	t.Cleanup(postgres.Close)

	// A cache this small holds nothing, so every ranking depends on the model server.
	flags := []string{"--database-url", postgres.URL("postgres"), "--model-url", "http://" + probe.Addr().String(), "--cache-size", "1"}
	dirs := [2]string{t.TempDir(), t.TempDir()}
	w := &witness{outcomes: map[string]int{}}
	startReplica := func(i int) { w.replicas[i].Store(new(serve(t, dirs[i], flags...))) }
	startReplica(0)
	startReplica(1)

	var training api.Training
	for n := range 6 * *chaosRounds {
		p := adding(n, 4, "")
		training.Problems = append(training.Problems, api.SolvedProblem{
			Description: p.Description, Signature: p.Signature, Examples: p.Examples, Solution: fmt.Sprintf("return x + %d", n),
		})
	}
	network := decode[api.Model](t, w.replicas[0].Load().post("/models", encode(training)))

	var callers sync.WaitGroup
	stop := make(chan struct{})
	stopLoad := sync.OnceFunc(func() {
		close(stop)
		callers.Wait()
	})
	defer stopLoad()
	for n, ranker := range []string{"free", "coverage", "shortest", "given"} {
		request := encode(adding(n, 4, ranker))
		want := w.replicas[0].Load().rank(t, request)
		callers.Go(func() { w.repeat(t, request, want, stop) })
	}
	for round := range *chaosRounds {
		time.Sleep(*chaosPause)
		// The replica dies while Postgres is down, so that it leaves a spool behind.
		killPostgres(t, postgresDir)
		victim, spooled := w.replicas[round%2].Load(), 0.0
		victim.await(t, "it spools", func() bool {
			spooled = victim.metric("exemplar_spool_runs")
			return spooled > 0
		})
		victim.signal(os.Kill)
		time.Sleep(*chaosPause)
		startReplica(round % 2)

		model.signal(os.Kill)
		time.Sleep(*chaosPause)
		model = startModel()
		s := w.replicas[0].Load().ready(t)
		t.Logf("round %d: the killed replica had %v runs in its spool; %d of %d problems are labelled",
			round+1, spooled, decode[api.Model](t, s.get("/models/1")).Labelled, network.Problems)
	}
	time.Sleep(*chaosPause)
	stopLoad()

	for i := range w.replicas {
		s := w.replicas[i].Load().ready(t)
		s.await(t, "its spool is empty", func() bool { return s.metric("exemplar_spool_runs") == 0 })
	}
	s := w.replicas[0].Load()
	for _, reply := range w.acknowledged {
		s.holds(t, reply)
	}
	s.await(t, "the training ends", func() bool {
		network = decode[api.Model](t, s.get("/models/1"))
		return network.FinishedAt != nil
	})
	t.Logf("%d runs acknowledged and read back, %d wrong rankings; replies by ranker and status (0 is no reply): %v; the training is %s",
		len(w.acknowledged), w.wrong, w.outcomes, network.Status)
	assert.Positive(t, w.outcomes["free 200"])
	assert.Zero(t, w.wrong)
	assert.Equal(t, api.ModelStatusReady, network.Status, network.Failure)
}

// killPostgres crashes the server in dir, which starts again after a second.
func killPostgres(t *testing.T, dir string) {
	content, err := os.ReadFile(filepath.Join(dir, "cluster", "postmaster.pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(content))[0])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
}
