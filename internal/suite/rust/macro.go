package rust

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

const (
	failures = " panic unreachable unimplemented todo bail "
	printers = " print println eprint eprintln dbg "

	// maxMacroDepth bounds macros within macros. Each level is parsed again.
	maxMacroDepth = 16
	// A file's macros may cost minExpansionBytes of parsing, and expansionsPerByte for each of its bytes.
	minExpansionBytes = 64 << 10
	expansionsPerByte = 8
	// parseBytes is what starting a parse counts as.
	parseBytes = 32
)

// macroOf returns the macro invocation that a statement consists of, or nil.
func macroOf(n *syntax.Node) *syntax.Node {
	if n.Is("expression_statement") {
		n = n.Child(0)
	}
	if n.Is("macro_invocation") && len(n.First("token_tree").Source()) >= len("()") {
		return n
	}
	return nil
}

// macroName returns the last name in the path of an invocation's macro, or "".
func macroName(n *syntax.Node) string {
	return typePath(n.Field("macro")).LastName()
}

// inside returns what a pair of brackets holds, and its offset.
func inside(brackets *syntax.Node) (text string, start int) {
	if len(brackets.Source()) < len("()") {
		return "", 0
	}
	return brackets.Text[1 : len(brackets.Text)-1], brackets.Start + 1
}

// reparse parses a text that is at an offset of the file, between a prefix and a suffix
// that give it a place in the grammar. It returns nil if that has a syntax error.
func (l *lowerer) reparse(prefix, text, suffix string, start int) *syntax.Tree {
	if l.room -= parseBytes + len(text); l.room < 0 || l.depth > maxMacroDepth {
		return nil
	}
	tree, err := l.parse(prefix + text + suffix)
	if err != nil || tree.Root.Broken || len(tree.Damaged) > 0 {
		return nil
	}
	tree.Root.Shift(start - len(prefix))
	for _, comment := range tree.Comments {
		comment.Start += start - len(prefix)
	}
	return tree
}

// array parses a list of expressions as an array, or returns nil.
func (l *lowerer) array(text string, start int) *syntax.Node {
	if tree := l.reparse("[", text, "\n];", start); tree != nil && len(tree.Root.Children) == 1 && tree.Root.Child(0).Child(0).Is("array_expression") {
		return tree.Root.Child(0).Child(0)
	}
	return nil
}

// block parses statements as a block, or returns nil.
func (l *lowerer) block(text string, start int) *syntax.Node {
	if tree := l.reparse("fn f(){", text, "\n}", start); tree != nil && len(tree.Root.Children) == 1 {
		return tree.Root.Child(0).Field("body")
	}
	return nil
}

// capture matches a hole of a format string that names a variable.
var capture = regexp.MustCompile(`\{([\pL_]\w*)(:[^}]*)?\}`)

// macro lowers an invocation that is an expression.
func (l *lowerer) macro(n *syntax.Node) *ir.Node {
	l.depth++
	defer func() { l.depth-- }()
	name, tokens := macroName(n), n.First("token_tree")
	if block := l.expandBlock(n); block != nil {
		node := ir.At(n, ir.Block)
		if only := block.Child(0); len(block.Children) == 1 && !only.Is("expression_statement", "let_declaration") {
			node = ir.At(n, ir.Wrap, l.expression(only)).With(ir.Brackets).Written("(", ")")
		} else {
			node.Body = l.body(block, false)
		}
		return usesMacro(node, n)
	}
	text, start := inside(tokens)
	if items := l.language.Lex(text).Items(); strings.HasSuffix(name, "matches") && len(items) > 1 && !strings.Contains(text, " if ") {
		text = text[:items[0].At(-1).End()] // what follows is a pattern
	}
	callee := ir.At(n.Field("macro"), ir.Name).Called(name + "!")
	arguments := l.array(text, start)
	if arguments == nil {
		return ir.At(n, ir.Call, append([]*ir.Node{callee}, l.loose(tokens)...)...).With(ir.Opaque)
	}
	node := l.list(n, arguments)
	if name == "vec" {
		return node
	}
	node.Kind, node.Kids = ir.Call, append([]*ir.Node{callee}, node.Kids...)
	if format := arguments.First("string_literal", "raw_string_literal"); format != nil && (strings.Contains(name, "format") || strings.Contains(name, "write")) {
		for _, hole := range capture.FindAllStringSubmatch(format.Text, -1) {
			node.Flags |= ir.Opaque
			node.Kids = append(node.Kids, ir.At(format, ir.Name).Called(hole[1]))
		}
		if strings.Contains(format.Text, "?}") {
			callee.Name = "debug!" // it does not go through Display
		}
	}
	if name == "line" || name == "include_str" || name == "include_bytes" {
		node.Flags |= ir.Opaque
	}
	return node
}

