package dataset

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/go-json-experiment/json"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset/sandbox"
)

//go:embed python/*.py
var python embed.FS

// runPython does one job of python/__main__.py in the sandbox, unless the cache
// has the answer of the same Python to the same job.
func runPython[T any](ctx context.Context, s *Set, kind string, job any) (T, error) {
	var out T
	program, err := fs.Sub(python, "python")
	if err != nil {
		return out, err
	}
	key := []any{kind, job, s.copy.key}
	err = fs.WalkDir(program, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(program, path)
		key = append(key, source)
		return err
	})
	if err != nil {
		return out, err
	}
	return diskcache.Memo(s.cacheDir, key, func() (T, error) {
		request, err := json.Marshal(map[string]any{"kind": kind, "job": job})
		if err != nil {
			return out, err
		}
		// Each case has a far shorter limit of its own; this one is the last resort.
		limits := sandbox.Limits{Time: 10 * time.Minute, Memory: 2 << 30, Processes: 4, Output: 64 << 20}
		reply, err := sandbox.Run(ctx, program, s.copy.files, request, limits)
		if err == nil {
			err = json.Unmarshal(reply, &out)
		}
		return out, err
	})
}
