package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"exemplar/internal/eval/dataset/sandbox"
	"exemplar/internal/lang"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
	"exemplar/internal/prompt"
	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
	"exemplar/internal/testcase"
)

const (
	// minCases is the smallest suite that leaves a ranker something to choose.
	minCases = 4
	// parsedBytes keeps a repository's parsed files, which each function reads again.
	parsedBytes = 256 << 20
)

// target is a function of a repository, by its file and "name" or "Type.method".
type target struct{ Path, Name string }

// IsRepository reports whether the problems are the functions of a repository.
func (s *Set) IsRepository() bool { return s.targets != nil }

// loadRepository makes a problem of each documented Python function that has
// enough cases. It runs them in the sandbox, and keeps those that pass.
func loadRepository(ctx context.Context, dir string, opts Options) (*Set, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	disk, err := project.Confine(root)
	if err != nil {
		return nil, err
	}
	defer disk.Close()
	listing, err := disk.Folder(ctx, ".", nil)
	if err != nil {
		return nil, err
	}
	s := &Set{Name: filepath.Base(root), cacheDir: opts.CacheDir, targets: map[string]target{}}
	found, err := s.findFunctions(ctx, listing, opts)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("has no Python function with a docstring and %d cases in its tests", minCases)
	}
	found = slices.DeleteFunc(found, func(p problem.Problem) bool { return !opts.wants(p) })
	found = problem.Sample(found, opts.MaxProblems, fmt.Sprint(opts.Seed))
	if s.copy, err = copyRepository(root, listing, opts.PythonPath); err != nil {
		return nil, err
	}
	return s, s.keepWhatRuns(ctx, found, opts)
}

// findFunctions reads the functions and their tests, and runs nothing.
func (s *Set) findFunctions(ctx context.Context, listing project.Listing, opts Options) ([]problem.Problem, error) {
	var files []suite.File
	for _, f := range listing.Files {
		if suite.Wanted(path.Base(f.Path)) {
			files = append(files, suite.File{Path: f.Path, Read: sync.OnceValues(f.Read)})
		}
	}
	reader := suite.NewReader(parsedBytes)
	functions, err := reader.Functions(ctx, "", files)
	if err != nil {
		return nil, err
	}
	functions = slices.DeleteFunc(functions, func(f suite.Function) bool { return f.Language != lang.Python || !f.Defined || !f.Tested })

	problems := make([]problem.Problem, len(functions))
	err = progress.Each(ctx, opts.Progress, s.Name+": finding tests", len(functions), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		f := functions[i]
		read, err := reader.Read(ctx, "", files, suite.Query{Source: f.Path, Function: f.Name})
		if err != nil {
			// One function that cannot be read does not spoil a repository.
			return ctx.Err()
		}
		problems[i] = problem.Problem{
			ID: f.Path + ":" + f.Name, WholeSuite: true, Pool: read.Examples,
			Spec: prompt.Spec{Description: read.Description, Signature: read.Signature, Function: read.Function},
		}
		return nil
	})
	var found []problem.Problem
	for i, p := range problems {
		_, repeated := s.targets[p.ID]
		if !repeated && p.Spec.Description != "" && len(p.Pool) >= minCases {
			found = append(found, p)
			s.targets[p.ID] = target{Path: functions[i].Path, Name: functions[i].Name}
		}
	}
	return found, err
}

// keepWhatRuns fills in Problems, and warns of what had to be left out.
func (s *Set) keepWhatRuns(ctx context.Context, found []problem.Problem, opts Options) error {
	sources, err := runPython[map[string]string](ctx, s, "sources", s.targets)
	if err != nil {
		return err
	}
	kept, reasons := make([]problem.Problem, len(found)), make([]string, len(found))
	err = progress.Each(ctx, opts.Progress, s.Name+": running tests", len(found), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) (err error) {
		kept[i], reasons[i], err = s.runnable(ctx, found[i].SolvedBy(sources[found[i].ID]))
		return err
	})
	if err != nil {
		return err
	}

	var cases, keptCases, lost int
	var example string
	for i, p := range kept {
		cases += len(found[i].Pool)
		if len(p.Pool) >= minCases {
			s.Problems, keptCases = append(s.Problems, p), keptCases+len(p.Pool)
		}
		if dropped := len(found[i].Pool) - len(p.Pool); dropped > lost {
			lost, example = dropped, found[i].ID+": "+reasons[i]
		}
	}
	if keptCases == cases {
		return nil
	}
	warning := fmt.Sprintf("%d of %d functions and %d of their %d cases run in the sandbox, and the rest are left out. Most are lost by %s. "+
		"If a package is missing, give --python-path", len(s.Problems), len(found), keptCases, cases, example)
	if len(s.Problems) == 0 {
		return errors.New(warning)
	}
	s.Warnings = append(s.Warnings, s.Name+": "+warning+".")
	return nil
}

// runnable cuts the pool to the cases that pass with the real function and fail
// without it, and says why the first of the others was left out.
func (s *Set) runnable(ctx context.Context, p problem.Problem) (_ problem.Problem, reason string, err error) {
	head, _, err := p.Head()
	if err != nil || p.Solution == "" {
		return problem.Problem{}, "its definition cannot be read", nil //nolint:nilerr // one function does not spoil a repository
	}
	failed, err := s.Failures(ctx, p, head+p.Solution)
	if errors.Is(err, sandbox.ErrFailed) {
		return problem.Problem{}, strings.TrimPrefix(err.Error(), sandbox.ErrFailed.Error()+": "), nil
	}
	if err != nil {
		return p, "", err
	}
	broken, err := s.Failures(ctx, p, head+problem.Continuation(p.Spec, "raise SystemExit"))
	if err != nil {
		return p, "", err
	}
	reason = "a case that does not depend on it"
	if places := slices.Sorted(maps.Keys(failed)); len(places) > 0 {
		origin := p.Pool[places[0]].Origin
		reason = fmt.Sprintf("the case at %s:%d gave %.80q", origin.Path, origin.Line, failed[places[0]])
	}
	var pool []testcase.Example
	for i, e := range p.Pool {
		_, fails := failed[i]
		_, depends := broken[i]
		if depends && !fails {
			pool = append(pool, e)
		}
	}
	p.Pool = pool
	p, err = p.HoldOut()
	return p, reason, err
}
