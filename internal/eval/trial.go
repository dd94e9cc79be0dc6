package eval

import (
	"context"
	"math"
	"slices"

	"exemplar/internal/rank"
	"exemplar/internal/train"
)

// How many seeds random's wrong programs ruled out are averaged over. The other
// measures cost model time, and see the first draw alone.
const (
	suiteDraws  = 100
	puzzleDraws = 20
)

// Result is the trials of one problem, or of the retry of one draft.
type Result struct {
	ID string `json:"id"`
	// Group is what the result is resampled with: its package, or else its problem.
	Group      string  `json:"group"`
	Pool       int     `json:"pool"`
	Judged     int     `json:"judged"`
	Drafts     int     `json:"drafts"`
	NearMisses int     `json:"near_misses"`
	Trials     []Trial `json:"trials"`
}

// wrongProgram maps the cases that contradict a program to what it gave.
type wrongProgram struct{ pool, human map[int]string }

// try makes every prompt of a problem, and takes the measures that need no generator.
func (r run) try(ctx context.Context, w *work, c chooser) (Result, error) {
	p := c.p
	none, err := c.choose(ctx, arm{name: None, ranker: None}, Limit{}, 0)
	if err != nil {
		return Result{}, err
	}
	result := Result{ID: p.ID, Group: p.Group(), Pool: len(p.Pool), Judged: len(p.Judged), Drafts: len(p.Drafts), Trials: []Trial{none}}
	for _, limit := range r.Limits {
		for _, a := range w.arms {
			t, err := c.choose(ctx, a, limit, 0)
			if err != nil {
				return Result{}, err
			}
			result.Trials = append(result.Trials, t)
		}
	}

	wrong := map[Measure][]wrongProgram{}
	if r.measures(Drafts) {
		for _, draft := range p.Drafts {
			wrong[Drafts] = append(wrong[Drafts], wrongProgram{pool: draft.Failed})
		}
	}
	if r.measures(NearMiss) && p.IsPython() && p.Solution != "" {
		misses, err := w.data.NearMisses(ctx, p, r.Seed)
		if err != nil {
			return Result{}, err
		}
		for _, miss := range misses {
			wrong[NearMiss] = append(wrong[NearMiss], wrongProgram{pool: miss.Pool, human: miss.Human})
		}
		result.NearMisses = len(misses)
	}
	if err := c.ruleOut(ctx, result.Trials, wrong); err != nil {
		return Result{}, err
	}
	if r.measures(Target) && p.Solution != "" {
		err = r.scoreTargets(ctx, c, result.Trials)
	}
	return result, err
}

func (c chooser) ruleOut(ctx context.Context, trials []Trial, wrong map[Measure][]wrongProgram) error {
	if len(wrong) == 0 {
		return nil
	}
	randomDraws := puzzleDraws
	if c.p.WholeSuite {
		randomDraws = suiteDraws
	}
	for _, t := range trials {
		draws := []Trial{t}
		for t.arm.ranker == rank.Random && len(draws) < randomDraws {
			again, err := c.choose(ctx, t.arm, t.Limit, len(draws))
			if err != nil {
				return err
			}
			draws = append(draws, again)
		}
		for m, programs := range wrong {
			caught := 0
			for _, draw := range draws {
				caught += contradicted(draw, programs)
			}
			t.Values[m] = 100 * float64(caught) / float64(len(draws)*len(programs))
		}
	}
	return nil
}

func contradicted(t Trial, programs []wrongProgram) (n int) {
	for _, program := range programs {
		failed := program.pool
		if t.arm.ranker == Human {
			failed = program.human
		}
		if slices.ContainsFunc(t.Selected, func(i int) bool { _, fails := failed[i]; return fails }) {
			n++
		}
	}
	return n
}

func (r run) scoreTargets(ctx context.Context, c chooser, trials []Trial) (err error) {
	prompts := make([]string, len(trials))
	for i, t := range trials {
		if prompts[i], err = c.scored(t); err != nil {
			return err
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(prompts)))
	targets, err := train.Targets(ctx, r.src, distinct, c.p.Solution)
	if err != nil {
		return err
	}
	for i, t := range trials {
		place, _ := slices.BinarySearch(distinct, prompts[i])
		if !math.IsNaN(targets[place]) {
			t.Values[Target] = targets[place]
		}
	}
	return nil
}
