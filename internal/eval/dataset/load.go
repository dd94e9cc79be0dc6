// Package dataset loads problems, from a Python repository, JSON Lines, HumanEval+
// or MBPP+, and runs programs against them in the sandbox.
package dataset

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"exemplar/internal/diskcache"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
)

const maxFileBytes = 512 << 20

// Options selects problems and cases. The zero value takes all and caches nothing.
type Options struct {
	// CacheDir keeps downloads and the outputs of reference solutions.
	CacheDir string
	// Splits, unless empty, are the only ones to load.
	Splits []problem.Split
	// PuzzleSplits stand in for empty Splits, for problems that are not whole suites.
	PuzzleSplits []problem.Split
	// MaxProblems, unless zero, cuts to a sample drawn with Seed.
	MaxProblems int
	Seed        uint64
	// HoldOut sets the cases to judge by. A benchmark's always are.
	HoldOut bool
	// PythonPath holds the folders of the packages that a repository needs.
	PythonPath []string
	// Progress may be nil.
	Progress io.Writer

	// releases replaces the address of EvalPlus's releases in tests.
	releases string
}

// Set is the problems of one repository, file or benchmark, and the means to run programs on them.
type Set struct {
	// Name has no folder in it, since a report gets passed around.
	Name     string
	Problems []problem.Problem
	// Warnings say what was left out.
	Warnings []string

	cacheDir string
	// targets, by problem, and copy are set for a repository.
	targets map[string]target
	copy    repositoryCopy
}

// Load reads a Python repository or a file of JSON Lines, gzipped or not, or
// downloads "humaneval+" or "mbpp+". It runs a repository's tests and the
// references of EvalPlus rows in the sandbox, and nothing of any other row.
func Load(ctx context.Context, pathOrName string, opts Options) (*Set, error) {
	if info, err := os.Stat(pathOrName); err == nil && info.IsDir() {
		s, err := loadRepository(ctx, pathOrName, opts)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pathOrName, err)
		}
		return s, nil
	}
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(pathOrName), ".gz"), ".jsonl")
	s := &Set{Name: name, cacheDir: opts.CacheDir}
	data, err := fetch(ctx, pathOrName, opts)
	if err != nil {
		return nil, err
	}
	rows, err := readRows(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pathOrName, err)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return !opts.wants(r.Problem) })
	rows = problem.Sample(rows, opts.MaxProblems, fmt.Sprint(opts.Seed))

	s.Problems = make([]problem.Problem, len(rows))
	return s, progress.Each(ctx, opts.Progress, name+": reading", len(rows), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) (err error) {
		r := rows[i]
		switch {
		case r.evalPlus != nil:
			s.Problems[i], err = r.prepare(ctx, s)
		case opts.HoldOut:
			s.Problems[i], err = r.HoldOut()
		default:
			s.Problems[i] = r.Problem
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", pathOrName, r.line, err)
		}
		return nil
	})
}

func (o Options) wants(p problem.Problem) bool {
	splits := o.Splits
	if len(splits) == 0 && !p.WholeSuite {
		splits = o.PuzzleSplits
	}
	return len(splits) == 0 || slices.Contains(splits, problem.SplitOf(p.Group()))
}

func fetch(ctx context.Context, pathOrName string, opts Options) ([]byte, error) {
	release, named := map[string]string{
		"humaneval+": "humanevalplus_release/releases/download/v0.1.10/HumanEvalPlus.jsonl.gz",
		"mbpp+":      "mbppplus_release/releases/download/v0.2.0/MbppPlus.jsonl.gz",
	}[strings.ToLower(pathOrName)]
	if !named {
		return readFile(pathOrName)
	}
	if opts.CacheDir == "" {
		return nil, fmt.Errorf("there is no cache folder to download %s to", pathOrName)
	}
	path := filepath.Join(opts.CacheDir, release)
	download := diskcache.Download{
		URL: cmp.Or(opts.releases, "https://github.com/evalplus") + "/" + release, Path: path, Progress: opts.Progress,
		Verify: func(path string, _ http.Header) error {
			_, err := readFile(path)
			return err
		},
	}
	if err := download.Fetch(ctx); err != nil {
		return nil, fmt.Errorf("download %s: %w; fetch it another way and give its path", pathOrName, err)
	}
	return readFile(path)
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file, a folder nor the name of a benchmark (humaneval+, mbpp+)", path)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := readAll(f)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = gunzip(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func gunzip(r io.Reader) ([]byte, error) {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return readAll(unpacked)
}

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("is larger than %d MiB", maxFileBytes>>20)
	}
	return data, err
}
