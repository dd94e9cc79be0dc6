package golang

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func (l *lowerer) block(n *syntax.Node) []*ir.Node { return l.statements(n.Fields("List")) }

func (l *lowerer) statements(nodes []*syntax.Node) []*ir.Node {
	var body []*ir.Node
	for _, n := range nodes {
		if n.Is("DeclStmt") {
			body = append(body, l.specs(n.Field("Decl"))...)
		} else if lowered := l.statement(n); lowered != nil {
			body = append(body, lowered)
		}
	}
	return body
}

// statement lowers a statement, or returns nil for one that does not matter.
func (l *lowerer) statement(n *syntax.Node) *ir.Node {
	switch n.Kind {
	case "ExprStmt":
		return l.callStatement(n.Field("X"))
	case "AssignStmt", "IncDecStmt":
		return l.assignment(n)
	case "BlockStmt":
		return ir.At(n, ir.Block).Holding(l.block(n))
	case "LabeledStmt":
		return ir.At(n, ir.Block).Holding(l.statements(n.Fields("Stmt")))
	case "IfStmt":
		return l.afterInit(n, l.ifStatement)
	case "SwitchStmt":
		return l.afterInit(n, l.switchStatement)
	case "RangeStmt":
		return l.rangeStatement(n)
	case "ForStmt":
		return l.forLoop(n)
	case "ReturnStmt":
		return ir.At(n, ir.Return, l.tuple(n.Fields("Results")))
	case "BranchStmt":
		if n.Text == "continue" {
			return ir.At(n, ir.Continue)
		}
		return ir.At(n, ir.Break)
	case "EmptyStmt":
		return nil
	default:
		return l.control(n)
	}
}

// control lowers a statement whose parts may run at any time, or any number of times.
func (l *lowerer) control(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Control)
	for _, part := range n.Children {
		switch {
		case part.Is("CaseClause", "CommClause"):
			node.Body = append(node.Body, l.control(part))
		case strings.HasSuffix(part.Kind, "Stmt"):
			node.Body = append(node.Body, l.statements([]*syntax.Node{part})...)
		default:
			node.Body = append(node.Body, l.expression(part))
		}
	}
	return node
}

func (l *lowerer) assignment(n *syntax.Node) *ir.Node {
	if n.Is("IncDecStmt") {
		return ir.At(n, ir.Assign, l.expression(n.Field("X"))).With(ir.Updates)
	}
	l.mocks[n.Field("Lhs").Source()] = l.isMock(n.Field("Rhs"))
	if l.isChecker(n.Field("Rhs")) {
		l.checkers[n.Field("Lhs").Source()] = true
		return ir.At(n, ir.Assign, l.tuple(n.Fields("Lhs")), ir.At(n.Field("Rhs"), ir.Scalar).With(ir.Opaque)).With(ir.Declares)
	}
	node := ir.At(n, ir.Assign, l.tuple(n.Fields("Lhs")), l.tuple(n.Fields("Rhs")))
	switch n.Field("Tok").Source() {
	case ":=":
		return node.With(ir.Declares)
	case "=":
		return node
	}
	return node.With(ir.Updates)
}

// afterInit lowers an if or a switch, in a block with the statement that it starts with.
func (l *lowerer) afterInit(n *syntax.Node, lower func(*syntax.Node) *ir.Node) *ir.Node {
	if n.Field("Init") == nil {
		return lower(n)
	}
	return ir.At(n, ir.Block).Holding(append(l.statements(n.Fields("Init")), lower(n)))
}

// platform matches a condition on the machine that a test runs on.
var platform = regexp.MustCompile(`\bGO(OS|ARCH)\b`)

