package train

import (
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

// split gives the same parts for the same problems in any order.
func split(labelled []Labelled, opts Options) (parts, error) {
	labelled = slices.Clone(labelled)
	slices.SortStableFunc(labelled, func(a, b Labelled) int { return strings.Compare(a.ID, b.ID) })
	rng := rand.New(rand.NewPCG(opts.Seed, 1))
	var p parts
	for _, l := range labelled {
		if !opts.ByCase {
			p.add(problem.SplitOf(l.ID), l)
			continue
		}
		all := slices.Clone(l.Cases)
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		fifth := len(all) / 5
		p.add(problem.Test, Labelled{Cases: all[:fifth]})
		p.add(problem.Validation, Labelled{Cases: all[fifth : 2*fifth]})
		p.add(problem.Train, Labelled{Cases: all[2*fifth:]})
	}
	if len(p.train) > 0 && len(p.validation) > 0 {
		return p, nil
	}
	// A handful of ids can miss a split. Test problems stay apart even then.
	rest := slices.Concat(p.train, p.validation)
	if len(rest) < 2 {
		return parts{}, tooFew(len(rest), len(p.test))
	}
	quarter := (len(rest) + 3) / 4
	p.validation, p.train = rest[:quarter], rest[quarter:]
	return p, nil
}

func tooFew(usable, test int) error {
	return fmt.Errorf("%w: it takes at least 2 with two or more different cases that fit the model's context, "+
		"and there are %d, besides %d set aside for testing; add more problems", ErrTooFew, usable, test)
}

// Check finds, without the model, what would make labelling or fitting fail:
// a problem that makes no prompt, or too few problems.
func Check(problems []problem.Problem) error {
	var usable, test int
	for _, p := range problems {
		cases, _, err := distinct(p)
		switch {
		case err != nil:
			return fmt.Errorf("problem %q: %w", p.ID, err)
		case len(cases) < 2:
		case problem.SplitOf(p.ID) == problem.Test:
			test++
		default:
			usable++
		}
	}
	if usable < 2 {
		return tooFew(usable, test)
	}
	return nil
}
