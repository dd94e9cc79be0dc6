package walk

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/testcase"
)

// Where a call has several results and the last may be an error, a test checks them
// one by one. The checks are gathered into one case: "f(1) == 2" if there is no error,
// "f(1) == (2, true)" for two values, "f(1) fails with E", or "f(1) succeeds".

// result is one of the results of a call.
type result struct {
	call *term
	// index is its place among the call's values, of which there are count. The error is no value.
	index, count int
	isError      bool
}

// splitResults returns a term for each variable that a call's results are assigned to.
func (r *run) splitResults(pattern *ir.Node, call *term) []*term {
	count := len(pattern.Kids)
	last := pattern.Kid(-1).LastName()
	if declared := declaredResults(peel(call)); declared != nil {
		last = declared.Kid(-1).LastName()
	}
	if strings.Contains(strings.ToLower(last), "err") {
		count--
	}
	parts := make([]*term, len(pattern.Kids))
	for i := range parts {
		parts[i] = &term{node: &ir.Node{Texts: []string{"_"}}, size: call.size, hit: call.hit}
		if len(call.value.parts) == len(parts) {
			parts[i].value = call.value.parts[i]
		}
		if count == 1 && i == 0 {
			parts[i].ref = call
		} else {
			parts[i].vague, parts[i].result = true, &result{call: call, index: i, count: count, isError: i == count}
		}
	}
	if count < len(parts) {
		put(&r.errors, peel(call), parts[count])
	}
	return parts
}

// declaredResults returns the type that a call's function declares, or nil.
func declaredResults(call *term) *ir.Node {
	if !call.node.Is(ir.Call) || len(call.kids) == 0 || call.kids[0].value.sort != function {
		return nil
	}
	return call.kids[0].value.def.node.Type
}

func isResult(t *term) bool { return resultOf(t, "") != nil }

// resultOf returns which of a call's results a term is, if it is one of several or an
// error. With a method's name, the term must be a call of that method on the result.
func resultOf(t *term, method string) *result {
	inner := peel(t)
	if method != "" {
		if !inner.node.Is(ir.Call) || inner.node.LastName() != method || len(inner.kids) != 1 || len(inner.kids[0].kids) != 1 {
			return nil
		}
		return resultOf(inner.kids[0].kids[0], "")
	}
	if declared := declaredResults(inner); declared.Is(ir.Name) && declared.Name == "error" {
		return &result{call: t, isError: true}
	}
	return inner.result
}

// claimResult makes a case of a claim about one of a call's results, and reports
// whether the claim was of that kind.
func (r *run) claimResult(c claim) bool {
	if r.dialect.ErrorType == "" || r.mode != testing {
		return false
	}
	if c.operator == "==" && resultOf(c.right, "Error") != nil && !c.left.hit {
		c.left, c.right = c.right, c.left
	}
	about, ofMessage := resultOf(c.left, ""), false
	if about == nil && r.target.Name != "Error" {
		about, ofMessage = resultOf(c.left, "Error"), true
	}
	if about == nil || c.right != nil && c.right.hit {
		return false
	}
	if !about.call.hit && r.target.Name != "" {
		// A result that is only set-up for the target needs no case.
		return about.count > 0 && (c.isAboutNull() || c.operator == "")
	}

	w := r.newWriter()
	text := func(t *term) string {
		w.text.Reset()
		w.write(t, nil)
		return w.text.String()
	}
	e := testcase.Example{Input: text(about.call)}
	switch {
	case !about.isError && c.operator == "":
		e.Output = map[bool]string{true: "true", false: "false"}[c.holds]
	case about.isError && !ofMessage && c.isAboutNull():
		if !c.holds {
			e.Raises = r.dialect.ErrorType
		}
	case !c.holds || c.operator == "":
		return false
	case about.isError && ofMessage && (c.operator == "==" || c.operator == ir.Contains):
		e.Raises, e.Message = r.dialect.ErrorType, text(c.right)
	case about.isError && !ofMessage && (c.operator == "==" || c.operator == ir.Wraps):
		e.Raises = text(c.right)
	case !ofMessage && c.operator == "==":
		e.Output = text(c.right)
	default:
		return false
	}
	r.checks++
	r.outcome.related = true
	if !w.certain || !r.isCertain() {
		r.outcome.unreduced = true
		return true
	}
	if ofMessage {
		delete(r.unshown, peel(c.left))
	}
	r.keep(e, w, nil)
	r.outcome.cases[len(r.outcome.cases)-1].about = about
	return true
}

var zeroValue = regexp.MustCompile(`^(0|0\.0|""|nil|false|_|[\w.]+\{\})$`)

// mergeResults makes one case of all that an outcome says of each call's results.
func (r *run) mergeResults(o *outcome) {
	for _, child := range o.children {
		r.mergeResults(child)
	}
	byCall := map[*term][]*shortCase{}
	for i, c := range o.cases {
		o.unreduced = o.unreduced || r.mayHideError(c)
		if c.about != nil {
			byCall[peel(c.about.call)] = append(byCall[peel(c.about.call)], &o.cases[i])
		}
	}
	if len(byCall) == 0 {
		return
	}
	users := map[*term][]*shortCase{}
	for i, c := range o.cases {
		for part := range c.written {
			if byCall[part] != nil && (c.about == nil || peel(c.about.call) != part) {
				users[part] = append(users[part], &o.cases[i])
			}
		}
	}
	for call, parts := range byCall {
		o.unreduced = !r.merge(parts, users[call]) || o.unreduced
	}
	o.cases = slices.DeleteFunc(o.cases, func(c shortCase) bool { return c.Input == "" && c.Text == "" })
}

// mayHideError reports whether a case gives the value that usually comes with an error,
// where the test does not say whether there was one.
func (r *run) mayHideError(c shortCase) bool {
	for call := range c.written {
		if err := r.errors[call]; err != nil && zeroValue.MatchString(c.Output) {
			if _, known := r.facts[err]; !known {
				return true
			}
		}
	}
	return false
}

// merge gathers the claims about one call's results in one of them, and empties the
// rest. users are the other cases that use its value. It reports whether that says all.
func (r *run) merge(parts, users []*shortCase) bool {
	first := parts[0]
	merged := testcase.Example{Input: first.Input}
	values := slices.Repeat([]string{"_"}, first.about.count)
	for _, part := range parts {
		switch {
		case !part.about.isError:
			values[part.about.index] = part.Output
		case part.Raises != "" && (merged.Raises == "" || part.Raises != r.dialect.ErrorType):
			merged.Raises = part.Raises
		}
		if len(part.Message) > len(merged.Message) {
			merged.Message = part.Message
		}
		if part != first {
			first.named = append(first.named, part.named...)
		}
		part.Example = testcase.Example{}
	}
	switch {
	case merged.Raises != "":
		// Nobody expects a value along with an error, unless the test gives one.
		first.Example = merged
		for _, user := range users {
			if user.Input != merged.Input {
				return false
			}
			values, user.Example = append(values, user.Output), testcase.Example{}
		}
		return !slices.ContainsFunc(values, func(value string) bool { return !zeroValue.MatchString(value) })
	case slices.ContainsFunc(values, func(value string) bool { return value != "_" }):
		merged.Output = "(" + strings.Join(values, ", ") + ")"
	case len(values) == 0:
		merged.Output = "nil"
	case len(users) > 0:
		return true
	default:
		merged = testcase.Example{Text: merged.Input + " succeeds"}
	}
	first.Example = merged
	return true
}
