package suite

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/walk"
)

// definition is a function, a type or a variable that a file defines.
type definition struct {
	path  string
	owner string
	name  string
	node  *ir.Node
}

func (d definition) fullName() string { return joinName(d.owner, d.name) }

func joinName(owner, name string) string { return strings.TrimPrefix(owner+"."+name, ".") }

// splitName parts Type.method. Anything before the type, such as a module, is dropped.
func splitName(function string) (owner, name string) {
	parts := strings.FieldsFunc(function, func(r rune) bool { return strings.ContainsRune(".:()* ", r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "prototype" })
	parts = append([]string{"", ""}, parts...)
	return parts[len(parts)-2], parts[len(parts)-1]
}

// definitions lists what a body defines, less its tests.
func definitions(path, owner string, body []*ir.Node) []definition {
	var found []definition
	for _, n := range body {
		switch {
		case n.Has(ir.TestCode | ir.Runs):
		case n.Is(ir.Func) && n.Name != "":
			found = append(found, definition{path, cmp.Or(n.Def.Owner, owner), n.Name, n})
		case n.Is(ir.Assign) && n.Kid(0).Is(ir.Name) && owner == "" && (n.Kid(1).Is(ir.Call) || n.Kid(1).Is(ir.Member)):
			// It may be a function that another one made.
			found = append(found, definition{path, owner, n.Kid(0).Name, n})
		case n.Is(ir.Class):
			found = append(append(found, definition{path, "", n.Name, n}), definitions(path, n.Name, n.Body)...)
		case n.Is(ir.Module) || n.Is(ir.If) || n.Is(ir.Control) || n.Is(ir.Block):
			found = append(found, definitions(path, owner, slices.Concat(n.Body, n.Kids))...)
		}
	}
	return found
}

func (s *fileSet) definitions(path string) []definition {
	if lowered := s.Lower(path); lowered != nil {
		return definitions(path, "", lowered.Body)
	}
	return nil
}

// DefinesElsewhere reports whether a source other than the target's has a function of a name.
func (s *fileSet) DefinesElsewhere(name string) bool {
	return slices.ContainsFunc(s.entries, func(e *entry) bool {
		return e.role == ir.Source && e.path != s.source && walk.HasWord(e.text(), name) &&
			slices.ContainsFunc(s.definitions(e.path), func(d definition) bool { return d.fullName() == name })
	})
}

var (
	// enclosingType finds the type that a signature opens, or that Go's receiver has.
	enclosingType = regexp.MustCompile(`\b(?:class|interface|enum|record|trait|impl(?:<[^>]*>)?(?: .* for)?) +([\pL_$][\w$]*)|^\s*func \(\w* ?\*?(\w+)`)
	takesSelf     = regexp.MustCompile(`\(\s*(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls)\b`)
)

// findTarget works out which function the query means.
func (re *reading) findTarget(ctx context.Context) error {
	owner, name := splitName(re.query.Function)
	signature, err := re.language.ReadSignature(re.query.Signature)
	if err != nil {
		return &QueryError{"signature", err.Error()}
	}
	if matches := enclosingType.FindAllStringSubmatch(signature.Preamble, -1); name == "" && signature.Indent != "" && matches != nil {
		owner = matches[len(matches)-1][1]
	} else if match := enclosingType.FindStringSubmatch(signature.Declaration); name == "" && match != nil {
		owner = match[2]
	}
	re.function = signature.Function
	re.target = walk.Target{Name: cmp.Or(name, signature.Name), Owner: owner, Path: re.files.source}
	re.target.Method = takesSelf.MatchString(signature.Declaration)
	re.result.Function, re.result.Type = joinName(owner, re.target.Name), owner

	source := re.files.byPath[re.files.source]
	switch {
	case re.files.source != "" && source == nil:
		return &FileError{re.query.Source, errors.New("it is not among the files")}
	case source != nil && source.role == ir.Foreign && lang.ForPath(source.path) != nil:
		return &FileError{source.Path, errors.New("it is not " + re.language.Title)}
	case source != nil:
		source.role = max(source.role, ir.Source)
		if re.files.Lower(source.path) == nil {
			return source.failure()
		}
	}
	if re.target.Name == "" {
		return nil
	}
	return re.choose(re.defined(ctx))
}

// defined returns the definitions that the target may be among: the source's, or
// else those of the files that name it.
func (re *reading) defined(ctx context.Context) []definition {
	if re.files.source != "" {
		return re.files.definitions(re.files.source)
	}
	var own, inTests []definition
	for _, e := range filter(ctx, re.files.entries, func(e *entry) bool {
		return (e.role == ir.Source || e.Named) && walk.HasWord(e.text(), re.target.Name) && re.files.Lower(e.path) != nil
	}) {
		found := re.files.definitions(e.path)
		if !re.files.IsTestCode(e.path) {
			own = append(own, found...)
		} else {
			// A solution may be given in one file with its tests.
			inTests = append(inTests, slices.DeleteFunc(found, func(d definition) bool { return !d.node.Is(ir.Func) || d.node.Has(ir.Fixture) })...)
		}
	}
	if len(re.matching(own)) > 0 {
		return own
	}
	return inTests
}

// matching returns the definitions that best fit the target's name: those that are
// spelled as it is, or else the methods of that name.
func (re *reading) matching(all []definition) []definition {
	where := func(keep func(definition) bool) []definition {
		return slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return d.name != re.target.Name || !keep(d) })
	}
	owner := re.target.Owner
	for range maxBases {
		exact := where(func(d definition) bool { return d.owner == owner && (owner != "" || !re.target.Method) })
		if functions := slices.DeleteFunc(slices.Clone(exact), func(d definition) bool { return d.node.Is(ir.Assign) }); len(functions) > 0 {
			return functions
		}
		if owner == "" {
			if methods := where(func(d definition) bool { return d.owner != "" }); len(methods) > 0 && len(exact) == 0 {
				return methods
			}
			return exact
		}
		// The method may be inherited.
		at := slices.IndexFunc(all, func(d definition) bool { return d.name == owner && d.node.Is(ir.Class) })
		if at < 0 {
			// The name before it may be its module's.
			return where(func(d definition) bool {
				return d.owner == "" && walk.HasWord(d.path, owner) && owner == strings.ToLower(owner)
			})
		}
		if len(all[at].node.Def.Bases) == 0 || all[at].node.Def.Bases[0].LastName() == "" {
			break
		}
		owner = all[at].node.Def.Bases[0].LastName()
	}
	return nil
}

