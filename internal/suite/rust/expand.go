package rust

import (
	"regexp"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// A macro_rules that a file defines is expanded as text, which is added to the end of
// the file and lowered as any other code is.

// rule is one of a macro's rules. Both parts are without their brackets.
type rule struct{ pattern, template string }

// define records a macro, and returns a function that stands for it where it is not expanded.
func (l *lowerer) define(it item) *ir.Node {
	node := l.definition(it, ir.Func)
	var rules []rule
	for _, written := range it.Children {
		if written.Is("macro_rule") {
			pattern, _ := inside(written.Field("left"))
			template, _ := inside(written.Field("right"))
			rules = append(rules, rule{pattern, template})
			node.Body = append(node.Body, ir.At(written, ir.Assert, l.loose(written.Field("right"))...).With(ir.Opaque))
		}
	}
	l.macros[node.Name] = rules
	node.Name += "!"
	return node.With(ir.Altered)
}

// expandBlock expands an invocation as statements. It returns nil if it cannot.
func (l *lowerer) expandBlock(n *syntax.Node) *syntax.Node {
	text, start := l.expand(n)
	if text == "" {
		return nil
	}
	tree := l.reparse("fn f(){", text, "\n}", start)
	if tree == nil || len(tree.Root.Children) != 1 {
		return nil
	}
	l.file.AddComments(tree.Comments)
	return tree.Root.Child(0).Field("body")
}

// localName matches a variable that a template declares.
var localName = regexp.MustCompile(`\b(?:let|for) (?:mut )?(\w+)`)

// expand returns the text that an invocation stands for, or "", and its offset in the file.
func (l *lowerer) expand(n *syntax.Node) (text string, start int) {
	rules := l.macros[macroName(n)]
	if len(rules) == 0 || l.depth > maxMacroDepth {
		return "", 0
	}
	arguments, offset := inside(n.First("token_tree"))
	input := l.language.Lex(arguments)
	for _, r := range rules {
		e := expansion{language: l.language, offset: offset, room: &l.room, origins: []ir.Origin{{From: n.Start}}}
		bound := fragments{}
		l.room -= len(r.pattern)
		if rest, matches := e.match(l.language.Lex(r.pattern), input, bound); !matches || rest.Len() > 0 {
			continue
		}
		for _, local := range localName.FindAllStringSubmatch(r.template, -1) {
			if input.Mentions(local[1]) && !strings.Contains(r.pattern, "ident") {
				return "", 0 // as text, the template's variable would hide the caller's
			}
		}
		if !e.write(r.template, bound) {
			break
		}
		return e.text.String(), l.file.Append(e.text.String(), e.origins)
	}
	return "", 0
}

// fragment is what a variable of a pattern matched: tokens, or for a variable in a
// repetition, one fragment for each round.
type fragment struct {
	code     lang.Code
	kind     string
	rounds   []fragment
	repeated bool
}

type fragments map[string]fragment

// expansion is one use of a rule.
type expansion struct {
	language *lang.Language
	// offset is that of the invocation's arguments, and room what the file's macros may still cost.
	offset  int
	room    *int
	depth   int
	text    strings.Builder
	origins []ir.Origin
}

// variable returns the name of the $variable that code starts with, and what follows it.
func variable(code lang.Code) (name string, rest lang.Code) {
	first := code.At(0).Text
	switch {
	case first == "$" && code.At(1).Kind == lang.TokenWord:
		return code.At(1).Text, code.From(2)
	case len(first) > 1 && first[0] == '$':
		return first[1:], code.From(1)
	}
	return "", code
}

// repetition takes apart the $(...),* that code starts with.
func repetition(code lang.Code) (body lang.Code, separator string, rest lang.Code, found bool) {
	body, rest, found = code.Group(1)
	if !found || code.At(0).Text != "$" || code.At(1).Text != "(" {
		return body, "", code, false
	}
	for rest.Len() > 0 && !strings.ContainsAny(rest.At(0).Text, "*+?") {
		separator, rest = separator+rest.At(0).Text, rest.From(1)
	}
	return body, separator, rest.From(1), true
}

// match binds the variables of a pattern to the start of input, and returns the rest.
func (e *expansion) match(pattern, input lang.Code, bound fragments) (lang.Code, bool) {
	e.depth++
	defer func() { e.depth-- }()
	for pattern.Len() > 0 {
		if *e.room--; *e.room < 0 || e.depth > maxMacroDepth {
			return input, false
		}
		if body, separator, rest, found := repetition(pattern); found {
			input, pattern = e.matchRounds(body, separator, input, bound), rest
			continue
		}
		if name, rest := variable(pattern); name != "" {
			kind := rest.At(1).Text
			length := fragmentLength(kind, input)
			if length == 0 {
				return input, false
			}
			bound[name], input, pattern = fragment{code: input.Slice(0, length), kind: kind}, input.From(length), rest.From(2)
			continue
		}
		if pattern.At(0).Text != input.At(0).Text {
			return input, false
		}
		wanted, afterWanted, isGroup := pattern.Group(0)
		given, afterGiven, isGiven := input.Group(0)
		if !isGroup || !isGiven {
			pattern, input = pattern.From(1), input.From(1)
			continue
		}
		if rest, matches := e.match(wanted, given, bound); !matches || rest.Len() > 0 {
			return input, false
		}
		pattern, input = afterWanted, afterGiven
	}
	return input, true
}

// matchRounds matches the body of a repetition as often as it can, and returns the rest.
func (e *expansion) matchRounds(body lang.Code, separator string, input lang.Code, bound fragments) lang.Code {
	for _, name := range variableNames(body) {
		bound[name] = fragment{repeated: true}
	}
	for next := input; ; {
		round := fragments{}
		rest, matches := e.match(body, next, round)
		if !matches || rest.Len() == next.Len() {
			return input
		}
		for name, matched := range round {
			bound[name] = fragment{repeated: true, rounds: append(bound[name].rounds, matched)}
		}
		input, next = rest, rest
		if separator != "" && rest.At(0).Text != separator {
			return input
		} else if separator != "" {
			next = rest.From(1)
		}
	}
}

func variableNames(code lang.Code) []string {
	var names []string
	for i := range code.Len() {
		if name, _ := variable(code.From(i)); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// fragmentLength returns how many tokens at the start of input make a fragment of a kind.
func fragmentLength(kind string, input lang.Code) int {
	first := input.At(0)
	switch {
	case input.Len() == 0 || kind == "vis" || kind == "item":
		return 0
	case kind == "ident" && first.Kind != lang.TokenWord:
		return 0
	case kind == "literal" && first.Text == "-":
		return min(2, input.Len())
	case kind == "literal" && first.Kind != lang.TokenNumber && first.Kind != lang.TokenString && first.Text != "true" && first.Text != "false":
		return 0
	case listed(" ident literal lifetime tt block ", kind):
		if _, after, isGroup := input.Group(0); isGroup {
			return input.Len() - after.Len()
		}
		return 1
	case kind == "expr" && first.Kind == lang.TokenOperator && !listed(" - ! & && * | || .. < ", first.Text):
		return 0
	}
	for i, token := range input.Outer() {
		if listed(" , ; => ", token.Text) || kind != "expr" && listed(" = : ", token.Text) {
			return i
		}
	}
	return input.Len()
}

// write adds a template with its variables filled in, and reports whether all were bound.
func (e *expansion) write(template string, bound fragments) bool {
	e.depth++
	defer func() { e.depth-- }()
	written := 0
	for code := e.language.Lex(template); code.Len() > 0; {
		body, separator, rest, repeats := repetition(code)
		name := ""
		if !repeats {
			name, rest = variable(code)
		}
		if !repeats && name == "" {
			code = code.From(1)
			continue
		}
		e.text.WriteString(template[written:code.At(0).At])
		written = code.At(code.Len() - rest.Len() - 1).End()
		if repeats && !e.writeRounds(template[code.At(1).End():max(code.At(1).End(), body.At(-1).End())], separator, bound) || !repeats && !e.writeFragment(name, bound) {
			return false
		}
		code = rest
	}
	e.text.WriteString(template[written:])
	*e.room -= len(template)
	return *e.room > e.text.Len()
}

func (e *expansion) writeRounds(body, separator string, bound fragments) bool {
	names, count := variableNames(e.language.Lex(body)), 0
	for _, name := range names {
		count = max(count, len(bound[name].rounds))
	}
	for i := range count {
		round := fragments{}
		for _, name := range names {
			if round[name] = bound[name]; i < len(bound[name].rounds) {
				round[name] = bound[name].rounds[i]
			}
		}
		if i > 0 {
			e.text.WriteString(separator + " ")
		}
		if e.depth > maxMacroDepth || !e.write(body, round) {
			return false
		}
	}
	return true
}

func (e *expansion) writeFragment(name string, bound fragments) bool {
	if name == "crate" {
		e.text.WriteString(name)
		return true
	}
	matched := bound[name]
	text := matched.code.String()
	// An expression stays one operand, wherever it is put.
	for i, token := range matched.code.Outer() {
		isMacro := token.Text == "!" && i > 0
		if matched.kind == "expr" && (token.Kind == lang.TokenOperator && !isMacro && !listed(" . :: ? ", token.Text) || token.Text == "as") {
			text = "(" + text + ")"
			break
		}
	}
	e.origins = append(e.origins, ir.Origin{At: e.text.Len(), From: e.offset + int(matched.code.At(0).At)})
	e.text.WriteString(text)
	return text != "" && *e.room > e.text.Len()
}
