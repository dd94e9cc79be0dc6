package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"exemplar/api"
	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/problem"
)

// longDescription is about 500 tokens.
const longDescription = 2200 // bytes

// pools makes requests of any size from a benchmark's test problems, or from real suites.
type pools []problem.Problem

func loadPools(ctx context.Context, data string) (pools, error) {
	cache, err := diskcache.ResultsDir()
	if err != nil {
		return nil, err
	}
	set, err := dataset.Load(ctx, data, dataset.Options{CacheDir: cache, PuzzleSplits: []problem.Split{problem.Test}})
	if err != nil {
		return nil, err
	}
	if len(set.Problems) == 0 {
		return nil, fmt.Errorf("%s has no test problems", data)
	}
	return set.Problems, nil
}

// request returns the i-th problem with size different cases. Where it has too
// few, or a long description is wanted, the next problems lend theirs.
func (ps pools) request(i, size int, long bool) (api.RankRequest, error) {
	first := ps[i%len(ps)]
	req := api.RankRequest{Description: first.Spec.Description, Signature: first.Spec.Signature}
	for next := i + 1; long && len(req.Description) < longDescription; next++ {
		req.Description += "\n" + ps[next%len(ps)].Spec.Description
	}

	name, _, _ := strings.Cut(first.Pool[0].Input, "(")
	seen := map[string]bool{}
	for k := range ps {
		for _, e := range ps[(i+k)%len(ps)].Cut(size, 0).Pool {
			if _, args, _ := strings.Cut(e.Input, "("); !seen[args] {
				seen[args] = true
				req.Examples = append(req.Examples, api.Example{Input: name + "(" + args, Output: e.Output})
			}
			if len(req.Examples) == size {
				return req, nil
			}
		}
	}
	return req, fmt.Errorf("the test problems have only %d different cases, not %d", len(req.Examples), size)
}

// own returns the i-th of n problems spread over the data. A real suite keeps to
// its own calls with results, of which it may have fewer than size.
func (ps pools) own(i, n, size int) (id string, req api.RankRequest, err error) {
	at := i
	if ps[0].WholeSuite {
		at = i * len(ps) / n
	}
	p := ps[at%len(ps)]
	if !p.WholeSuite {
		req, err = ps.request(at, size, false)
		return p.ID, req, err
	}
	req = api.RankRequest{Description: p.Spec.Description, Signature: p.Spec.Signature, Language: p.Spec.Language}
	for _, e := range p.Pool {
		if e.Output != "" && len(req.Examples) < size {
			req.Examples = append(req.Examples, api.Example{Input: e.Input, Output: e.Output})
		}
	}
	return p.ID, req, nil
}

// each returns a request for every problem.
func (ps pools) each(size int) (requests []api.RankRequest, err error) {
	requests = make([]api.RankRequest, len(ps))
	for i := 0; i < len(ps) && err == nil; i++ {
		requests[i], err = ps.request(i, size, false)
	}
	return requests, err
}

// cold returns the request with a description that no cache has seen.
func cold(req api.RankRequest) api.RankRequest {
	req.Description = strings.ToLower(rand.Text()[:6]) + ": " + req.Description
	return req
}
