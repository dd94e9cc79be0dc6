package walk

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// file is a lowered file at its place in the project.
type file struct {
	*ir.File
	path string
	// doctest is set if the file was lowered from one, in the file at path.
	doctest *ir.Doctest
}

// line returns the line of the project's file for an offset.
func (f *file) line(offset int) int {
	if f.doctest != nil {
		return f.doctest.Line + f.Line(offset) - 1
	}
	return f.Line(offset)
}

// scope holds names. A static scope is a file, a class or a group: its names are
// all known at once, and evaluated on demand. Any other is filled as a run goes.
type scope struct {
	parent *scope
	file   *file
	names  map[string]*binding
	static bool
	// testCode is true where definitions may be followed as helpers and shown.
	testCode bool
	// wildcards are the imports of all of a module's names, and imported what
	// has been looked up through them.
	wildcards []*ir.Node
	imported  map[string]*binding
	// methods are those declared here for a type, by the type's name.
	methods map[string][]*binding
	// setUps run before each test in the scope.
	setUps []*binding
	// class is set on a class's body, and self on a method's.
	class *binding
	self  value
	// module is set on the body of a module inside a file.
	module *binding
}

// binding is what a name stands for.
type binding struct {
	name string
	// node is the statement that defines it. A local variable may have none.
	node  *ir.Node
	scope *scope
	// term is its value. That of a static binding is nil until it is asked for.
	term *term
	// earlier is the previous definition of the name in a static scope.
	earlier *binding
	// changes are the statements of a static scope that alter its value.
	changes []*ir.Node
	// vague is true if its name cannot be replaced by its term.
	vague bool
	// handle is true for the runner's own object, and ownVariable for the variable of a
	// lambda or comprehension, which is written out along with its declaration.
	handle, ownVariable bool
	// captured is true for a local variable that a lambda of another variable reads.
	captured bool
	// source caches the definition that an import names.
	source *binding
	// serial orders the local variables of a run.
	serial int
	// inner is the scope of a class's or a module's body.
	inner *scope
	// bases and methods cache basesOf and methodsApart.
	bases   []value
	methods []*binding
	// busy is true while it is being evaluated or called, to stop cycles.
	busy bool
}

func (s *scope) child() *scope {
	return &scope{parent: s, file: s.file, testCode: s.testCode, self: s.self}
}

func (s *scope) set(b *binding) {
	if s.names == nil {
		s.names = map[string]*binding{}
	}
	s.names[b.name] = b
}

// fileScope returns the top scope of a file, or nil if it cannot be read.
func (w *Walker) fileScope(path string) *scope {
	top, known := w.files[path]
	if known {
		return top
	}
	if lowered := w.project.Lower(path); lowered != nil {
		top = &scope{file: &file{File: lowered, path: path}, testCode: w.project.IsTestCode(path)}
		top.declare(lowered.Body)
	}
	w.files[path] = top
	return top
}

// declare makes the scope static, with the definitions of a body.
func (s *scope) declare(body []*ir.Node) *scope {
	s.static = true
	for _, n := range body {
		s.declareOne(n, false)
	}
	return s
}

func (s *scope) declareOne(n *ir.Node, conditional bool) {
	switch n.Kind {
	case ir.Import, ir.Func, ir.Class, ir.Module:
		s.define(n)
	case ir.Assign:
		if n.Has(ir.Updates) || n.Kid(0).Is(ir.Member) || n.Kid(0).Is(ir.Index) {
			s.noteChange(n.Kid(0), n)
			return
		}
		if callee := n.Kid(1).Kid(0); n.Kid(1).Is(ir.Call) && callee.Is(ir.Member) && changesState.MatchString(callee.Name) {
			s.noteChange(callee, n)
		}
		for _, name := range patternNames(n.Kid(0), nil) {
			earlier := s.names[name]
			s.set(&binding{name: name, node: n, scope: s, earlier: earlier, vague: conditional || n.Has(ir.Varies) || earlier != nil})
		}
	case ir.If, ir.Control, ir.Block:
		// The first branch is declared last, so that it wins: try: import a, except: a = None.
		for _, inner := range slices.Concat(n.Kids, n.Body) {
			s.declareOne(inner, conditional || n.Kind != ir.Block)
		}
	case ir.Call, ir.Loop:
		s.noteStatement(n)
	default:
	}
}

