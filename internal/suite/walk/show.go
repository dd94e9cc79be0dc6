package walk

import (
	"cmp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

const (
	// maxPieceBytes is the size of the longest definition that is shown as set-up,
	// and maxPieces the most that one case has.
	maxPieceBytes = 6000
	maxPieces     = 100
	// usualSetUpBytes is about half of the default budget. Past it, a test's set-up
	// loses the definitions that are furthest from the test.
	usualSetUpBytes = 4000
	// bytesPerStep is how much text costs as much to show as a node does to follow.
	bytesPerStep = 8
)

// edit replaces a span of a file's text.
type edit struct {
	start, end int
	text       string
}

// edits are the changes to the nodes of a test and its set-up, as they are shown.
type edits map[*ir.Node]edit

// elide returns the edit that puts a mark in place of a table's rows.
func elide(table *ir.Node, mark string) edit {
	return edit{start: table.Kids[0].Start, end: table.Kid(-1).End, text: mark}
}

// cut returns the edit that takes out a statement or a decorator, with the white
// space after it.
func cut(f *file, n *ir.Node) edit {
	rest := f.Text[n.End:]
	return edit{start: n.Start, end: len(f.Text) - len(strings.TrimLeft(rest, " \t\n"))}
}

// show returns a node's source without its indentation. The lines of a string that
// has several are part of its value, and stay as they are.
func show(f *file, n *ir.Node, changes edits) string {
	var spans []edit
	var gather func(*ir.Node)
	gather = func(n *ir.Node) {
		change, edited := changes[n]
		switch {
		case edited:
			spans = append(spans, change)
		case n.Is(ir.String) || n.Is(ir.Template):
			if text := f.Source(n); strings.Contains(text, "\n") {
				spans = append(spans, edit{n.Start, n.End, text})
			}
		default:
			eachPart(n, gather)
		}
	}
	gather(n)
	slices.SortFunc(spans, func(a, b edit) int { return cmp.Compare(a.start, b.start) })

	margin := "\n" + f.Indent(n.Start)
	var text strings.Builder
	at := n.Start
	for _, span := range spans {
		if span.start >= at && span.start < n.End {
			text.WriteString(strings.ReplaceAll(f.Text[at:span.start], margin, "\n") + span.text)
			at = min(span.end, n.End)
		}
	}
	text.WriteString(strings.ReplaceAll(f.Text[at:n.End], margin, "\n"))
	return strings.TrimSpace(text.String())
}

// eachPart calls do for each node that is directly part of another's text.
func eachPart(n *ir.Node, do func(*ir.Node)) {
	parts := [][]*ir.Node{n.Kids, n.Body}
	if n.Def != nil {
		parts = append(parts, n.Def.Tables, n.Def.Uses, n.Def.Params, n.Def.Bases)
	}
	for _, nodes := range parts {
		for _, node := range nodes {
			do(node)
		}
	}
	if n.Type != nil {
		do(n.Type)
	}
}

// boundNames returns the names that a definition binds for its own use.
func boundNames(definition *ir.Node) map[string]bool {
	names := map[string]bool{}
	add := func(pattern *ir.Node) {
		for _, name := range patternNames(pattern, nil) {
			names[name] = true
		}
	}
	for n := range definition.Walk() {
		if n.Def != nil {
			for _, param := range n.Def.Params {
				add(param)
			}
		}
		switch {
		case n == definition:
		case n.Is(ir.Loop) || n.Is(ir.Assign) && n.Has(ir.Declares):
			add(n.Kid(0))
		case n.Is(ir.Func) || n.Is(ir.Class) || n.Is(ir.Import):
			names[n.Name] = true
		}
	}
	return names
}

// needs gathers the set-up of a case: the definitions that it names, each after
// those that it needs in turn.
type needs struct {
	*Walker
	// self is the object that the test is a method of.
	self    value
	changes edits
	seen    map[*ir.Node]bool
	pieces  []string
	// reach is how many more definitions deep it may go.
	reach int
}

func (w *Walker) newNeeds(self value, changes edits) *needs {
	return &needs{Walker: w, self: self, changes: changes, seen: map[*ir.Node]bool{}, reach: maxDepth}
}

// of adds what a node names, in the scope that it is written in.
func (n *needs) of(node *ir.Node, s *scope) {
	own := boundNames(node)
	body := s.child()
	if node.Def != nil && (node.Is(ir.Test) || node.Has(ir.Fixture|ir.SetUp)) {
		for _, param := range node.Def.Params {
			if fixture := n.fixture(param, s, n.self, node); fixture != nil {
				n.add(fixture)
			}
		}
	}
	var visit func(*ir.Node, use)
	visit = func(part *ir.Node, how use) {
		if _, edited := n.changes[part]; edited {
			if part.Type != nil {
				visit(part.Type, use{})
			}
			return
		}
		switch {
		case part.Is(ir.Name) && (!own[part.Name] || how.called && n.dialect.ImplicitSelf):
			n.name(part, body, s, how)
		case part.Is(ir.Member):
			n.memberOf(part, body, how)
		case part.Is(ir.Call) && len(part.Kids) > 0:
			visit(part.Kids[0], use{called: true, arguments: len(part.Kids) - 1})
			for _, arg := range part.Kids[1:] {
				visit(arg, use{})
			}
			return
		}
		eachPart(part, func(inner *ir.Node) { visit(inner, use{}) })
	}
	visit(node, use{})
}

// name adds a name's definition. A decorator or a field sees its class's names,
// where a method's body may not.
func (n *needs) name(name *ir.Node, body, outer *scope, how use) {
	b := n.lookup(body, name, how)
	if b == nil || b.scope != nil && b.scope.file == outer.file && b.earlier != nil {
		b = n.lookup(outer, name, how)
	}
	if b != nil {
		n.add(b)
	}
}

// memberOf adds a member of the test's own object, or of a module of helpers.
func (n *needs) memberOf(member *ir.Node, s *scope, how use) {
	object := n.self
	if !member.Kid(0).Is(ir.Self) {
		if !member.Kid(0).Is(ir.Name) {
			return
		}
		b := n.lookup(s, member.Kid(0), use{})
		if b == nil || !b.node.Is(ir.Import) || n.valueOf(b).sort != module {
			return
		}
		object = n.valueOf(b)
	}
	if _, b := n.member(object, member.Name, how); b != nil && !b.node.Is(ir.Import) {
		n.add(b)
	}
}

// add adds a definition, if it is one of the tests' own.
func (n *needs) add(b *binding) {
	if b.node == nil || n.seen[b.node] || !b.isTestCode() || !b.scope.static && !b.node.Is(ir.Import) || n.reach == 0 {
		return
	}
	n.seen[b.node] = true
	if b.node.Is(ir.Import) {
		n.addImport(b)
		return
	}
	if b.node.Has(ir.Hidden) || b.node.Is(ir.Module) || n.holdsTarget(b) || n.isSuite(b) {
		return
	}
	n.reach--
	defer func() { n.reach++ }()
	if b.earlier != nil && b.node.Is(ir.Assign) && HasWord(b.scope.file.Text[b.node.Kid(0).End:b.node.End], b.name) {
		n.add(b.earlier)
	}
	n.addSource(b.node, b.scope)
	for _, change := range b.changes {
		if !n.seen[change] {
			n.seen[change] = true
			n.addSource(change, b.scope)
		}
	}
	if b.node.Is(ir.Class) || b.node.Is(ir.Func) {
		for _, method := range n.methodsApart(b) {
			n.add(method)
		}
	}
}

// isSuite reports whether a definition is a class of tests, and not a helper that is only named like one.
func (n *needs) isSuite(b *binding) bool {
	return b.node.Has(ir.Runs) && slices.ContainsFunc(n.lineage(b), func(class *binding) bool {
		return slices.ContainsFunc(class.node.Body, holdsTests)
	})
}

func (n *needs) addSource(node *ir.Node, s *scope) {
	if len(n.pieces) >= maxPieces || n.steps > walkSteps || len(n.changes) == 0 && node.End-node.Start > 2*maxPieceBytes {
		return
	}
	text := show(s.file, node, n.changes)
	n.steps += len(text) / bytesPerStep
	if len(text) <= maxPieceBytes {
		if node.Is(ir.Class) {
			// Its members are shown with it.
			for _, member := range node.Body {
				n.seen[member] = true
			}
		}
		n.of(node, s)
		n.addPiece(text)
	}
}

// addDecorators shows a class without its members, for what its decorators do to them.
func (n *needs) addDecorators(class *binding) {
	for _, decorator := range class.node.Def.Uses {
		n.of(decorator, class.scope)
	}
	decorators := show(class.scope.file, &ir.Node{Start: class.node.Start, End: class.node.Def.Line}, nil)
	n.addPiece(decorators + "\nclass " + class.name + ": " + n.dialect.Elision)
}

// addImport shows a helper in place of its import, and no import of the target.
func (n *needs) addImport(b *binding) {
	if definition := n.throughImports(b); definition != b {
		before := len(n.pieces)
		n.add(definition)
		if definition.name == b.name && (len(n.pieces) > before || n.seen[definition.node] && definition.node.End-definition.node.Start <= maxPieceBytes) {
			return
		}
	}
	v := n.asValue(n.valueOf(b))
	isOwner := n.owner != nil && v.def != nil && v.def.node == n.owner.node && v.sort != instance
	if n.isTargetValue(v) && !v.wrapped && b.name == n.target.Name || isOwner && b.name == n.target.Owner {
		return
	}
	n.addPiece(b.node.Def.Statement)
}

func (n *needs) addPiece(text string) {
	if text != "" && len(n.pieces) < maxPieces && !slices.Contains(n.pieces, text) {
		n.pieces = append(n.pieces, text)
	}
}

// holdsTarget reports whether showing a definition would show the target's body.
func (w *Walker) holdsTarget(b *binding) bool {
	return b.scope.file.path == w.target.Path && b.scope.file.doctest == nil && slices.ContainsFunc(w.target.Definitions, func(target *ir.Node) bool {
		return b.node.Start < target.End && target.Start < b.node.End
	})
}

// named adds what the terms that a writer kept by name need.
func (n *needs) named(terms []*term) {
	for _, t := range terms {
		switch {
		case t.node.Is(ir.Name) && t.binding != nil:
			n.add(t.binding)
		case t.node.Is(ir.Member):
			n.memberOf(t.node, t.scope, use{})
		case t.node.Type != nil && !t.node.Is(ir.Func):
			n.of(t.node.Type, t.scope)
		case !t.node.Is(ir.Name):
			n.of(t.node, t.scope)
		}
	}
}
