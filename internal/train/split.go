package train

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"exemplar/internal/problem"
)

// ErrTooFew is wrapped by the refusal of a set that is too small to fit.
var ErrTooFew = errors.New("too few problems to train on")

// parts holds the problems, or the shares of them, that have two cases to compare.
type parts struct{ train, validation, test []Labelled }

func (p *parts) add(split problem.Split, l Labelled) {
	if len(l.Cases) < 2 {
		return
	}
	switch split {
	case problem.Train:
		p.train = append(p.train, l)
	case problem.Validation:
		p.validation = append(p.validation, l)
	case problem.Test:
		p.test = append(p.test, l)
	}
}

func (l Labelled) group() string { return cmp.Or(l.Package, l.ID) }

func groupsOf(labelled []Labelled) []string {
	groups := make([]string, len(labelled))
	for i, l := range labelled {
		groups[i] = l.group()
	}
	return groups
}

// inOrder makes a fit independent of the order in which problems were given.
func inOrder(labelled []Labelled) []Labelled {
	return slices.SortedStableFunc(slices.Values(labelled), func(a, b Labelled) int { return strings.Compare(a.ID, b.ID) })
}

// split keeps the problems of a package together, unless it splits by case.
func split(labelled []Labelled, opts Options) (parts, error) {
	rng := rand.New(rand.NewPCG(opts.Seed, 1))
	var p parts
	for _, l := range inOrder(labelled) {
		if !opts.ByCase {
			p.add(problem.SplitOf(l.group()), l)
			continue
		}
		all := slices.Clone(l.Cases)
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		fifth := len(all) / 5
		for split, cases := range map[problem.Split][]Case{
			problem.Test: all[:fifth], problem.Validation: all[fifth : 2*fifth], problem.Train: all[2*fifth:],
		} {
			l.Cases = cases
			p.add(split, l)
		}
	}
	if len(p.train) > 0 && len(p.validation) > 0 {
		return p, nil
	}
	// A handful of ids can miss a split. Test problems stay apart even then.
	rest := slices.Concat(p.train, p.validation)
	groups := slices.Compact(slices.Sorted(slices.Values(groupsOf(rest))))
	if len(groups) < 2 {
		return parts{}, fmt.Errorf("%w: it takes at least 2, of different packages, with two or more different cases that fit the model's context, "+
			"and there are %d, besides %d set aside for testing; add more problems", ErrTooFew, len(groups), len(p.test))
	}
	quarter := groups[:(len(groups)+3)/4]
	p.train, p.validation = nil, nil
	for _, l := range rest {
		if slices.Contains(quarter, l.group()) {
			p.add(problem.Validation, l)
		} else {
			p.add(problem.Train, l)
		}
	}
	return p, nil
}

// trainable returns the problems of the train split that p does not validate on.
func (p parts) trainable(labelled []Labelled) []Labelled {
	held := groupsOf(p.validation)
	return slices.DeleteFunc(inOrder(labelled), func(l Labelled) bool {
		return len(l.Cases) < 2 || problem.SplitOf(l.group()) != problem.Train || slices.Contains(held, l.group())
	})
}

// CheckFor finds, without the model, what would make labelling or fitting to that
// label fail: a problem that makes no prompt, or too few problems.
func CheckFor(label string, problems []problem.Problem) error {
	outlines := make([]Labelled, len(problems))
	for i, p := range problems {
		var err error
		if outlines[i], _, err = outline(p); err != nil {
			return fmt.Errorf("problem %q: %w", p.ID, err)
		}
	}
	_, err := newPlan(outlines, Options{Label: label})
	return err
}
