package registry

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/store/storetest"
	"exemplar/internal/train"
)

func TestTrainingIsSharedByReplicas(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	one, two := newReplica(t, url), newReplica(t, url)
	releaseOne, _ := one.model.hang()
	releaseTwo, _ := two.model.hang()
	one.start()
	two.start()
	n := one.begin(4)
	assert.Equal(t, []any{Labelling, 4, 0}, []any{n.Status, n.Problems, n.Labelled})

	_, err := two.Train(ctx, "a", Training{Problems: problems(2)})
	requireRefusal[*ConflictError](t, err, "still in training")
	_, err = two.Activate(ctx, "a", n.Version)
	requireRefusal[*ConflictError](t, err, "not ready")
	_, err = two.Export(ctx, "a", n.Version)
	requireRefusal[*ConflictError](t, err, "not ready")

	eventually(t, func() bool { return one.model.calls.Load() == 2 && two.model.calls.Load() == 2 })
	releaseOne()
	eventually(t, func() bool { return one.count("networks WHERE labelled = 2") == 1 })
	assert.Equal(t, 2, one.count("network_problems WHERE problem IS NULL"), "code goes once it is labelled")
	releaseTwo()
	n = one.await(n, Ready)
	assert.Equal(t, 4, n.Labelled)
	assert.Equal(t, train.Centred, n.Report.Label)
	assert.Equal(t, 4, n.Report.Problems+n.Report.Validation[train.Centred].N)

	assert.True(t, bytes.Equal(shippedFile, one.serving("a")), "a new network waits to be activated")
	_, err = one.Activate(ctx, "a", n.Version)
	require.NoError(t, err)
	assert.False(t, bytes.Equal(shippedFile, one.serving("a")))
	_, err = one.Cancel(ctx, "a", n.Version)
	requireRefusal[*ConflictError](t, err, "its status is ready")
}

func TestCancellingOrDeletingStopsWorkOnAnotherReplica(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	front, back := newReplica(t, url), newReplica(t, url)
	_, abandoned := back.model.hang()
	back.start()

	n := front.begin(6)
	eventually(t, func() bool { return back.model.calls.Load() == 2 })
	for range 2 {
		_, err := front.Cancel(ctx, "a", n.Version)
		require.NoError(t, err)
	}
	front.await(n, Cancelled)
	eventually(t, func() bool { return abandoned.Load() == 2 })

	n = front.begin(6)
	eventually(t, func() bool { return back.model.calls.Load() == 4 })
	require.NoError(t, front.Delete(ctx, "a", n.Version))
	eventually(t, func() bool { return abandoned.Load() == 4 && front.count("river_job WHERE finalized_at IS NULL") == 0 })
	assert.Zero(t, front.count("network_problems"))
}

func TestTrainingsThatCannotWorkAreRefusedUpFront(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	changed := func(n int, change func(*problem.Problem)) Training {
		all := problems(n)
		for i := range all {
			change(&all[i])
		}
		return Training{Problems: all}
	}
	for want, training := range map[string]Training{
		"label: unknown":                       {Problems: problems(2), Label: "log"},
		"there are 2001":                       {Problems: problems(MaxProblems + 1)},
		"problems[0].examples: there are 1000": changed(2, func(p *problem.Problem) { p.Pool = slices.Repeat(p.Pool, 500) }),
		"20500 examples in all":                changed(41, func(p *problem.Problem) { p.Pool = slices.Repeat(p.Pool, 250) }),
		"bytes besides":                        changed(2, func(p *problem.Problem) { p.Solution = strings.Repeat("x", MaxProblemText) }),
		"solution: is empty":                   changed(2, func(p *problem.Problem) { p.Solution = "\n" }),
		"examples[1]":                          changed(2, func(p *problem.Problem) { p.Pool[1] = rank.Example{} }),
	} {
		_, err := r.Train(t.Context(), "a", training)
		requireRefusal[*rank.InvalidError](t, err, want)
	}
	_, err := r.Train(t.Context(), "a", Training{Problems: problems(1)})
	requireRefusal[*rank.ImpossibleError](t, err, "add more problems")
	r.model.embedding.Store("")
	_, err = r.Train(t.Context(), "a", Training{Problems: problems(2)})
	requireRefusal[*rank.ImpossibleError](t, err, "--embedding-url")
	assert.Zero(t, r.count("networks"))
}

func TestSolvedRunsAlwaysMakeATrainingWithinTheLimits(t *testing.T) {
	t.Parallel()
	run := rank.Request{Spec: prompt.Spec{Description: "Add one.", Signature: "def f(x):", Template: "chat"}}
	for i := range 40 {
		run.Examples = append(run.Examples, rank.Example{Example: prompt.Example{Text: fmt.Sprintf("f(%d) > %s", i, strings.Repeat("0", 1+i*60))}})
	}
	var training Training
	training.AddSolved(run, strings.Repeat("x", MaxProblemText))
	training.AddSolved(rank.Request{Spec: run.Spec, Examples: run.Examples[35:]}, "return 0")
	training.AddSolved(run, "def f(x):\n  return x + 1")
	training.AddSolved(run, "return 1 + x")
	require.Len(t, training.Problems, 1)
	assert.Equal(t, "    return x + 1\n", training.Problems[0].Solution)
	assert.Empty(t, training.Problems[0].Spec.Template)
	assert.Len(t, training.Problems[0].Pool, runPoolSize)

	run.Examples = run.Examples[:2]
	for i := range MaxRuns {
		run.Description = fmt.Sprint("Add ", i)
		training.AddSolved(run, "return x")
	}
	assert.Len(t, training.Problems, MaxRuns)
	assert.NoError(t, training.check())
}
