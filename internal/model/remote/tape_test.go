package remote_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model/modeltest"
	"exemplar/internal/model/remote"
)

// exchange is one line of a tape: a real server's reply, less what is not read.
type exchange struct {
	// Request is the route and a digest of the body.
	Request string          `json:"request"`
	Status  int             `json:"status"`
	JSON    json.RawMessage `json:"json,omitempty"`
}

func requestKey(r *http.Request) string {
	return fmt.Sprintf("%s %.6x", r.URL.Path, sha256.Sum256(readBody(r)))
}

func tapePath(name string) string { return filepath.Join("testdata", name+".jsonl") }

// replay answers as the recorded server did.
func replay(t *testing.T, name string) http.Handler {
	t.Helper()
	data, err := os.ReadFile(tapePath(name))
	require.NoError(t, err)
	tape := map[string]exchange{}
	for line := range strings.Lines(string(data)) {
		var e exchange
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		tape[e.Request] = e
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e, ok := tape[requestKey(r)]
		if !ok {
			if r.Context().Err() == nil {
				t.Errorf("%s %.300s is not on the tape; record it again with live.sh", r.URL.Path, readBody(r))
			}
			e.Status = http.StatusBadRequest
		}
		w.WriteHeader(e.Status)
		_, _ = w.Write(e.JSON)
	})
}

func TestRecordedServersKeepTheContract(t *testing.T) {
	smol, tiny := modeltest.Prompts(t), readExpected(t, "testdata/tiny-llama.json")
	for name, tg := range map[string]target{
		"vllm-smollm2":     {want: smol, split: true},
		"llamacpp-smollm2": {want: smol},
		"vllm-tiny":        {want: tiny, tiny: true},
		"llamacpp-tiny":    {want: tiny, tiny: true},
	} {
		t.Run(name, func(t *testing.T) {
			tg.server = replay(t, name)
			suite(t, tg)
		})
	}
}

func TestLocalTokenizerIsUsedOnlyWhereItAgrees(t *testing.T) {
	for name, agrees := range map[string]bool{"vllm-smollm2": true, "llamacpp-smollm2": true, "vllm-tiny": false} {
		t.Run(name, func(t *testing.T) {
			var down atomic.Bool
			tape := replay(t, name)
			src := open(t, remote.Options{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if down.Load() && r.URL.Path == "/tokenize" {
					http.NotFound(w, r)
					return
				}
				tape.ServeHTTP(w, r)
			}))})
			_, err := src.Check(t.Context())
			require.NoError(t, err)
			down.Store(true)

			want := modeltest.Reference(t)[1].Expected[0]
			got, err := src.Tokenize(t.Context(), []string{want.Prompt})
			if !agrees {
				require.Error(t, err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, want.Tokens, got[0])
		})
	}
}
