package generator

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval/dataset"
)

func programs(t *testing.T, text string) *Files {
	path := filepath.Join(t.TempDir(), "programs.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return &Files{Programs: []string{path}}
}

func TestPromptsGoOutInBatchesAndProgramsComeBack(t *testing.T) {
	prompts := []Prompt{{"f", "f one"}, {"f", "f two"}, {"f", "f three"}, {"g", "g one"}, {"g", "g two"}}
	out := &Files{Prompts: filepath.Join(t.TempDir(), "prompts.jsonl")}
	_, err := out.Write(t.Context(), prompts, io.Discard)
	require.ErrorIs(t, err, ErrPromptsWritten)

	data, err := os.ReadFile(out.Prompts)
	require.NoError(t, err)
	written, batches := "\ufeff", map[int]string{}
	require.NoError(t, dataset.EachLine(data, func(_ int, text []byte) error {
		var line promptLine
		require.NoError(t, json.Unmarshal(text, &line, json.RejectUnknownMembers(true)))
		assert.NotContains(t, batches[line.Batch], line.Prompt[:1])
		batches[line.Batch] += line.Prompt[:1]
		if program, wrote := map[string]string{"f one": "1", "f two": " ", "g two": "2"}[line.Prompt]; wrote {
			written += fmt.Sprintf("{\"id\": %q, \"program\": %q, \"batch\": 1}\r\n", line.ID, program)
		}
		return nil
	}))
	assert.Len(t, batches, 3)

	in := programs(t, written)
	_, err = in.Open(t.Context())
	require.NoError(t, err)
	replies, err := in.Write(t.Context(), prompts, io.Discard)
	require.NoError(t, err)
	assert.Equal(t, []Reply{{Text: "1"}, {" ", Empty}, {Fault: Missing}, {Fault: Missing}, {Text: "2"}}, replies)
}

func TestBadProgramsNameTheLine(t *testing.T) {
	const good = `{"id": "a", "program": "1"}` + "\n"
	for text, want := range map[string]string{
		good + `{"id": "b", "code": "1"}`:    "line 2: must be one JSON object",
		good + good[:12]:                     "line 2: must be one JSON object",
		good + `{"id": "a", "program": "2"}`: "line 2: is a second program",
	} {
		_, err := programs(t, text).Open(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