func (l *lowerer) ifStatement(n *syntax.Node) *ir.Node {
	condition := n.Field("Cond")
	// An assertion of testify's returns true in a test that passes.
	if check := l.testify(condition); check != nil {
		return ir.At(n, ir.Block).Holding(append([]*ir.Node{check}, l.block(n.Field("Body"))...))
	}
	if check := l.testify(condition.Field("X")); check != nil && condition.Field("Op").Source() == "!" {
		return ir.At(n, ir.Block).Holding(append([]*ir.Node{check}, l.statements(n.Fields("Else"))...))
	}
	node := ir.At(n, ir.If, l.expression(condition)).Holding(l.block(n.Field("Body")))
	if otherwise := n.Field("Else"); otherwise != nil {
		node.Kids = append(node.Kids, ir.At(otherwise, ir.Block).Holding(l.statements(n.Fields("Else"))))
	}
	if platform.MatchString(condition.Source()) {
		// What follows may hold on some machines only.
		return ir.At(n, ir.Block).Holding([]*ir.Node{node, ir.At(nil, ir.Break)})
	}
	return node
}

// maxClauses bounds the clauses of a switch that is read as a chain of ifs.
const maxClauses = 32

func (l *lowerer) switchStatement(n *syntax.Node) *ir.Node {
	tag, clauses := n.Field("Tag"), n.Field("Body").Fields("List")
	tests := 0
	for _, clause := range clauses {
		tests += len(clause.Fields("List"))
	}
	if tests > maxClauses || strings.Contains(tag.Source(), "(") || strings.Contains(n.Text, "fallthrough") {
		return l.control(n)
	}
	rest := ir.At(n, ir.Block)
	if at := slices.IndexFunc(clauses, func(clause *syntax.Node) bool { return clause.Field("List") == nil }); at >= 0 {
		rest.Body = l.statements(clauses[at].Fields("Body"))
	}
	for _, clause := range slices.Backward(clauses) {
		var condition *ir.Node
		for _, value := range clause.Fields("List") {
			test := l.expression(value)
			if tag != nil {
				test = operation(value, l.expression(tag), "==", test)
			}
			if condition != nil {
				test = operation(value, condition, "||", test)
			}
			condition = test
		}
		if condition != nil {
			branch := ir.At(clause, ir.If, condition, rest).Holding(l.statements(clause.Fields("Body")))
			rest = ir.At(n, ir.Block).Holding([]*ir.Node{branch})
		}
	}
	return rest
}

// operation returns an operator's node that the source does not spell.
func operation(at *syntax.Node, left *ir.Node, operator string, right *ir.Node) *ir.Node {
	return ir.At(at, ir.Operator, left, right).Called(operator).Written("", " "+operator+" ", "")
}

// rangeStatement lowers a loop over a collection. Variables that it does not declare are unknown after it.
func (l *lowerer) rangeStatement(n *syntax.Node) *ir.Node {
	loop := l.rangeLoop(n, n.Field("Key"), n.Field("Value"), n.Field("X"))
	if n.Field("Tok").Source() != "=" {
		return loop
	}
	return ir.At(n, ir.Block).Holding([]*ir.Node{ir.At(nil, ir.Assign, loop.Kid(0)), loop})
}

// rangeLoop lowers a loop over a collection. Either variable may be nil.
func (l *lowerer) rangeLoop(n, key, value, over *syntax.Node) *ir.Node {
	name, pattern := ir.Entries, l.tuple(slices.DeleteFunc([]*syntax.Node{key, value}, func(v *syntax.Node) bool { return v == nil }))
	switch {
	case key == nil:
		name, pattern = ir.Keys, ir.At(nil, ir.Name).Called("_")
	case key.Text == "_" && value != nil:
		name, pattern = ir.Values, pattern.Kid(1)
	case value == nil:
		// A row is then known by its place, and shown as that element of the table.
		pattern = ir.At(nil, ir.List, pattern, ir.At(nil, ir.Name).Called(over.Source()+"["+key.Text+"]"))
	}
	return ir.At(n, ir.Loop, pattern, ir.At(over, ir.Sequence, l.expression(over)).Called(name)).Holding(l.block(n.Field("Body")))
}

// forLoop reads a loop that counts through a slice as one that ranges over it.
func (l *lowerer) forLoop(n *syntax.Node) *ir.Node {
	index, over := n.Field("Init").Field("Lhs"), n.Field("Cond").Field("Y").Field("Args")
	i := index.Source()
	if n.Field("Init").Source() == i+" := 0" && n.Field("Cond").Source() == i+" < len("+over.Source()+")" && n.Field("Post").Source() == i+"++" {
		return l.rangeLoop(n, index, nil, over)
	}
	return l.control(n)
}
