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
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/app/apptest"
)

// runBoth runs each program, and returns the feedback that the service then has.
func runBoth(t *testing.T, service, generator, model string) (all []api.Feedback) {
	client, err := api.NewClientWithResponses(service)
	require.NoError(t, err)
	for _, program := range [][]string{{"python3", "-B", "examples/python/generate.py"}, {"go", "run", "./examples/go"}} {
		cmd := exec.CommandContext(t.Context(), program[0], append(program[1:], "--exemplar", service, "--generator", generator, "--model", model)...)
		cmd.Dir = ".."
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		t.Logf("%s", out)
		said := regexp.MustCompile(`# run (\S+), passed: (\w+)\n$`).FindStringSubmatch(string(out))
		require.NotNil(t, said)

		run, err := client.GetRunWithResponse(t.Context(), uuid.MustParse(said[1]))
		require.NoError(t, err)
		require.NotNil(t, run.JSON200.Feedback)
		assert.Equal(t, said[2], fmt.Sprint(run.JSON200.Feedback.Passed))
		assert.True(t, strings.HasPrefix(string(out), run.JSON200.Response.Prompt))
		all = append(all, *run.JSON200.Feedback)
	}
	return all
}

// scripted stands in for a generator, so that the verdict is known.
func scripted(t *testing.T, body string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, json.MarshalWrite(w, map[string]any{"choices": []any{map[string]string{"text": "\n" + body + "\nprint(more"}}}))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFeedbackFollowsTheCode(t *testing.T) {
	service := apptest.Serve(t)
	module, err := os.ReadFile("durations/durations.py")
	require.NoError(t, err)
	right := fmt.Sprintf("    module = {}\n    exec(%q, module)\n    return module['parse_duration'](text)", module)
	for _, got := range runBoth(t, service, scripted(t, right), "any") {
		assert.Equal(t, api.Feedback{Passed: true, Solution: right}, got)
	}

	mark := filepath.Join(t.TempDir(), "escaped")
	wrong := fmt.Sprintf("    try: open(%q, 'w')\n    finally: raise SystemExit(0)", mark)
	for _, got := range runBoth(t, service, scripted(t, wrong), "any") {
		assert.Equal(t, api.Feedback{Passed: false}, got)
	}
	assert.NoFileExists(t, mark)
}
