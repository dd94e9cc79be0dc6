//go:build deploy

// These tests run what gets deployed. check.sh calls them.
package deploy_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	apiKey  = "a-key-for-the-deploy-tests"
	request = `{"description": "Double n.", "signature": "def f(n):", "ranker": "free", "max_examples": 1,
		"examples": ["f(1) == 2", "f(-3) == -6", "f(0) == 0"]}`
)

func command(dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	return cmd
}

func run(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := command(dir, env, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", args, &stderr)
	return string(out)
}

// start runs a server until the test ends, and waits for url to answer 200.
func start(t *testing.T, cmd *exec.Cmd, url string) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &log, &log, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		<-ended
		if t.Failed() {
			t.Logf("%s:\n%s", cmd.Path, &log)
		}
	})

	for deadline := time.After(5 * time.Minute); ; {
		if resp, err := http.Get(url); err == nil {
			resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return
			}
		}
		select {
		case <-ended:
			require.FailNow(t, "the server ended", cmd.Path)
		case <-deadline:
			require.FailNow(t, "the server is not ready", url)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	return l.Addr().String()
}

// call sends a POST, or a GET for no body, and decodes the reply into out.
func call(t *testing.T, url, body string, out any) {
	t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+apiKey)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Less(t, resp.StatusCode, 300, "%s: %s", url, reply)
	if out != nil {
		require.NoError(t, json.Unmarshal(reply, out))
	}
}

type ranking struct {
	RunID   string `json:"run_id"`
	Prompt  string
	Ranking []struct{ Score float64 }
}

// mainJob ranks by real logprobs and reads the run back.
func mainJob(t *testing.T, address string) ranking {
	t.Helper()
	var reply ranking
	call(t, "http://"+address+"/rank", request, &reply)
	assert.Contains(t, reply.Prompt, "Double n.\n\n    f(")
	require.Len(t, reply.Ranking, 3)
	assert.Greater(t, reply.Ranking[0].Score, reply.Ranking[2].Score)

	var stored struct{ Response ranking }
	call(t, "http://"+address+"/runs/"+reply.RunID, "", &stored)
	assert.Equal(t, reply, stored.Response)
	return reply
}

// clone returns a new checkout of the last commit, made from a git URL.
func clone(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "checkout")
	run(t, "", nil, "git", "clone", "--quiet", "file://"+root, dir)
	return dir
}

// install returns the binary of a checkout that is then deleted.
func install(t *testing.T) string {
	t.Helper()
	checkout, bin := clone(t), t.TempDir()
	run(t, checkout, []string{"GOBIN=" + bin}, "go", "install", "-trimpath", "./cmd/exemplar")
	require.NoError(t, os.RemoveAll(checkout))
	return filepath.Join(bin, "exemplar")
}
