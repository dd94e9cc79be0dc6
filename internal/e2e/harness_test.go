// Package e2e_test runs the real binary. The long tests need the build tag proof.
package e2e_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
)

// patience is long enough for a first start that downloads the model.
const patience = 10 * time.Minute

// binary is set once, before any test runs.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "exemplar-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "exemplar")
	if output, err := exec.Command("go", "build", "-o", binary, "exemplar/cmd/exemplar").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

// process is a program that a test started, with its output in a file.
type process struct {
	cmd    *exec.Cmd
	output string
	exited chan struct{}
}

func spawn(t *testing.T, env []string, command ...string) *process {
	t.Helper()
	output, err := os.CreateTemp(t.TempDir(), "output")
	require.NoError(t, err)
	defer output.Close()
	p := &process{cmd: exec.Command(command[0], command[1:]...), output: output.Name(), exited: make(chan struct{})}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "EXEMPLAR_") && !strings.HasPrefix(variable, "OTEL_") {
			p.cmd.Env = append(p.cmd.Env, variable)
		}
	}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(p.cmd.Env, env...), output, output
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.signal(os.Interrupt)
		if t.Failed() {
			log := regexp.MustCompile(`.*"level":"DEBUG".*\n`).ReplaceAllString(p.log(), "")
			t.Log(log[max(0, len(log)-3000):])
		}
	})
	return p
}

func (p *process) log() string {
	content, _ := os.ReadFile(p.output)
	return string(content)
}

// signal waits for the process to end, and returns its exit code.
func (p *process) signal(sig os.Signal) int {
	_ = p.cmd.Process.Signal(sig)
	return p.wait()
}

func (p *process) wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// service is a running `exemplar serve`.
type service struct {
	*process
	url string
	// key and ctx, unless they are zero, go with each request.
	key string
	ctx context.Context
}

func serveCommand(dataDir string, flags ...string) []string {
	return append([]string{binary, "serve", "--listen", "127.0.0.1:0", "--log-level", "debug", "--data-dir", dataDir}, flags...)
}

// serve returns a service that is ready.
func serve(t *testing.T, dataDir string, flags ...string) service {
	t.Helper()
	return listening(t, spawn(t, nil, serveCommand(dataDir, flags...)...)).ready(t)
}

func listening(t *testing.T, p *process) service {
	t.Helper()
	var match []string
	p.await(t, "the service listens", func() bool {
		match = regexp.MustCompile(`"listening","url":"([^"]+)"`).FindStringSubmatch(p.log())
		return match != nil
	})
	return service{process: p, url: match[1]}
}

func (s service) ready(t *testing.T) service {
	t.Helper()
	s.await(t, "the service is ready", func() bool { return strings.Contains(s.get("/readyz").body, `"ready"`) })
	return s
}

// await polls, and fails at once if the process ends.
func (p *process) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); {
		select {
		case <-p.exited:
			require.FailNow(t, "the process ended before "+what)
		case <-time.After(20 * time.Millisecond):
			require.True(t, time.Now().Before(deadline), "gave up waiting until "+what)
		}
	}
}

// answer has status zero, and the error as its body, if there was no reply.
type answer struct {
	status int
	body   string
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true}}

func (s service) send(method, path string, body []byte, header http.Header) answer {
	req, err := http.NewRequestWithContext(cmp.Or(s.ctx, context.Background()), method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return answer{0, err.Error()}
	}
	maps.Copy(req.Header, header)
	if s.key != "" {
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	resp, err := client.Do(req)
	if err != nil {
		return answer{0, err.Error()}
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		return answer{0, err.Error()}
	}
	return answer{resp.StatusCode, string(reply)}
}

func (s service) get(path string) answer { return s.send(http.MethodGet, path, nil, nil) }

func (s service) post(path string, body []byte) answer {
	return s.send(http.MethodPost, path, body, nil)
}

func decode[T any](t *testing.T, a answer) (value T) {
	t.Helper()
	require.True(t, a.status >= 200 && a.status < 300, "%d %s", a.status, a.body)
	require.NoError(t, json.Unmarshal([]byte(a.body), &value))
	return value
}

func (s service) rank(t *testing.T, body []byte) api.RankResponse {
	t.Helper()
	return decode[api.RankResponse](t, s.post("/rank", body))
}

// holds checks that a reply's run can be read back.
func (s service) holds(t *testing.T, reply api.RankResponse) {
	t.Helper()
	assert.Equal(t, reply.Ranking, decode[api.Run](t, s.get("/runs/"+reply.RunID.String())).Response.Ranking)
}

// metric returns the value of a series, or -1.
func (s service) metric(series string) float64 {
	for line := range strings.Lines(s.get("/metrics").body) {
		if number, ok := strings.CutPrefix(line, series+" "); ok {
			value, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
			return value
		}
	}
	return -1
}

// adding is a request about the function that adds n.
func adding(n, cases int, ranker string) api.RankRequest {
	req := api.RankRequest{Description: fmt.Sprintf("Add %d.", n), Signature: "def f(x):", Ranker: ranker}
	for i := range cases {
		x := (i - 1) * 7
		req.Examples = append(req.Examples, api.Example{Text: fmt.Sprintf("f(%d) == %d", x, x+n)})
	}
	return req
}

// solved is a training on so many problems.
func solved(problems, cases int) (training api.Training) {
	for n := range problems {
		p := adding(n, cases, "")
		training.Problems = append(training.Problems, api.SolvedProblem{
			Description: p.Description, Signature: p.Signature, Examples: p.Examples, Solution: fmt.Sprintf("return x + %d", n),
		})
	}
	return training
}

func encode(value any) []byte {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return body
}
