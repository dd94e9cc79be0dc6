package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"exemplar/internal/eval/dataset/sandbox"
	"exemplar/internal/problem"
	"exemplar/internal/testcase"
)

// job is what python/judge.py and python/mutants.py take.
type job struct {
	ID        string
	Tolerance float64
	// Head is the prompt with no examples, and Reference is that with the solution.
	Head, Reference, Program string
	Cases                    []jobCase
	// Target is the zero value for a problem that is no function of a repository.
	Target target
	// FirstOnly stops at the first case that fails.
	FirstOnly            bool
	GivenLines, PoolSize int
	Seed                 uint64
}

// jobCase is a call with an Output, with Raises or with neither, or else a Text
// that must be true or run to its end.
type jobCase struct {
	Input, Output, Raises, Message, Text, Path string
	Setup, Classes                             []string
}

func (s *Set) newJob(p problem.Problem, cases []testcase.Case) (job, error) {
	head, _, err := p.Head()
	j := job{ID: p.ID, Tolerance: p.Tolerance, Target: s.targets[p.ID], Head: head, GivenLines: strings.Count(head, "\n")}
	if p.Solution != "" {
		j.Reference = head + p.Solution
	}
	for _, c := range cases {
		j.Cases = append(j.Cases, jobCase{
			Input: c.Input, Output: c.Output, Raises: c.Raises, Message: c.Message, Text: c.Text,
			Setup: c.Setup, Path: c.Origin.Path, Classes: c.Origin.Scope,
		})
	}
	return j, err
}

// judge maps each case that the program fails to what it gave.
func (s *Set) judge(ctx context.Context, p problem.Problem, cases []testcase.Case, program string, firstOnly bool) (map[int]string, error) {
	j, err := s.newJob(p, cases)
	if err != nil {
		return nil, err
	}
	j.Program, j.FirstOnly = cmp.Or(program, j.Reference), firstOnly
	failed, err := runPython[map[int]string](ctx, s, "judge", j)
	if errors.Is(err, sandbox.ErrTime) || errors.Is(err, sandbox.ErrOutput) {
		return map[int]string{0: "did not finish"}, nil
	}
	return failed, err
}

// Passes reports whether a Python program passes every judged case.
func (s *Set) Passes(ctx context.Context, p problem.Problem, program string) (bool, error) {
	failed, err := s.judge(ctx, p, p.Judged, program+"\n", true)
	return err == nil && len(failed) == 0, err
}

// Failures maps each case of the pool that a Python program fails to what it gave.
func (s *Set) Failures(ctx context.Context, p problem.Problem, program string) (map[int]string, error) {
	cases, err := p.Cases(p.Pool)
	if err != nil {
		return nil, err
	}
	return s.judge(ctx, p, cases, program+"\n", false)
}

// Verify confirms that the solution passes the pool and the judged cases.
func (s *Set) Verify(ctx context.Context, p problem.Problem) error {
	cases, err := p.Cases(slices.Concat(p.Pool, p.Human))
	if err != nil {
		return err
	}
	cases = append(cases, p.Judged...)
	failed, err := s.judge(ctx, p, cases, "", true)
	for i, gave := range failed {
		return fmt.Errorf("its solution does not pass %.200s, and gives: %s (it runs with Python's standard library alone)", cmp.Or(cases[i].Text, cases[i].Input), gave)
	}
	return err
}

// NearMiss is a one-edit mutant of the solution that fails some of the pool, and
// at most half of it.
type NearMiss struct {
	// Edit reads like "a < b -> a <= b".
	Edit    string
	Program string
	// Pool and Human map the cases that contradict it to what it gave.
	Pool, Human map[int]string
}

// NearMisses tries up to 64 mutants, drawn with seed, on the pool as it is cut.
func (s *Set) NearMisses(ctx context.Context, p problem.Problem, seed uint64) ([]NearMiss, error) {
	cases, err := p.Cases(slices.Concat(p.Pool, p.Human))
	if err != nil {
		return nil, err
	}
	j, err := s.newJob(p, cases)
	if err != nil {
		return nil, err
	}
	j.Seed, j.PoolSize = seed, len(p.Pool)
	return runPython[[]NearMiss](ctx, s, "near-misses", j)
}