// define returns a definition's binding, which the scope holds if it has a name.
func (s *scope) define(n *ir.Node) *binding {
	b := &binding{name: n.Name, node: n, scope: s}
	if n.Has(ir.SetUp) && n.Def.Owner == "" {
		s.setUps = append(s.setUps, b)
	}
	switch {
	case n.Name == "":
	case n.Name == "*":
		s.wildcards = append(s.wildcards, n)
	case n.Kind == ir.Func && n.Def.Owner != "":
		if s.methods == nil {
			s.methods = map[string][]*binding{}
		}
		s.methods[n.Def.Owner] = append(s.methods[n.Def.Owner], b)
	default:
		b.earlier = s.names[n.Name]
		s.set(b)
	}
	return b
}

// patternNames appends the names that a pattern binds.
func patternNames(pattern *ir.Node, names []string) []string {
	switch {
	case pattern.Is(ir.Name):
		return append(names, pattern.Name)
	case pattern.Is(ir.Pair):
		return patternNames(pattern.Kid(-1), names)
	case pattern.Is(ir.Assign):
		return patternNames(pattern.Kid(0), names)
	case pattern == nil || pattern.Kind == ir.Member || pattern.Kind == ir.Index:
		return names
	}
	for _, kid := range pattern.Kids {
		names = patternNames(kid, names)
	}
	return names
}

// use is how a name is used, which chooses among the definitions that share it.
type use struct {
	// called is true for a callee, and dropped for a statement whose result is unused.
	called, dropped bool
	arguments       int
}

// lookup returns what a Name means in a scope, or nil.
func (w *Walker) lookup(from *scope, n *ir.Node, how use) *binding {
	inFunction := false
	for s := from; s != nil; s = s.parent {
		b := s.names[n.Name]
		switch {
		case s.class != nil && w.dialect.ImplicitSelf:
			b = w.implicitMember(from.self, s.class, n.Name, how)
		case s.class != nil && inFunction:
			b = nil
		case b != nil && s.static:
			b = b.before(s.file == from.file && !inFunction, n.Start).choose(how)
		case b == nil:
			b = w.throughWildcards(s, n.Name).choose(how)
		}
		if b != nil && (!w.dialect.ImplicitSelf || !how.called || b.callable()) {
			return b
		}
		inFunction = inFunction || !s.static
	}
	return nil
}

// implicitMember looks a bare name up in a class, as the object at hand overrides it.
func (w *Walker) implicitMember(self value, class *binding, name string, how use) *binding {
	b := w.classMember(class, name, how)
	if b != nil && b.node.Has(ir.Constructor) {
		return nil // the name is that of its class
	}
	if b != nil && how.called && self.def != nil && w.inherits(self.def, class) {
		return w.classMember(self.def, name, how)
	}
	return b
}

// isTestCode reports whether a definition is one of the tests' own.
func (b *binding) isTestCode() bool { return b.scope.testCode || b.node.Has(ir.TestCode) }

func (b *binding) callable() bool {
	return b.node.Is(ir.Func) || b.node.Is(ir.Class) || b.node.Is(ir.Import) || b.node == nil && b.scope == nil
}

// before returns the definition that holds at an offset, for code that runs as
// its file loads. Other code sees the last one.
func (b *binding) before(loading bool, offset int) *binding {
	for found := b; loading && found != nil; found = found.earlier {
		if found.node != nil && found.node.End <= offset {
			return found
		}
	}
	return b
}

// maxOverloads bounds the definitions of one name that choose compares.
const maxOverloads = 64

// choose returns the one of a name's definitions that fits a use best.
func (b *binding) choose(how use) *binding {
	if b == nil || b.earlier == nil {
		return b
	}
	best, bestScore := b, -1
	for i, found := 0, b; found != nil && i < maxOverloads; i, found = i+1, found.earlier {
		if score := found.fit(how); score > bestScore {
			best, bestScore = found, score
		}
	}
	return best
}

func (b *binding) fit(how use) int {
	isFunction := b.node.Is(ir.Func) && !b.node.Has(ir.Property)
	switch {
	case b.node.Is(ir.Module) || b.node.Is(ir.Import) && b.node.Has(ir.Declares):
		// A module may share its name with a function.
		if how.called {
			return 0
		}
		return 2
	case isFunction != how.called && !b.node.Is(ir.Import) && !b.node.Is(ir.Class):
		return 0
	case isFunction && b.node.Def.Signature != "" && len(b.node.Def.Params) == how.arguments:
		return 2
	}
	return 1
}

// isConstant reports whether a name is spelled as a constant's is.
func isConstant(name string) bool { return name == strings.ToUpper(name) }
