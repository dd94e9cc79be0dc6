package script

import (
	"regexp"
	"strings"

	"exemplar/internal/suite/ir"
)

func holdsTests(n *ir.Node) bool {
	for inner := range n.Walk() {
		if inner.Is(ir.Test) || inner.Is(ir.Group) || inner.Has(ir.MayDeclare) {
			return true
		}
	}
	return false
}

// tampers matches the name of a function that fakes something for the tests after it.
var tampers = regexp.MustCompile(`(?i)fake|stub|spyOn|clock|timer|sandbox|^mock|^set_?up|^install|^use(?-i:[A-Z])`)

// arrange looks over the statements around tests. One that acts on something other
// than the file's own variables, as a mock or a plug-in does, becomes set-up. own holds
// those variables, and says of each whether it is a function that declares tests.
func (l *lowerer) arrange(body []*ir.Node, own map[string]bool) []*ir.Node {
	for _, n := range body {
		if n.Is(ir.Func) && holdsTests(n) {
			own[n.Name] = true
		} else if n.Has(ir.Declares) && !n.Kid(1).Is(ir.Member) && !n.Kid(1).Is(ir.Name) {
			own[n.Kid(0).LastName()] = false
		}
	}
	var arranged []*ir.Node
	for _, n := range body {
		arranged = append(arranged, l.arrangeOne(n, own)...)
	}
	return arranged
}

func (l *lowerer) arrangeOne(n *ir.Node, own map[string]bool) []*ir.Node {
	acted := n
	if n.Is(ir.Assign) {
		acted = n.Kid(0)
	}
	root := acted.Root().LastName()
	declares, isOwn := own[root]
	setUp := &ir.Node{Kind: ir.Func, Flags: ir.SetUp | ir.Altered, Start: n.Start, End: n.End, Def: &ir.Def{}}
	switch {
	case n.Has(ir.Declares) && n.Kid(1).Is(ir.Call) && tampers.MatchString(n.Kid(1).LastName()):
		return []*ir.Node{n, setUp}
	case n.Has(ir.Declares) && len(n.Kids) > 1 && root != "" && l.reassigned[root]:
		n.Flags |= ir.Varies
	case n.Is(ir.Group) || n.Is(ir.Loop) || n.Is(ir.If) || n.Is(ir.Block) || n.Is(ir.Func) && own[n.Name]:
		if holdsTests(n) || callsMaker(n, own) {
			n.Body = l.arrange(n.Body, own)
		}
	case n.Is(ir.Call) && declares:
		n.Flags |= ir.MayDeclare
	case n.Has(ir.Declares|ir.Hidden) || isOwn || strings.HasPrefix(n.Path(), "console."):
	case n.Is(ir.Call) || n.Is(ir.Wrap) || n.Is(ir.Assign):
		if imported := l.imported[root]; n.Is(ir.Call) && imported != nil && !isFramework(imported.Module) {
			n.Flags |= ir.MayDeclare
		}
		return one(setUp.Holding(one(n)))
	}
	return one(n)
}

func callsMaker(n *ir.Node, own map[string]bool) bool {
	for inner := range n.Walk() {
		if inner.Is(ir.Call) && own[inner.Path()] {
			return true
		}
	}
	return false
}
