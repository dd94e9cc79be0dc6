package suite

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
)

// Function is one that a set of files defines or tests.
type Function struct {
	// Name is name or Type.method.
	Name string
	// Path and Line are where it is defined, or else first asserted on.
	Path     string
	Line     int
	Language string
	// Signature is empty unless it is Defined.
	Signature string
	// Tested is true if a test calls something of its name.
	Defined, Tested bool
}

// Functions lists the functions that files define or assert on, the tested ones
// first. Files that cannot be read are passed over.
func (r *Reader) Functions(ctx context.Context, tenant string, files []File) ([]Function, error) {
	all, err := r.newFileSet(ctx, tenant, files)
	if err != nil {
		return nil, err
	}
	byLanguage := map[string][]File{}
	for _, e := range all.entries {
		name := all.pastedLanguage(e)
		if language := lang.ForPath(e.path); language != nil {
			name = language.Name
		} else if name == "" && e.Named && hasDoctests(e) {
			name = lang.Python
		}
		if name == lang.JavaScript {
			name = lang.TypeScript // the two are tested together
		}
		byLanguage[name] = append(byLanguage[name], File{Path: e.Path, Text: e.text(), Named: e.Named})
	}
	var functions []Function
	for _, name := range lang.Names() {
		if len(byLanguage[name]) == 0 || adapterFor(name) == nil {
			continue
		}
		re, err := r.open(ctx, tenant, byLanguage[name], Query{Language: name})
		if err != nil {
			return nil, err
		}
		functions = append(functions, re.functions(ctx)...)
	}
	slices.SortStableFunc(functions, func(a, b Function) int { return rankOf(a) - rankOf(b) })
	return functions, ctx.Err()
}

func rankOf(f Function) int {
	switch {
	case f.Tested && f.Defined:
		return 0
	case f.Tested:
		return 1
	}
	return 2
}

func (re *reading) functions(ctx context.Context) []Function {
	var functions []Function
	index := map[[2]string]bool{}
	defined, called := map[string]bool{}, map[string]bool{}
	add := func(e *entry, f Function, offset int) {
		f.Path, f.Line, f.Language = e.Path, 1, cmp.Or(lang.ForPath(e.path), re.language).Name
		if offset > 0 {
			f.Line = e.lowered.Line(offset)
		}
		functions = append(functions, f)
	}
	readable := filter(ctx, re.files.entries, func(e *entry) bool { return re.files.Lower(e.path) != nil })
	for _, e := range readable {
		isTestCode := re.files.IsTestCode(e.path) && e.role != ir.Source
		for _, d := range re.files.definitions(e.path) {
			defined[d.name] = true
			if key := [2]string{e.path, d.fullName()}; d.node.Is(ir.Func) && !isTestCode && !index[key] {
				index[key] = true
				add(e, Function{Name: d.fullName(), Signature: d.node.Def.Signature, Defined: true}, max(d.node.Start, d.node.Def.Line))
			}
		}
	}
	standard := re.files.adapter.Dialect().Standard
	for _, e := range readable {
		re.eachTestedCall(e, func(call *ir.Node, offset int, asserted bool) {
			name := call.LastName()
			called[name] = true
			if asserted && !defined[name] && call.Kid(0).Is(ir.Name) && !standard(name) && !isAssertionWord(name) {
				defined[name] = true
				add(e, Function{Name: name}, offset)
			}
		})
	}
	for i, f := range functions {
		owner, name := splitName(f.Name)
		functions[i].Tested = called[name] || called[owner] && (name == "__init__" || name == "constructor")
	}
	return functions
}

// eachTestedCall calls do for the calls in a file's tests and doctests.
func (re *reading) eachTestedCall(e *entry, do func(call *ir.Node, offset int, asserted bool)) {
	var visit func(n *ir.Node, inTest, asserted, inDoctest bool)
	visit = func(n *ir.Node, inTest, asserted, inDoctest bool) {
		inTest = inTest || n.Is(ir.Test)
		asserted = asserted || inTest && (n.Is(ir.Assert) || n.Is(ir.Assign))
		if n.Is(ir.Call) && inTest && inDoctest {
			do(n, 0, asserted)
		} else if n.Is(ir.Call) && inTest {
			do(n, n.Start, asserted)
		}
		for _, inner := range slices.Concat(n.Kids, n.Body) {
			visit(inner, inTest, asserted, inDoctest)
		}
	}
	for _, n := range e.lowered.Body {
		visit(n, n.Is(ir.Assert) || e.role != ir.Source, false, false)
	}
	for _, doctest := range e.lowered.Doctests {
		if snippet := re.files.LowerSnippet(doctest.Source); snippet != nil {
			for _, n := range snippet.Body {
				visit(n, true, false, true)
			}
		}
	}
}

func isAssertionWord(name string) bool {
	return slices.ContainsFunc([]string{"assert", "expect", "raises", "approx", "require"}, func(word string) bool { return strings.HasPrefix(name, word) })
}

// candidates lists the functions that a query may have meant, the likeliest first.
func (re *reading) candidates(ctx context.Context) []string {
	var names []string
	if re.query.Source != "" {
		for _, d := range re.files.definitions(re.files.source) {
			if d.node.Is(ir.Func) {
				names = append(names, d.fullName())
			}
		}
	} else {
		re.files.entries = re.files.entries[:min(len(re.files.entries), maxCandidateFiles)]
		for _, f := range re.functions(ctx) {
			names = append(names, f.Name)
		}
	}
	seen := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
	wanted := strings.ToLower(re.target.Name)
	likeness := func(name string) int {
		_, name = splitName(strings.ToLower(name))
		shared := 0
		for shared < min(len(name), len(wanted)) && name[shared] == wanted[shared] {
			shared++
		}
		return shared / minSharedLetters
	}
	slices.SortStableFunc(names, func(a, b string) int { return likeness(b) - likeness(a) })
	return names
}

const (
	// maxCandidateFiles bounds the files that are parsed only to suggest a name.
	maxCandidateFiles = 200
	// minSharedLetters is how long a common start must be to make a name likelier.
	minSharedLetters = 3
)
