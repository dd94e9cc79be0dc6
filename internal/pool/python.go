package pool

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/lang"
)

//go:embed python/*.py
var reader embed.FS

// Source is a function as its module has it. Its cases are the module's doctests.
type Source struct {
	File
	Signature   string
	Description string
}

// ReadSource finds a function, or Class.method, in a Python module.
func ReadSource(ctx context.Context, path, function string) (Source, error) {
	data, err := Load(path)
	if err != nil {
		return Source{}, err
	}
	source, err := runPython(ctx, "source", data, Target{Function: lang.Function{Name: function}})
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", path, err)
	}
	return source, nil
}

// runPython parses data with the user's own Python, which knows their syntax.
func runPython(ctx context.Context, mode string, data []byte, target Target) (Source, error) {
	if target.Name == "" {
		return Source{}, errors.New("name the function to look for, with --function or --signature")
	}
	dir, err := os.MkdirTemp("", "exemplar-")
	if err != nil {
		return Source{}, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, reader); err != nil {
		return Source{}, err
	}

	// -I and -S keep the working folder and installed packages out of its imports.
	cmd := exec.CommandContext(ctx, "python3", "-I", "-S", filepath.Join(dir, "python"), mode, target.Name, target.Result)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = bytes.NewReader(data), &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return Source{}, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return Source{}, errors.New("reading it needs python3 on the PATH")
	case err != nil:
		trace := strings.TrimSpace(stderr.String())
		return Source{}, fmt.Errorf("python3: %w: %s", err, trace[strings.LastIndexByte(trace, '\n')+1:])
	}

	var reply struct {
		Cases []struct {
			Line                int
			Text, Input, Raises string
		}
		Skipped                       []Skip
		Signature, Description, Error string
	}
	// A docstring may hold half a surrogate pair.
	if err := json.Unmarshal(out, &reply, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return Source{}, fmt.Errorf("python3: %w", err)
	}
	if reply.Error != "" {
		return Source{}, errors.New(reply.Error)
	}
	source := Source{File: File{Skipped: reply.Skipped}, Signature: reply.Signature, Description: reply.Description}
	for _, c := range reply.Cases {
		source.Cases = append(source.Cases, Case{api.Case{Text: c.Text, Input: c.Input, Raises: c.Raises}, c.Line})
	}
	return source, nil
}
