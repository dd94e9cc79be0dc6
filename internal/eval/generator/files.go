package generator

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"exemplar/internal/eval/dataset"
)

// ErrPromptsWritten ends a run that was asked for its prompts alone.
var ErrPromptsWritten = errors.New("the prompts were written")

// Files is a generator outside the process. One run writes its prompts, and a
// second run with the same flags reads the programs.
type Files struct {
	// Prompts is the file to write, and Programs the files to read. One is empty.
	Prompts  string
	Programs []string

	replies map[string]string
}

// promptLine says nothing of the arm, so that the writer cannot favour one.
type promptLine struct {
	ID string `json:"id"`
	// Batch holds at most one prompt for each function. A writer who sees one
	// batch alone cannot use the cases of another arm.
	Batch  int    `json:"batch"`
	Prompt string `json:"prompt"`
}

func idOf(p Prompt) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.Text))) }

// IsChat implements Generator.
func (*Files) IsChat() bool { return true }

// Open implements Generator. It reads the programs.
func (f *Files) Open(context.Context) (string, error) {
	f.replies = map[string]string{}
	var names []string
	for _, path := range f.Programs {
		data, err := os.ReadFile(path)
		if err != nil {
			return "", fmt.Errorf("--programs: %w", err)
		}
		if err := dataset.EachLine(data, f.readProgram); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		names = append(names, filepath.Base(path))
	}
	return "the programs in " + strings.Join(names, ", "), nil
}

func (f *Files) readProgram(_ int, line []byte) error {
	var in struct {
		ID      string  `json:"id"`
		Program *string `json:"program"`
	}
	if json.Unmarshal(line, &in) != nil || in.ID == "" || in.Program == nil {
		return errors.New(`must be one JSON object, {"id": "…", "program": "…"}`)
	}
	if earlier, taken := f.replies[in.ID]; taken && earlier != *in.Program {
		return fmt.Errorf("is a second program for the id %.40q; keep one", in.ID)
	}
	f.replies[in.ID] = *in.Program
	return nil
}

// Write implements Generator. After writing Prompts it returns ErrPromptsWritten.
func (f *Files) Write(_ context.Context, prompts []Prompt, notes io.Writer) ([]Reply, error) {
	if f.Prompts != "" {
		return nil, cmp.Or(f.writePrompts(prompts, notes), ErrPromptsWritten)
	}
	replies := make([]Reply, len(prompts))
	for i, p := range prompts {
		text, found := f.replies[idOf(p)]
		switch {
		case !found:
			replies[i].Fault = Missing
		case strings.TrimSpace(text) == "":
			replies[i].Fault = Empty
		}
		replies[i].Text = text
	}
	return replies, nil
}

func (f *Files) writePrompts(prompts []Prompt, notes io.Writer) error {
	// The order of ids is a shuffle, so that neither place nor batch tells the arm.
	prompts = slices.SortedFunc(slices.Values(prompts), func(a, b Prompt) int { return strings.Compare(idOf(a), idOf(b)) })
	lines := make([]promptLine, len(prompts))
	seen := map[string]int{}
	for i, p := range prompts {
		seen[p.Problem]++
		lines[i] = promptLine{ID: idOf(p), Batch: seen[p.Problem], Prompt: p.Text}
	}
	slices.SortStableFunc(lines, func(a, b promptLine) int { return a.Batch - b.Batch })

	var file bytes.Buffer
	for _, line := range lines {
		if err := json.MarshalWrite(&file, line); err != nil {
			return err
		}
		file.WriteByte('\n')
	}
	if err := os.WriteFile(f.Prompts, file.Bytes(), 0o600); err != nil {
		return fmt.Errorf("--prompts: %w", err)
	}
	fmt.Fprintf(notes, "Wrote %d prompts about %d functions to %s.\n", len(lines), len(seen), f.Prompts)
	return nil
}
