package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/mlp"
	"exemplar/internal/train"
)

func trainingOn(t *testing.T, problems int) trainCmd {
	t.Helper()
	var lines strings.Builder
	for i := range problems {
		fmt.Fprintf(&lines, `{"description": "Add %d.", "signature": "def f(x):", "examples": ["f(0) == %[1]d", "f(1) > 0", "f(1)>0"], "solution": "return x + %[1]d"}`+"\n", i)
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "problems.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(lines.String()), 0o600))
	return trainCmd{Problems: []string{path}, Out: filepath.Join(dir, "network.mlp"), dataOptions: dataOptions{CacheDir: dir}, Label: train.Centred}
}

func TestTrainWritesANetworkAndKeepsItsLabels(t *testing.T) {
	c := trainingOn(t, 5)
	var out bytes.Buffer
	require.NoError(t, c.run(t.Context(), &out, io.Discard))
	assert.Contains(t, out.String(), "Labelled 10 cases of 5 problems, and skipped 5")
	assert.Contains(t, out.String(), "no telling whether the network helps")

	file, err := os.ReadFile(c.Out)
	require.NoError(t, err)
	network, err := mlp.Read(bytes.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, 576, network.Width())
	labels, err := filepath.Glob(filepath.Join(c.CacheDir, "*.json"))
	require.NoError(t, err)
	assert.Len(t, labels, 10, "the logprobs and the states of each problem")
}

func TestTrainFindsMistakesBeforeItLabels(t *testing.T) {
	for want, spoil := range map[string]func(*trainCmd){
		"--force":           func(c *trainCmd) { c.Out = c.Problems[0] },
		"is a folder":       func(c *trainCmd) { c.Out = c.CacheDir },
		"--out: ":           func(c *trainCmd) { c.Out = filepath.Join(c.CacheDir, "missing", "n.mlp") },
		"is in both":        func(c *trainCmd) { c.Problems = append(c.Problems, c.Problems[0]) },
		"add more problems": func(c *trainCmd) { c.MaxProblems = 1 },
	} {
		c := trainingOn(t, 5)
		spoil(&c)
		assert.ErrorContains(t, c.run(t.Context(), io.Discard, io.Discard), want)
	}
}
