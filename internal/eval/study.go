package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"exemplar/internal/eval/dataset"
	"exemplar/internal/mlp"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
	"exemplar/internal/train"
)

// Study is what single examples do to the solution's perplexity, on problems
// from every split. No ranker is measured by it.
type Study struct {
	Problems int `json:"problems"`
	Cases    int `json:"cases"`
	// None to Median are target perplexities, not their logarithms: with no
	// example, and with each problem's best, average and median one.
	None    Interval `json:"none"`
	Best    Interval `json:"best"`
	Average Interval `json:"average"`
	Median  Interval `json:"median"`
	// MedianChange is Median less None, paired.
	MedianChange Interval `json:"median_change"`
	// Source and Length are rank correlations within a problem, of a case's
	// source perplexity and its length with how much it helps.
	Source Interval `json:"source"`
	Length Interval `json:"length"`
	// Extremes covers the first two problems that have six cases.
	Extremes []Extremes `json:"extremes"`
	// Points holds the cases of the first problems, for plots.
	Points []Point `json:"points"`
	// Maps is nil without embeddings.
	Maps *Maps `json:"maps,omitzero"`
	// Unseen and Shared are the network's rank correlations on problems that
	// it has not met, and on new cases of those that it has. Without embeddings
	// or enough problems, their N is zero.
	Unseen Interval `json:"unseen"`
	Shared Interval `json:"shared"`
}

// Extremes holds a problem's three best and three worst cases, best first.
type Extremes struct {
	ID    string  `json:"id"`
	Cases []Point `json:"cases"`
}

// Point is a case. All but its Text are log perplexities.
type Point struct {
	Text string `json:"text,omitzero"`
	// Change is the target's, from the prompt with no example. Lower is better.
	Change float64 `json:"change"`
	// Source and Target are less their means within the problem.
	Source float64 `json:"source"`
	Target float64 `json:"target"`
}

// maxPoints keeps plots small, and t-SNE, which is quadratic, quick.
const maxPoints = 500

// studied is a problem with its labels and the target of its bare prompt.
type studied struct {
	train.Labelled
	texts []string
	bare  float64
}

// study also returns the network that it fitted to the train split, or nil.
func (r run) study(ctx context.Context, w *work) (*Study, *mlp.Network, error) {
	data, err := r.read(ctx, w.path, dataset.Options{MaxProblems: r.SingleProblems})
	if err != nil {
		return nil, nil, err
	}
	problems := slices.DeleteFunc(data.Problems, func(p problem.Problem) bool { return lacks(Single, p) != "" })
	all := make([]studied, len(problems))
	err = progress.Each(ctx, r.Progress, w.Name+": scoring single examples", len(problems), scoringWorkers(), func(ctx context.Context, i int) (err error) {
		all[i], err = r.label(ctx, problems[i].Cut(r.SinglePoolSize, r.Seed))
		return about(problems[i], err)
	})
	if err != nil {
		return nil, nil, err
	}
	all = slices.DeleteFunc(all, func(s studied) bool { return len(s.Cases) < 2 })
	s, states := describe(all)
	if r.src.Info().Embedding == "" || len(all) == 0 {
		return s, nil, nil
	}
	fmt.Fprintf(r.Progress, "%s: fitting the network\n", w.Name)
	s.Maps = draw(states, s.Points, r.Seed)

	labelled := make([]train.Labelled, len(all))
	for i := range all {
		labelled[i] = all[i].Labelled
	}
	network, unseen, err := train.Fit(ctx, labelled, train.Options{Seed: r.Seed})
	if err != nil && !errors.Is(err, train.ErrTooFew) {
		return nil, nil, err
	}
	_, shared, err := train.Fit(ctx, labelled, train.Options{Seed: r.Seed, ByCase: true})
	if err != nil && !errors.Is(err, train.ErrTooFew) {
		return nil, nil, err
	}
	s.Unseen, s.Shared = around(unseen.MLP), around(shared.MLP)
	return s, network, nil
}

func (r run) label(ctx context.Context, p problem.Problem) (s studied, err error) {
	// The study is of the paper's label alone.
	p.Drafts = nil
	if s.Labelled, err = train.Label(ctx, r.src, p); err != nil {
		return s, err
	}
	cases, err := p.Cases(p.Pool)
	if err != nil {
		return s, err
	}
	for _, c := range s.Cases {
		s.texts = append(s.texts, cases[c.Index].Text)
	}
	head, _, err := p.Head()
	if err != nil {
		return s, err
	}
	targets, err := train.Targets(ctx, r.src, []string{head}, p.Solution)
	if err == nil {
		s.bare = targets[0]
	}
	return s, err
}

// describe also returns the states of the Points, by problem.
func describe(all []studied) (*Study, [][][]float32) {
	s := &Study{Problems: len(all)}
	var states [][][]float32
	var none, best, average, median, medianChange, bySource, byLength []float64
	for _, l := range all {
		var source, target, gain, length, perplexity []float64
		var pool [][]float32
		for i, c := range l.Cases {
			source, target, gain = append(source, c.Source), append(target, c.Target), append(gain, -c.Target)
			length, perplexity = append(length, float64(len(l.texts[i]))), append(perplexity, math.Exp(c.Target))
			pool = append(pool, c.State)
		}
		n := len(l.Cases)
		s.Cases += n
		slices.Sort(perplexity)
		bare, middle := math.Exp(l.bare), (perplexity[(n-1)/2]+perplexity[n/2])/2
		none, best, average = append(none, bare), append(best, perplexity[0]), append(average, stat.Mean(perplexity, nil))
		median, medianChange = append(median, middle), append(medianChange, middle-bare)
		bySource, byLength = append(bySource, train.Spearman(source, gain)), append(byLength, train.Spearman(length, gain))

		points := make([]Point, n)
		meanSource, meanTarget := stat.Mean(source, nil), stat.Mean(target, nil)
		for i := range points {
			points[i] = Point{Change: target[i] - l.bare, Source: source[i] - meanSource, Target: target[i] - meanTarget}
		}
		if len(s.Points)+n <= maxPoints {
			s.Points, states = append(s.Points, points...), append(states, pool)
		}
		if len(s.Extremes) < 2 && n >= 6 {
			for i := range points {
				points[i].Text = l.texts[i]
			}
			slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Change, b.Change) })
			s.Extremes = append(s.Extremes, Extremes{ID: l.ID, Cases: slices.Concat(points[:3], points[n-3:])})
		}
	}
	s.None, s.Best, s.Average, s.Median = mean(none), mean(best), mean(average), mean(median)
	s.MedianChange, s.Source, s.Length = mean(medianChange), mean(bySource), mean(byLength)
	return s, states
}
