package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval"
)

func TestEvalWritesAReportAndKeepsAnOldOne(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new")
	args := []string{
		"eval", "../../internal/eval/testdata/problems.jsonl", "--out", out, "--cache-dir", t.TempDir(),
		"--split", "all", "--measures", "near-miss", "--rankers", "coverage", "--budgets", "32",
	}
	require.Zero(t, run(args))
	assert.FileExists(t, filepath.Join(out, "report.html"))
	data, err := os.ReadFile(filepath.Join(out, "report.json"))
	require.NoError(t, err)
	var found eval.Report
	require.NoError(t, json.Unmarshal(data, &found))
	assert.Len(t, found.Sets[0].Problems, 4)
	assert.Equal(t, []eval.Limit{{Tokens: 32}}, found.Options.Limits)
	assert.Equal(t, []string{"coverage", "random"}, found.Options.Rankers)

	assert.Equal(t, exitFailure, run(args))
	assert.Zero(t, run(append(args, "--force")))
}
