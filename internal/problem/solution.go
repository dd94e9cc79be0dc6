package problem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/prompt"
)

var (
	docstring  = regexp.MustCompile(`^\s*[rRuU]?(?s:""".*?"""|'''.*?''')[ \t]*\n`)
	importLine = regexp.MustCompile(`(?m)^(?:import|from) [^(\\\n]*\n`)
	decorator  = regexp.MustCompile(`(?m)^@(.*)\n\z`)
	// statement finds the indentation of the first line that is not a comment.
	statement = regexp.MustCompile(`(?m)^([ \t]*)[^\s#]`)
)

// SolvedBy returns the problem with a solution in any form that Continuation
// takes. The solution's imports go above the signature.
func (p Problem) SolvedBy(solution string) Problem {
	if strings.TrimSpace(solution) == "" {
		return p
	}
	imports, text := continuation(p.Spec, solution)
	p.Solution = text
	return p.withImports(imports)
}

func (p Problem) withImports(imports string) Problem {
	imports = strings.TrimSpace(imports)
	if imports == "" {
		return p
	}
	if p.IsPython() && !strings.Contains(p.Spec.Signature, "def ") {
		p.Spec.Signature = "def " + p.Spec.Signature
	}
	p.Spec.Signature = imports + "\n\n\n" + p.Spec.Signature
	return p
}

// IsPython reports whether the problem is in the one language that can be run.
func (p Problem) IsPython() bool { return cmp.Or(p.Spec.Language, lang.Python) == lang.Python }

// Continuation returns a solution as it would follow the docstring prompt of
// spec. The solution may be the function's body, at any indentation, or the whole
// function among its imports and helpers.
func Continuation(spec prompt.Spec, solution string) string {
	_, text := continuation(spec, solution)
	return text
}

// continuation also returns the imports that the solution has above its
// function and the signature lacks, since nothing can follow a prompt with them.
func continuation(spec prompt.Spec, solution string) (imports, text string) {
	solution = strings.TrimRight(strings.ReplaceAll(solution, "\r\n", "\n"), " \t\n") + "\n"
	spec.Template, spec.Before, spec.After = "", "", ""
	b, err := prompt.New(spec)
	if err != nil || b.Function().Name == "" {
		return "", solution
	}
	if !(Problem{Spec: spec}).IsPython() {
		lines := strings.Split(b.Render(), "\n")
		if _, body, whole := strings.Cut(solution, lines[len(lines)-2]); whole {
			return "", strings.TrimPrefix(body, "\n")
		}
		return "", solution
	}

	margin := b.Margin()
	before, _, body, whole := CutFunction(solution, b.Function().Name)
	if !whole {
		return "", reindent(solution, margin)
	}
	text = reindent(docstring.ReplaceAllString(body, ""), margin)
	var decorated string
	for m := decorator.FindStringSubmatch(before); m != nil; m = decorator.FindStringSubmatch(before) {
		before = strings.TrimSuffix(before, m[0])
		decorated += b.Function().Name + " = " + m[1] + "(" + b.Function().Name + ")\n"
	}
	for _, line := range importLine.FindAllString(before, -1) {
		if !strings.Contains(spec.Signature, line) {
			imports += line
		}
	}
	// Helpers go last: above the prompt they would give the solution away.
	if rest := strings.TrimSpace(importLine.ReplaceAllString(before, "") + decorated); rest != "" {
		text += "\n\n" + rest + "\n"
	}
	return imports, text
}

// CutFunction splits Python source around the head of its last top-level
// function of that name.
func CutFunction(source, name string) (before, head, after string, found bool) {
	start := strings.LastIndex("\n"+source, "\ndef "+name+"(")
	start = max(start, strings.LastIndex("\n"+source, "\ndef "+name+" ("))
	if start < 0 {
		return "", "", "", false
	}
	// The head ends at the first colon that makes it a valid signature.
	const maxColons = 100
	parts := strings.SplitAfterN(source[start:], ":", maxColons)
	for _, part := range parts[:len(parts)-1] {
		head += part
		if _, err := prompt.New(prompt.Spec{Description: name, Signature: head}); err == nil {
			return source[:start], head, source[start+len(head):], true
		}
	}
	return "", "", "", false
}

// reindent moves a function's body to margin, and leaves the top-level code
// that may follow it alone.
func reindent(body, margin string) string {
	m := statement.FindStringSubmatch(body)
	if m == nil {
		return body
	}
	unit := m[1]
	lines := strings.SplitAfter(body, "\n")
	lines = lines[slices.IndexFunc(lines, func(l string) bool { return strings.Trim(l, " \t\n") != "" }):]
	for i, line := range lines {
		rest, inside := strings.CutPrefix(line, unit)
		code := strings.TrimSpace(line)
		if code == "" || !inside && code[0] == '#' {
			continue
		}
		if !inside {
			break
		}
		// Narrow indentation is widened at every level.
		deeper := 0
		for unit != "" && len(unit) < 4 && strings.HasPrefix(rest, unit) {
			deeper, rest = deeper+1, rest[len(unit):]
		}
		lines[i] = margin + strings.Repeat("    ", deeper) + rest
	}
	return strings.Join(lines, "")
}
