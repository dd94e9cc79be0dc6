package train

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/problem"
)

// synthetic makes problems whose target follows one feature of the state, from
// a level of the problem's own. The source perplexity rises with it, so `free`
// ranks them exactly backwards.
func synthetic(problems, cases, width int) []Labelled {
	rng := rand.New(rand.NewPCG(1, 0))
	all := make([]Labelled, problems)
	for i := range all {
		all[i] = Labelled{ID: fmt.Sprint("p", i), Embedding: "m"}
		level := rng.NormFloat64()
		for index := range cases {
			state := make([]float32, width)
			for j := range state {
				state[j] = float32(50*level + rng.NormFloat64())
			}
			target := 5 + level + (float64(state[0])-50*level)/20
			all[i].Cases = append(all[i].Cases, Case{Index: index, State: state, Source: target, Target: target})
		}
	}
	return all
}

func TestFitFindsASignalAndNeverSeesTestProblems(t *testing.T) {
	t.Parallel()
	labelled := synthetic(10, 6, 2)
	network, report, err := Fit(t.Context(), labelled, Options{})
	require.NoError(t, err)
	assert.Equal(t, "m", network.Embedding())
	assert.Equal(t, Centred, report.Label)
	assert.Greater(t, report.Validation[Centred].Mean, report.Validation[Raw].Mean)
	assert.Greater(t, report.MLP.Mean, 0.7)
	assert.InDelta(t, -1, report.Free.Mean, 1e-9)
	assert.InDelta(t, report.MLP.Mean+1, report.Difference.Mean, 1e-9)
	assert.Equal(t, 10, report.Problems+report.Validation[Raw].N+report.MLP.N)

	for _, l := range labelled {
		if problem.SplitOf(l.ID) == problem.Test {
			for i := range l.Cases {
				l.Cases[i].Target *= -1
			}
		}
	}
	slices.Reverse(labelled)
	same, flipped, err := Fit(t.Context(), labelled, Options{Label: Centred})
	require.NoError(t, err)
	assert.True(t, slices.Equal(network.Bytes(), same.Bytes()), "test labels or the order of problems changed the network")
	assert.InDelta(t, -report.MLP.Mean, flipped.MLP.Mean, 1e-9)
}

// drafted gives the problems drafts that fail where a second feature is high,
// and packages of two problems each.
func drafted(labelled []Labelled) []Labelled {
	for i, l := range labelled {
		labelled[i].Package = fmt.Sprint("package", i/2)
		highest := slices.MaxFunc(l.Cases, func(a, b Case) int { return cmp.Compare(a.State[1], b.State[1]) })
		l.Cases[highest.Index].Failed = 1
	}
	return labelled
}

func TestBestIsJudgedByFailuresWhereThereAreEnough(t *testing.T) {
	t.Parallel()
	_, report, err := Fit(t.Context(), drafted(synthetic(24, 3, 2)), Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{Failed, Failures}, []string{report.Label, report.Against})
	assert.Len(t, report.Test, 3)
	assert.Greater(t, report.Test[Failed].Mean, max(0.5, report.Test[Centred].Mean))
}

func TestPlans(t *testing.T) {
	few := drafted(synthetic(12, 3, 2))
	p, err := newPlan(few, Options{})
	require.NoError(t, err)
	assert.Equal(t, Perplexity, p.against, "too few have drafts")
	for _, l := range slices.Concat(p.validation, p.test) {
		assert.NotContains(t, groupsOf(p.train), l.Package)
	}

	for i := range few {
		few[i].Unsolved = true
	}
	p, err = newPlan(few, Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{Failed}, p.labels)
	_, err = newPlan(few, Options{Label: Raw})
	require.ErrorContains(t, err, "that have a solution")
	_, err = newPlan(synthetic(12, 3, 2), Options{Label: Failed})
	require.ErrorContains(t, err, "that have drafts")
}

func TestAPackageCountsAsOneObservation(t *testing.T) {
	alone := Mean([]float64{1, 2, 6})
	twice := MeanOver([]float64{1, 1, 2, 2, 6, 6}, []string{"a", "a", "b", "b", "c", "c"})
	assert.InDelta(t, alone.Margin(), twice.Margin(), 1e-12)
}

