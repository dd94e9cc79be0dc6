package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"exemplar/internal/eval/dataset"
	"exemplar/internal/eval/generator"
	"exemplar/internal/problem"
	"exemplar/internal/progress"
)

// attempt is one trial's wish for a program, and the measure that it decides.
type attempt struct {
	data    *dataset.Set
	p       problem.Problem
	trial   Trial
	measure Measure
}

// attempts lists the trials of a problem that need a program.
func (r run) attempts(data *dataset.Set, p problem.Problem, result Result, retries []Result) []attempt {
	var all []attempt
	for _, t := range result.Trials {
		if r.measures(Pass) && p.IsPython() && (t.Arm == None || slices.Contains(r.PassLimits, t.Limit)) {
			all = append(all, attempt{data, p, t, Pass})
		}
	}
	for _, retry := range retries {
		for _, t := range retry.Trials {
			all = append(all, attempt{data, p, t, Retry})
		}
	}
	return all
}

// write has one program written for each distinct prompt. An attempt that has
// none gets an empty one, and a warning says how many and why.
func (r run) write(ctx context.Context, attempts []attempt) (programs, warnings []string, err error) {
	var prompts []generator.Prompt
	placeOf := map[string]int{}
	for _, a := range attempts {
		if _, asked := placeOf[a.trial.prompt]; asked {
			continue
		}
		placeOf[a.trial.prompt] = len(prompts)
		prompts = append(prompts, generator.Prompt{Problem: a.p.ID, Text: a.trial.prompt})
	}
	replies, err := r.Generator.Write(ctx, prompts, r.Progress)
	if err != nil {
		return nil, nil, err
	}
	if warnings, err = faults(replies); err != nil {
		return nil, nil, err
	}
	programs = make([]string, len(attempts))
	for i, a := range attempts {
		reply := replies[placeOf[a.trial.prompt]]
		if reply.Fault != "" {
			continue
		}
		if programs[i], err = generator.Program(a.p, reply.Text, r.isChat()); err != nil {
			return nil, nil, about(a.p, err)
		}
	}
	return programs, warnings, nil
}

// faults words the replies that cannot be judged, and fails if none can.
func faults(replies []generator.Reply) (warnings []string, err error) {
	counts := map[generator.Fault]int{}
	for _, reply := range replies {
		counts[reply.Fault]++
	}
	whole := counts[""]
	delete(counts, "")
	for _, fault := range slices.Sorted(maps.Keys(counts)) {
		warnings = append(warnings, fmt.Sprintf("%d of %d prompts have no program, and their problems are left out for every arm at that limit: %s.", counts[fault], len(replies), fault))
	}
	if whole == 0 && len(replies) > 0 {
		return nil, errors.New(strings.Join(warnings, " "))
	}
	return warnings, nil
}

// generate has the attempts' programs written and judged, and returns its warnings.
func (r run) generate(ctx context.Context, attempts []attempt) ([]string, error) {
	programs, warnings, err := r.write(ctx, attempts)
	if err != nil {
		return nil, err
	}
	return warnings, progress.Each(ctx, r.Progress, "Judging programs", len(attempts), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		a := attempts[i]
		if programs[i] == "" {
			return nil
		}
		passed, err := a.data.Passes(ctx, a.p, programs[i])
		a.trial.Values[a.measure] = 0
		if passed {
			a.trial.Values[a.measure] = 100
		}
		return about(a.p, err)
	})
}
