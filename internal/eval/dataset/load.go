// Package dataset loads problems, from HumanEval+, MBPP+ or JSON Lines, and runs
// programs against them in the sandbox.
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

	"golang.org/x/sync/errgroup"

	"exemplar/internal/diskcache"
	"exemplar/internal/problem"
)

const maxFileBytes = 512 << 20

// Options selects problems and cases. The zero value takes all and caches nothing.
type Options struct {
	// CacheDir keeps downloads and the outputs of reference solutions.
	CacheDir string
	// Splits, unless empty, are the only ones to load.
	Splits []problem.Split
	// MaxProblems and PoolSize, unless zero, cut to a sample drawn with Seed.
	MaxProblems, PoolSize int
	Seed                  uint64
	// HoldOut sets some examples of the user's own problems aside to judge by.
	// A benchmark's always are.
	HoldOut bool
	// Progress, unless nil, is called for each problem loaded, from several goroutines.
	Progress func(total int)

	// releases replaces the address of EvalPlus's releases in tests.
	releases string
}

// Load reads a file of JSON Lines, gzipped or not, or downloads "humaneval+" or
// "mbpp+". It runs the references of EvalPlus rows, and none of the user's own code.
func Load(ctx context.Context, pathOrName string, opts Options) ([]problem.Problem, error) {
	data, err := fetch(ctx, pathOrName, opts)
	if err != nil {
		return nil, err
	}
	rows, err := readRows(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pathOrName, err)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		return len(opts.Splits) > 0 && !slices.Contains(opts.Splits, problem.SplitOf(r.Group()))
	})
	rows = problem.Sample(rows, opts.MaxProblems, fmt.Sprint(opts.Seed))

	problems := make([]problem.Problem, len(rows))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range rows {
		group.Go(func() (err error) {
			p := r.Problem
			if r.evalPlus != nil {
				p, err = r.prepare(ctx, opts.CacheDir)
			} else if opts.HoldOut {
				p, err = p.HoldOut()
			}
			if err != nil {
				return fmt.Errorf("%s: line %d: %w", pathOrName, r.line, err)
			}
			problems[i] = p.Cut(opts.PoolSize, opts.Seed)
			if opts.Progress != nil {
				opts.Progress(len(rows))
			}
			return nil
		})
	}
	return problems, group.Wait()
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
	if data, err := readFile(path); err == nil {
		return data, nil
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, cmp.Or(opts.releases, "https://github.com/evalplus")+"/"+release, nil)
	if err == nil {
		err = diskcache.File(req, path, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("download %s: %w; fetch it another way and give its path", pathOrName, err)
	}
	return readFile(path)
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is neither a file nor the name of a benchmark (humaneval+, mbpp+)", path)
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
