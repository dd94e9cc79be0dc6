package python

import (
	"cmp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// The reasons for which a test does not run.
const (
	markedSkipped = "is marked to be skipped or to fail"
	notCollected  = "is not collected, because __test__ is False"
	replaced      = "is replaced by a later definition of the same name"
	deleted       = "is deleted"
)

// harmlessDecorators leave what a test checks alone. So does any other pytest mark.
const harmlessDecorators = " skipIf skipUnless skipif xfail staticmethod classmethod overload it describe "

// decorate applies a decorator, or a mark from pytestmark, to a definition. table is
// a Loop with the decorator's span, for use if it has rows.
func decorate(node, mark, table *ir.Node) {
	name := mark.LastName()
	if name == "parametrize" || name == "expand" && strings.Contains(mark.Path(), "parameterized") {
		if parametrize(mark, table) {
			table.Def = &ir.Def{Uses: []*ir.Node{mark.Kid(0)}}
			node.Def.Tables = append(node.Def.Tables, table)
			return
		}
	}
	node.Def.Uses = append(node.Def.Uses, mark)
	switch {
	case isSkipping(mark):
		node.Def.Skip = markedSkipped
	case name == "fixture" || name == "yield_fixture":
		node.Flags |= ir.Fixture
		if renamed := keyword(mark, "name"); renamed.Has(ir.Plain) {
			node.Name = renamed.Name
		}
		if autouse := keyword(mark, "autouse"); autouse != nil && !autouse.Has(ir.Falsy) {
			node.Flags |= ir.SetUp
		}
	case name == "usefixtures" && mark.Is(ir.Call):
		node.Flags |= ir.Altered
		for _, fixture := range mark.Kids[1:] {
			node.Def.Params = append(node.Def.Params, &ir.Node{Kind: ir.Assign, Kids: []*ir.Node{{Kind: ir.Name, Name: fixture.Name}}})
		}
	case strings.HasSuffix(name, "property") || name == "setter":
		node.Flags |= ir.Property
	case name == "classmethod":
		node.Flags |= ir.Static
	case strings.Contains(harmlessDecorators, " "+name+" "):
	case !strings.Contains(mark.Path(), "mark.") || strings.Contains(name, "freeze") || strings.Contains(name, "time_machine"):
		node.Flags |= ir.Altered
	}
}

// isSkipping reports whether a mark keeps a test from running, or expects it to
// fail, everywhere. One with a condition that is not a literal does not.
func isSkipping(mark *ir.Node) bool {
	condition := keyword(mark, "condition")
	if mark.Is(ir.Call) && len(mark.Kids) > 1 && !mark.Kids[1].Is(ir.Pair) {
		condition = mark.Kids[1]
	}
	switch mark.LastName() {
	case "skip", "expectedFailure":
		return true
	case "xfail":
		// Where it is expected to fail on some systems, it is not certain on any.
		return !condition.Has(ir.Falsy)
	case "skipif", "skipIf":
		return condition.Is(ir.Scalar) && !condition.Has(ir.Falsy) || condition.Has(ir.Plain) && condition.Name == "True"
	case "skipUnless":
		return condition.Is(ir.Scalar) && condition.Has(ir.Falsy)
	}
	return false
}

// skips is isSkipping for a mark that may have been given a name: broken = pytest.mark.xfail(...).
// One from another module is judged by that name.
func (l *lowerer) skips(mark *ir.Node) bool {
	if named := l.named[mark.Path()]; named != nil && mark.Is(ir.Name) {
		mark = named
	}
	return isSkipping(mark) || mark.Is(ir.Name) && strings.Contains(strings.ToLower(mark.Name), "xfail")
}

// noteNames records the marks that a statement may give names to.
func (l *lowerer) noteNames(statement *ir.Node) {
	switch {
	case statement.Is(ir.Assign) && statement.Kid(0).Is(ir.Name) && strings.Contains(statement.Kid(1).Path(), "."):
		l.named[statement.Kid(0).Name] = statement.Kid(1)
	case statement.Is(ir.Import) && statement.Def.Member != "":
		l.named[statement.Name] = &ir.Node{Kind: ir.Name, Name: statement.Def.Member}
	}
}

// keyword returns the value of a call's argument by name, or nil.
func keyword(call *ir.Node, name string) *ir.Node {
	if !call.Is(ir.Call) {
		return nil
	}
	for _, arg := range call.Kids {
		if arg.Is(ir.Pair) && arg.Name == name {
			return arg.Kid(-1)
		}
	}
	return nil
}

func findDecorator(node *ir.Node, name string) *ir.Node {
	for _, mark := range node.Def.Uses {
		if mark.LastName() == name {
			return mark
		}
	}
	return nil
}

func decoratedWith(node *ir.Node, name string) bool { return findDecorator(node, name) != nil }

// parametrize fills a Loop from the mark, and reports whether it could.
func parametrize(mark, table *ir.Node) bool {
	if !mark.Is(ir.Call) || keyword(mark, "indirect") != nil {
		return false
	}
	if mark.LastName() == "expand" {
		// Its rows go to the parameters in order, which collect fills in.
		table.Kids = []*ir.Node{{Kind: ir.List, Flags: ir.Loose}, asSequence(mark.Kid(1))}
		return len(mark.Kids) > 1
	}
	names := cmp.Or(keyword(mark, "argnames"), mark.Kid(1))
	rows := cmp.Or(keyword(mark, "argvalues"), mark.Kid(2))
	if names == nil || rows == nil {
		return false
	}
	pattern := &ir.Node{Kind: ir.List}
	var listed []string
	if names.Has(ir.Plain) {
		listed = strings.FieldsFunc(names.Name, func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
	}
	for _, name := range names.Kids {
		if !names.Is(ir.List) || !name.Has(ir.Plain) {
			return false
		}
		listed = append(listed, name.Name)
	}
	for _, name := range listed {
		pattern.Kids = append(pattern.Kids, &ir.Node{Kind: ir.Name, Name: name})
	}
	if len(listed) == 1 && names.Has(ir.Plain) {
		pattern = pattern.Kids[0]
	}
	table.Kids = []*ir.Node{pattern, asSequence(rows)}
	return len(listed) > 0
}

// row lowers pytest.param(...).
func (l *lowerer) row(call *ir.Node) *ir.Node {
	node := &ir.Node{Kind: ir.Row, Start: call.Start, End: call.End, Def: &ir.Def{Uses: call.Kids[:1]}}
	for _, arg := range call.Kids[1:] {
		if !arg.Is(ir.Pair) {
			node.Kids = append(node.Kids, arg)
		}
	}
	if id := keyword(call, "id"); id.Has(ir.Plain) {
		node.Name = id.Name
	}
	if slices.ContainsFunc(listed(keyword(call, "marks")), l.skips) {
		node.Def.Skip = markedSkipped
	}
	return node
}

// listed returns the elements of a list, or else the one node.
func listed(n *ir.Node) []*ir.Node {
	switch {
	case n == nil:
		return nil
	case n.Is(ir.List):
		return n.Kids
	}
	return []*ir.Node{n}
}

// collect turns the functions of a module or a class that a runner would collect
// into tests, with the marks that the whole body is given.
func collect(body []*ir.Node, class *ir.Node) {
	var marks []*ir.Node
	skip := ""
	last := map[string]*ir.Node{}
	for _, n := range body {
		switch name := n.Kid(0).LastName(); {
		case n.Is(ir.Assign) && name == "pytestmark":
			marks = listed(n.Kid(1))
		case n.Is(ir.Assign) && n.Kid(0).Is(ir.Name) && name == "__test__" && n.Kid(1).Has(ir.Falsy):
			skip = notCollected
		case n.Is(ir.Assign) && name == "__test__" && n.Kid(1).Has(ir.Falsy) && last[n.Kid(0).Root().Name] != nil:
			last[n.Kid(0).Root().Name].Def.Skip = notCollected
		case n.Is(ir.Assign) && n.Name == "del" && n.Kid(0).Is(ir.Name):
			delete(last, name)
		case n.Is(ir.Skip):
			skip = markedSkipped
		case n.Is(ir.Func) || n.Is(ir.Class):
			last[n.Name] = n
		}
	}
	if class != nil && skip != "" {
		// A base class that is not collected still lends its tests to others.
		class.Def.Skip, skip = skip, ""
	}
	for _, n := range body {
		if n.Is(ir.If) && n.Kid(0).Has(ir.Falsy) {
			collect(append([]*ir.Node{{Kind: ir.Skip}}, n.Body...), nil)
		} else if n.Is(ir.If) || n.Is(ir.Block) {
			collect(n.Body, class)
		}
		if !asTest(n) && !n.Is(ir.Class) {
			continue
		}
		for _, mark := range marks {
			decorate(n, mark, &ir.Node{Kind: ir.Loop})
		}
		n.Def.Skip = cmp.Or(n.Def.Skip, skip)
		if last[n.Name] == nil {
			n.Def.Skip = deleted
		} else if last[n.Name] != n {
			n.Def.Skip = replaced
		}
	}
}

// asTest makes a function a Test or a Group if it is one, and reports whether it is.
func asTest(n *ir.Node) bool {
	switch {
	case !n.Is(ir.Func) || n.Has(ir.Fixture):
		return false
	case slices.ContainsFunc(n.Body, func(inner *ir.Node) bool { return inner.Is(ir.Func) && decoratedWith(inner, "it") }):
		n.Kind = ir.Group
		collect(n.Body, nil)
	case strings.HasPrefix(n.Name, "test") || decoratedWith(n, "it") || decoratedWith(n, "describe"):
		n.Kind = ir.Test
	default:
		return false
	}
	for _, table := range n.Def.Tables {
		if pattern := table.Kid(0); pattern.Has(ir.Loose) {
			for _, param := range n.Def.Params {
				pattern.Kids = append(pattern.Kids, param.Kid(0))
			}
		}
	}
	return true
}
