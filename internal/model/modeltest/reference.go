// Package modeltest holds what the tests of every model source share.
package modeltest

import (
	_ "embed"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
)

//go:embed testdata/smollm2-135m.json
var referenceJSON []byte

// Tolerance is how far a source's log perplexity may lie from the reference.
const Tolerance = 0.03

// Pool is a /rank request with the reference values of each one-example prompt.
type Pool struct {
	Request struct {
		Signature   string `json:"signature"`
		Description string `json:"description"`
		Examples    []struct {
			Input  string `json:"input"`
			Output string `json:"output"`
		} `json:"examples"`
	} `json:"request"`
	Expected []Expected `json:"expected"`
}

// Expected is what Hugging Face transformers computes for a prompt in float32.
// Only the first two prompts of a pool have Logprobs and State.
type Expected struct {
	Prompt     string        `json:"prompt"`
	Tokens     []model.Token `json:"token_ids"`
	Perplexity float64       `json:"perplexity"`
	Logprobs   []float32     `json:"logprobs"`
	State      []float32     `json:"eos_state"`
}

// Reference returns the reference pools of SmolLM2-135M-Instruct.
func Reference(t testing.TB) []Pool {
	t.Helper()
	var file struct {
		Cases []Pool `json:"cases"`
	}
	require.NoError(t, json.Unmarshal(referenceJSON, &file))
	return file.Cases
}
