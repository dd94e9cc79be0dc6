// Package examples_test runs the example programs against the real service.
package examples_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/app/apptest"
)

// programs returns the command of each loop.
func programs(t *testing.T) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "npm", "run", "--prefix", "typescript", "build").CombinedOutput()
	require.NoError(t, err, "run make examples/typescript/node_modules first: %s", out)
	return map[string][]string{
		"python":     {"python3", "-B", "examples/python/loop.py"},
		"typescript": {"node", "examples/typescript/dist/loop.js"},
	}
}

var attemptLine = regexp.MustCompile(`(?m)^run (\S+): (?:passed|failed)$`)

// attempts runs a loop, and returns the runs that the service then has of it.
func attempts(t *testing.T, program []string, service, generator, model string) (runs []api.Run) {
	cmd := exec.CommandContext(t.Context(), program[0], append(program[1:], "--exemplar", service, "--generator", generator, "--model", model)...)
	cmd.Dir = ".."
	out, exit := cmd.CombinedOutput()
	t.Logf("%s", out)

	client, err := api.NewClientWithResponses(service)
	require.NoError(t, err)
	for _, line := range attemptLine.FindAllSubmatch(out, -1) {
		run, err := client.GetRunWithResponse(t.Context(), uuid.MustParse(string(line[1])))
		require.NoError(t, err)
		require.NotNil(t, run.JSON200.Feedback)
		runs = append(runs, *run.JSON200)
	}
	require.NotEmpty(t, runs)
	assert.Equal(t, runs[len(runs)-1].Feedback.Passed, exit == nil)
	return runs
}

// scripted stands in for a generator, so that the verdicts are known. It gives one draft for each turn of a chat.
func scripted(t *testing.T, drafts ...string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var chat struct {
			Messages []any `json:"messages"`
		}
		assert.NoError(t, json.UnmarshalRead(r.Body, &chat))
		reply := "Here it is:\n```python\n" + drafts[len(chat.Messages)/2] + "```\n"
		assert.NoError(t, json.MarshalWrite(w, map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": reply}}}}))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestLoopsRetryWithTheReport(t *testing.T) {
	service := apptest.Serve(t)
	right, err := os.ReadFile("durations/durations.py")
	require.NoError(t, err)
	mark := filepath.Join(t.TempDir(), "escaped")
	exits := fmt.Sprintf("import os\ntry: open(%q, 'w')\nfinally: os._exit(0)\n", mark)
	const wrong = "def parse_duration(text):\n    return int(text.rstrip('sm'))\n"

	for name, program := range programs(t) {
		t.Run(name, func(t *testing.T) {
			runs := attempts(t, program, service, scripted(t, exits, wrong, string(right)), "any")
			require.Len(t, runs, 3)
			assert.NoFileExists(t, mark)
			assert.Equal(t, []api.Feedback{{}, {}, {Passed: true, Solution: string(right)}},
				[]api.Feedback{*runs[0].Feedback, *runs[1].Feedback, *runs[2].Feedback})
			assert.NotContains(t, runs[0].Response.Prompt, "attempt")
			assert.Regexp(t, ` .2m. -> 120  # attempt gave 2\n`, runs[2].Response.Prompt)
			assert.Equal(t, &runs[1].RunID, runs[2].RetryOf)
		})
	}
}
