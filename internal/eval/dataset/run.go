package dataset

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset/sandbox"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
)

//go:embed python/*.py
var python embed.FS

// runPython does one job of python/__main__.py in the sandbox, unless cacheDir
// has the answer of the same Python to the same job.
func runPython[T any](ctx context.Context, cacheDir, kind string, job any) (T, error) {
	var out T
	program, err := fs.Sub(python, "python")
	if err != nil {
		return out, err
	}
	key := []any{kind, job}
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
	return diskcache.Memo(cacheDir, key, func() (T, error) {
		request, err := json.Marshal(map[string]any{"kind": kind, "job": job})
		if err != nil {
			return out, err
		}
		// Each case has a far shorter limit of its own; this one is the last resort.
		limits := sandbox.Limits{Time: 10 * time.Minute, Memory: 2 << 30, Processes: 4, Output: 64 << 20}
		reply, err := sandbox.Run(ctx, program, request, limits)
		if err == nil {
			err = json.Unmarshal(reply, &out)
		}
		return out, err
	})
}

// job is what python/judge.py and python/mutants.py take.
type job struct {
	ID, Reference, Program string
	Tolerance              float64
	Cases                  []prompt.Case
	GivenLines, PoolSize   int
	Seed                   uint64
}

// newJob returns a job on the pool and then the human examples.
func newJob(p problem.Problem) (job, error) {
	if !p.IsPython() {
		return job{}, fmt.Errorf("it is in %s, and only Python can be run; the measures target and single need no running", p.Spec.Language)
	}
	b, err := prompt.New(p.Spec)
	if err != nil {
		return job{}, err
	}
	cases, err := p.Cases(slices.Concat(p.Pool, p.Human))
	head := b.Render()
	return job{
		ID: p.ID, Reference: head + p.Solution, Tolerance: p.Tolerance,
		Cases: cases, GivenLines: strings.Count(head, "\n"), PoolSize: len(p.Pool),
	}, err
}

// Passes reports whether a whole program passes every judged case.
func Passes(ctx context.Context, cacheDir string, p problem.Problem, program string) (bool, error) {
	j, err := newJob(p)
	if err != nil {
		return false, err
	}
	j.Program, j.Cases, j.PoolSize = program, p.Judged, 0
	failed, err := runPython[int](ctx, cacheDir, "judge", j)
	if errors.Is(err, sandbox.ErrTime) || errors.Is(err, sandbox.ErrOutput) {
		return false, nil
	}
	return err == nil && failed < 0, err
}

// Verify confirms that the solution passes the pool and the judged cases.
func Verify(ctx context.Context, cacheDir string, p problem.Problem) error {
	j, err := newJob(p)
	if err != nil {
		return err
	}
	j.Program, j.Cases = j.Reference, append(j.Cases, p.Judged...)
	failed, err := runPython[int](ctx, cacheDir, "judge", j)
	if err != nil || failed < 0 {
		return err
	}
	c := j.Cases[failed]
	return fmt.Errorf("its solution does not pass %.200s (it runs with Python's standard library alone)", cmp.Or(c.Text, c.Input))
}

// NearMiss is a one-edit mutant of the solution that fails some of the pool, and
// at most half of it.
type NearMiss struct {
	// Edit reads like "a < b -> a <= b".
	Edit string
	// Pool and Human list the cases that contradict it, by index, ascending.
	Pool, Human []int
}

// NearMisses tries up to 64 mutants, drawn with seed, on the pool as it is cut.
func NearMisses(ctx context.Context, cacheDir string, p problem.Problem, seed uint64) ([]NearMiss, error) {
	j, err := newJob(p)
	if err != nil {
		return nil, err
	}
	j.Seed = seed
	type mutant struct {
		Edit  string
		Fails []int
	}
	mutants, err := runPython[[]mutant](ctx, cacheDir, "near-misses", j)
	misses := make([]NearMiss, len(mutants))
	for i, m := range mutants {
		end, _ := slices.BinarySearch(m.Fails, len(p.Pool))
		misses[i] = NearMiss{Edit: m.Edit, Pool: m.Fails[:end]}
		for _, index := range m.Fails[end:] {
			misses[i].Human = append(misses[i].Human, index-len(p.Pool))
		}
	}
	return misses, err
}
