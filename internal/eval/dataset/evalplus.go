package dataset

import (
	"context"
	"fmt"
	"strings"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

// prepare runs an EvalPlus row's reference for the outputs of its pool.
func (r row) prepare(ctx context.Context, s *Set) (problem.Problem, error) {
	type prepared struct {
		Name, Description, Source string
		// HasHead says that the row's prompt shows all that is above the body.
		HasHead     bool
		Tolerance   float64
		Pool, Human [][2]string
		Judged      []string
	}
	out, err := runPython[prepared](ctx, s, "evalplus", string(r.evalPlus))
	if err != nil {
		return problem.Problem{}, err
	}
	before, head, body, found := problem.CutFunction(out.Source, out.Name)
	if !found {
		return problem.Problem{}, fmt.Errorf("the solution does not define %s", out.Name)
	}
	p := problem.Problem{
		ID: r.ID, Spec: prompt.Spec{Description: out.Description, Signature: head},
		Pool: examples(out.Pool), Human: examples(out.Human), Tolerance: out.Tolerance,
	}
	for _, call := range out.Judged {
		p.Judged = append(p.Judged, testcase.Case{Input: call})
	}
	if out.HasHead {
		p.Spec.Signature = strings.TrimLeft(before, "\n") + head
		return p.SolvedBy(head + body), nil
	}
	return p.SolvedBy(out.Source), nil
}

func examples(pairs [][2]string) []testcase.Example {
	all := make([]testcase.Example, len(pairs))
	for i, pair := range pairs {
		all[i].Input, all[i].Output = pair[0], pair[1]
	}
	return all
}