// usesMacro makes a macro's definition part of the set-up of a test that is shown whole.
func usesMacro(node *ir.Node, invocation *syntax.Node) *ir.Node {
	node.Def = &ir.Def{Uses: []*ir.Node{ir.At(invocation.Field("macro"), ir.Name).Called(macroName(invocation) + "!")}}
	return node
}

// macroStatement lowers an invocation that is a statement.
func (l *lowerer) macroStatement(n *syntax.Node) *ir.Node {
	l.depth++
	defer func() { l.depth-- }()
	if block := l.expandBlock(n); block != nil {
		return usesMacro(ir.At(n, ir.Block).Holding(l.body(block, false)), n)
	}
	name, call := strings.TrimPrefix(macroName(n), "debug_"), l.macro(n)
	operands := call.Kids[min(1, len(call.Kids)):]
	// A macro that the file defines means what it says there, whatever its name.
	standard := call.Is(ir.Call) && !call.Has(ir.Opaque) && l.macros[macroName(n)] == nil
	switch {
	case listed(failures, name):
		return ir.At(n, ir.Fail, operands...)
	case listed(printers, name):
		return ir.At(n, ir.Other, operands...)
	case standard && name == "assert" && len(operands) > 0:
		return ir.At(n, ir.Assert, operands[0]).Written("assert!(", ")")
	case standard && listed(" assert_eq assert_ne ", name) && len(operands) > 1:
		call.Kids = call.Kids[:3]
		call.Kids[0].Written(name + "!")
		return ir.At(n, ir.Assert, call.Written("", "(", ", ", ")")).Written("", "")
	case strings.Contains(name, "assert"):
		return ir.At(n, ir.Assert, call.With(ir.Opaque))
	}
	return call
}

// loose picks the names and calls out of tokens that are in no known grammar.
func (l *lowerer) loose(tokens *syntax.Node) []*ir.Node {
	var found []*ir.Node
	end := 0
	for _, token := range tokens.All() {
		gap := ""
		var last *ir.Node
		if len(found) > 0 && end <= token.Start {
			last, gap = found[len(found)-1], strings.TrimSpace(tokens.Text[end-tokens.Start:token.Start-tokens.Start])
		}
		end = token.End()
		continues := last != nil && !last.Is(ir.Other)
		switch {
		case token.Is("token_tree") && continues && gap == "" && token.Text[0] == '(':
			found[len(found)-1] = ir.At(token, ir.Call, append([]*ir.Node{last}, l.loose(token)...)...).With(ir.Opaque)
		case token.Is("token_tree") && last.Is(ir.Name) && gap == "!":
			last.Name += "!"
			found[len(found)-1] = ir.At(token, ir.Call, append([]*ir.Node{last}, l.loose(token)...)...).With(ir.Opaque)
		case token.Is("identifier") && last != nil && slices.Contains([]string{".", "::", "?."}, gap):
			found[len(found)-1] = ir.At(token, ir.Member, last).Called(token.Text)
		case token.Is("identifier", "crate"):
			found = append(found, ir.At(token, ir.Name).Called(token.Text))
		default:
			found = append(found, ir.At(token, ir.Other, l.loose(token)...).With(ir.Opaque))
		}
	}
	return found
}

// itemMacro lowers an invocation among the items of a file or a module.
func (l *lowerer) itemMacro(n *syntax.Node) []*ir.Node {
	l.depth++
	defer func() { l.depth-- }()
	name, tokens := macroName(n), n.First("token_tree")
	makesTests := slices.ContainsFunc(l.macros[name], func(r rule) bool { return strings.Contains(r.template, "test]") })
	if l.inTests || makesTests {
		if text, start := l.expand(n); text != "" {
			if tree := l.reparse("", text, "", start); tree != nil {
				l.file.AddComments(tree.Comments)
				return l.items(tree.Root)
			}
		}
	}
	// A macro such as cfg_if may only stand around items.
	if text, start := inside(tokens); wrapsItems.MatchString(text) {
		if tree := l.reparse("", text, "", start); tree != nil {
			return l.items(tree.Root)
		}
	}
	switch {
	case listed(" lazy_static thread_local ", name) || !l.inTests && !makesTests:
		return nil
	case listed(" assert assert_eq assert_ne ", name):
		return l.statement(n)
	}
	// It is taken to make tests.
	test := ir.At(n, ir.Test).Called(tokens.First("identifier").Source()).Holding([]*ir.Node{l.macro(n)})
	test.Def = &ir.Def{Line: n.Start}
	return []*ir.Node{test.With(ir.Altered)}
}

var wrapsItems = regexp.MustCompile(`\b(fn|mod|use|impl|struct) `)