func TestFitRefusals(t *testing.T) {
	_, _, err := Fit(t.Context(), nil, Options{})
	require.ErrorIs(t, err, ErrTooFew)
	_, _, err = Fit(t.Context(), synthetic(20, 1, 2), Options{})
	require.ErrorIs(t, err, ErrTooFew)

	labelled := synthetic(10, 2, 2)
	_, _, err = Fit(t.Context(), labelled, Options{Label: "centered"})
	require.ErrorContains(t, err, "use best, failed, centred or raw")
	for i := range labelled {
		labelled[i].Embedding = ""
	}
	_, _, err = Fit(t.Context(), labelled, Options{})
	require.ErrorIs(t, err, ErrNoEmbeddings)
	labelled[3].Embedding = "other"
	_, _, err = Fit(t.Context(), labelled, Options{})
	require.ErrorContains(t, err, "more than one model")
}

func TestAHandfulOfProblemsSplitsSoundlyOrIsRefusedUpFront(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var problems []problem.Problem
		var labelled []Labelled
		for _, id := range rapid.SliceOfNDistinct(rapid.String(), 0, 6, rapid.ID).Draw(t, "ids") {
			p := secretNumber("f(1) > 0", "f(2) > 0")
			p.ID = id
			problems, labelled = append(problems, p), append(labelled, Labelled{ID: id, Cases: make([]Case, 2)})
		}
		p, err := split(labelled, Options{})
		require.Equal(t, err == nil, CheckFor(Best, problems) == nil)
		if err != nil {
			require.ErrorIs(t, err, ErrTooFew)
			return
		}
		require.NotEmpty(t, p.train)
		require.NotEmpty(t, p.validation)
		require.ElementsMatch(t, labelled, slices.Concat(p.train, p.validation, p.test))
		for _, l := range slices.Concat(p.train, p.validation) {
			require.NotEqual(t, problem.Test, problem.SplitOf(l.ID))
		}
	})
}

func TestSplitByCaseSharesProblemsButNoCase(t *testing.T) {
	labelled := synthetic(3, 10, 2)
	p, err := split(labelled, Options{ByCase: true})
	require.NoError(t, err)
	for i, l := range labelled {
		assert.Len(t, p.train[i].Cases, 6)
		assert.Len(t, p.test[i].Cases, 2)
		assert.ElementsMatch(t, l.Cases, slices.Concat(p.train[i].Cases, p.validation[i].Cases, p.test[i].Cases))
	}
}

func TestCorrelationsWhereNothingCanBeOrdered(t *testing.T) {
	flatTargets := Labelled{Cases: []Case{{Source: 1}, {Source: 2}}}
	flatRanker := Labelled{Cases: []Case{{Target: 1}, {Target: 2}}}
	assert.Equal(t, Estimate{N: 1}, Mean(correlations([]Labelled{flatTargets, flatRanker}, bySource, Perplexity)))
}

func TestVerdict(t *testing.T) {
	for want, r := range map[string]Report{
		"no telling":                       {MLP: Estimate{Mean: 0.9, SE: 0.01, N: 9}},
		"not clearly better than chance":   {MLP: Estimate{Mean: 0.22, SE: 0.1, N: 10}},
		"not clearly better than free":     {MLP: Estimate{Mean: 0.23, SE: 0.1, N: 10}, Difference: Estimate{Mean: 0.1, SE: 0.1, N: 10}},
		"better than chance and than free": {MLP: Estimate{Mean: 0.23, SE: 0.1, N: 10}, Difference: Estimate{Mean: 0.3, SE: 0.1, N: 10}},
	} {
		assert.Contains(t, r.Verdict(), want)
	}
}

func TestStatistics(t *testing.T) {
	assert.InDelta(t, 1, Spearman([]float64{1, 2, 3}, []float64{1, 10, 1000}), 1e-12)
	// The ranks are 1, 2.5, 2.5, 4 and 1, 3, 2, 4.
	assert.InDelta(t, 4.5/math.Sqrt(4.5*5), Spearman([]float64{1, 5, 5, 9}, []float64{0, 7, 3, 8}), 1e-12)
	assert.True(t, math.IsNaN(Spearman([]float64{1, 1}, []float64{1, 2})))
	assert.True(t, math.IsNaN(Spearman(nil, nil)))

	assert.Equal(t, "2.000 ± 0.577", Mean([]float64{1, math.NaN(), 2, 3}).String())
	assert.Equal(t, "not measured", Mean(nil).String())
	assert.Contains(t, Mean([]float64{4}).String(), "no standard error")
}

// BenchmarkFit fits both labels to 10,000 cases of the default model's width.
func BenchmarkFit(b *testing.B) {
	labelled := synthetic(250, 40, 576)
	for b.Loop() {
		_, report, err := Fit(b.Context(), labelled, Options{})
		require.NoError(b, err)
		b.ReportMetric(report.MLP.Mean, "correlation")
	}
}
