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
	"exemplar/internal/testcase"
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
		"examples[1]":                          changed(2, func(p *problem.Problem) { p.Pool[1] = testcase.Example{} }),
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

func TestASmallTrainingDoesNotWaitForALargeOne(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	large, err := r.Train(t.Context(), "b", Training{Problems: problems(MaxProblems)})
	require.NoError(t, err)
	const size = 6
	small := r.begin(size)
	r.start()
	eventually(t, func() bool {
		return r.count(fmt.Sprintf("networks WHERE id = %d AND labelled = %d", small.id, size)) == 1
	})
	ahead := r.count(fmt.Sprintf(`river_job WHERE args->>'network' = '%d' AND id < (
		SELECT max(id) FROM river_job WHERE kind = 'label' AND args->>'network' = '%d')`, large.id, small.id))
	assert.LessOrEqual(t, ahead, 2*size)
}

// runOf has a case for each number. The attempt before it failed those that are negative.
func runOf(description, solution string, numbers ...int) Run {
	run := Run{Solution: solution}
	run.Request.Spec = prompt.Spec{Description: description, Signature: "def f(x):", Template: "chat"}
	for i, n := range numbers {
		var e testcase.Example
		e.Text = fmt.Sprintf("f(%d) > 0", max(n, -n))
		run.Request.Examples = append(run.Request.Examples, e)
		run.Shown = append(run.Shown, e.Text)
		if n < 0 {
			run.Failed = append(run.Failed, i)
		}
	}
	return run
}

func TestTheRunsOfAFunctionMakeOneProblem(t *testing.T) {
	t.Parallel()
	var set RunSet
	set.Add(runOf("Solved.", "", 1, -2, 3))
	set.Add(runOf("Solved.", "import math\n\ndef f(x):\n  return math.ceil(x)", -4, -3, 2, 1))
	set.Add(runOf("Solved.", "return 'older'", 1, 2, 5))
	set.Add(runOf("Only failed.", "", 1, -2))
	set.Add(runOf("One case.", "return 1", 1))
	set.Add(runOf("Too long.", strings.Repeat("x", MaxProblemText), 1, 2))

	problems := set.Problems()
	require.Len(t, problems, 2)
	solved := problems[0]
	assert.Equal(t, "    return math.ceil(x)\n", solved.Solution)
	assert.Contains(t, solved.Spec.Signature, "import math")
	assert.Empty(t, solved.Spec.Template)
	assert.Equal(t, []float64{0, 0.5, 0.5, 0.5}, solved.Failures())
	assert.Equal(t, []float64{0, 1}, problems[1].Failures())

	data, err := encodeProblem(solved)
	require.NoError(t, err)
	decoded, err := decodeProblem(data)
	require.NoError(t, err)
	assert.Equal(t, solved, decoded)
}

func TestRunsAlwaysMakeATrainingWithinTheLimits(t *testing.T) {
	t.Parallel()
	numbers := make([]int, 100)
	for i := range numbers {
		numbers[i] = i - 10*(i%2)*i
	}
	var set RunSet
	for i := range maxRunFunctions + 1 {
		run := runOf(fmt.Sprint("Add ", i), "return x", numbers...)
		run.Request.Examples[0].Text += strings.Repeat("0", maxRunCase)
		set.Add(run)
	}
	training := Training{Problems: set.Problems()}
	assert.Len(t, training.Problems, maxRunFunctions)
	assert.Len(t, training.Problems[0].Pool, runPoolSize)
	assert.Less(t, training.Problems[0].Pool[0].Size(), maxRunCase)
	assert.NoError(t, training.check())
}

func TestAFitDoesNotWaitForAnotherTenants(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	// The largest fit that there can be is under way, and this one's job never ends.
	require.True(t, r.fitting.TryAcquire(largestFit))
	stuck, err := r.Train(t.Context(), "b", Training{Problems: problems(2), Label: train.Centred})
	require.NoError(t, err)
	r.exec(`CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END';
		CREATE TRIGGER stall BEFORE UPDATE ON networks FOR EACH ROW WHEN (NEW.tenant = 'b' AND NEW.status = 'ready') EXECUTE FUNCTION stall()`)
	r.start()
	eventually(t, func() bool {
		return r.count("pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'") == 1
	})

	r.begin(2)
	eventually(t, func() bool { return r.count("networks WHERE tenant = 'a' AND status = 'ready'") == 1 })
	assert.Equal(t, 1, r.count(fmt.Sprintf("river_job WHERE kind = 'fit' AND state = 'running' AND attempt = 1 AND errors IS NULL AND NOT metadata ? 'snoozes' AND args->>'network' = '%d'", stuck.id)))
}

func TestAFitWaitsForMemoryWithoutFailing(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	require.True(t, r.fitting.TryAcquire(fitMemory))
	n := r.begin(2)
	r.start()
	eventually(t, func() bool { return r.count("river_job WHERE kind = 'fit' AND metadata ? 'snoozes'") == 1 })
	r.fitting.Release(fitMemory)
	r.await(n, Ready)
}