// maxBases bounds the base classes that a method is looked for in.
const maxBases = 12

// choose makes the target one of the definitions, if it is among them.
func (re *reading) choose(all []definition) error {
	matches := re.matching(all)
	if len(matches) == 0 {
		return nil
	}
	// A trait or an interface only declares what one type then defines.
	hasBody := func(d definition) bool { return !strings.HasSuffix(re.files.Lower(d.path).Source(d.node), ";") }
	if at := slices.IndexFunc(matches, hasBody); at >= 0 && matches[at].owner != "" {
		owner := matches[at].owner
		matches = slices.DeleteFunc(matches, func(d definition) bool { return !hasBody(d) && d.owner != owner })
	}
	first := matches[0]
	var names []string
	for _, d := range matches {
		name := d.fullName()
		if re.files.source == "" {
			name += " in " + re.files.byPath[d.path].Path
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 1 {
		return &FunctionError{Function: re.result.Function, Ambiguous: true, Candidates: names}
	}

	re.exists = true
	re.target.Path, re.target.Owner, re.files.source = first.path, first.owner, first.path
	if first.node.Is(ir.Class) {
		// A type's name stands for its constructor.
		re.target.Owner, re.target.Constructor = first.name, true
		matches = slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return d.owner != first.name || !d.node.Has(ir.Constructor) })
	}
	for _, d := range matches {
		re.target.Name, re.target.Constructor = d.name, d.node.Has(ir.Constructor)
		re.target.Definitions = append(re.target.Definitions, d.node)
	}
	for _, d := range all {
		if re.target.Constructor && d.name == re.target.Owner && d.node.Is(ir.Class) && d.path == first.path {
			re.class = d.node
		}
	}
	re.keepSignedOverloads()
	re.result.Function, re.result.Type = joinName(re.target.Owner, re.target.Name), re.target.Owner
	return nil
}

// keepSignedOverloads narrows the target to the overloads that the query's signature fits.
func (re *reading) keepSignedOverloads() {
	if re.query.Signature == "" || !re.files.adapter.Dialect().ImplicitSelf {
		return
	}
	fitting := slices.DeleteFunc(slices.Clone(re.target.Definitions), func(n *ir.Node) bool {
		return n.Def == nil || len(n.Def.Params) != len(re.function.Parameters)
	})
	sameType := func(a, b lang.Parameter) bool { return a.Type == b.Type && a.Variadic == b.Variadic }
	for _, n := range fitting {
		declared, err := re.language.ReadSignature(n.Def.Signature)
		if err == nil && slices.EqualFunc(declared.Parameters, re.function.Parameters, sameType) {
			fitting = []*ir.Node{n}
		}
	}
	if len(fitting) > 0 {
		re.target.Definitions = fitting
	}
}

// mainDefinition returns the overload that the prompt is to declare: one with a body,
// and of those the one that is called most. It returns nil if there is none.
func (re *reading) mainDefinition(calls map[*ir.Node]int) *ir.Node {
	var main *ir.Node
	for _, n := range re.target.Definitions {
		switch {
		case n.Def == nil:
		case main == nil, len(main.Body)+len(main.Kids) == 0 && len(n.Body)+len(n.Kids) > 0:
			main = n
		case len(n.Body) > 0 && calls[n] > calls[main] && !n.Has(ir.Property):
			main = n
		}
	}
	return main
}

// declare sets the signature, unless the query gave one.
func (re *reading) declare(definition *ir.Node) {
	if re.result.Signature = re.query.Signature; re.query.Signature != "" {
		return
	}
	re.function = lang.Unknown(re.target.Name)
	if definition == nil {
		return
	}
	signature, err := re.language.ReadSignature(definition.Def.Signature)
	if err != nil || signature.Name == "" {
		return
	}
	re.result.Signature, re.function = definition.Def.Signature, signature.Function
	if re.function.Result == "" && re.language.Name == lang.Python && returnsNothing(definition) {
		re.function.Result = re.language.Null
	}
}

// returnsNothing reports whether a function has a body, and no result in it.
func returnsNothing(function *ir.Node) bool {
	prints := false
	for n := range function.Walk() {
		if n.Is(ir.Return) && len(n.Kids) > 0 {
			return false
		}
		prints = prints || n.Is(ir.Call) && (strings.Contains(n.LastName(), "print") || n.LastName() == "write")
	}
	return prints
}
