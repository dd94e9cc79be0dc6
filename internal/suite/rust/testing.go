package rust

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

var (
	testAttribute = regexp.MustCompile(`^#\[\s*((\w+::)*(\w*test|test_case|test_matrix|quickcheck)\s*[\](]|cfg_attr\(.*, *(\w+::)*test\))`)
	testsOnly     = regexp.MustCompile(`^#\[cfg\((all\((.*, *)?)?test\b`)
	never         = regexp.MustCompile(`^#\[cfg\((any\(\)|(?i:false|ignore|never|disabled))\)\]`)
	// unusual matches a condition that does not hold in an ordinary build.
	unusual = regexp.MustCompile(`\b(windows|target_\w+|miri|loom)\b|\bnot\((feature|unix)`)
	// usual matches the parts of a condition that do.
	usual = regexp.MustCompile(`not\((windows|miri|loom|target_\w+ *= *"[^"]*")\)|target_pointer_width *= *"64"`)
)

func isUnusual(condition string) bool {
	return unusual.MatchString(usual.ReplaceAllString(condition, ""))
}

func (it item) has(attribute *regexp.Regexp) bool {
	return slices.ContainsFunc(it.attributes, func(n *syntax.Node) bool { return attribute.MatchString(n.Text) })
}

// isForTests reports whether an item is a test, or is compiled only for tests.
func (it item) isForTests() bool {
	return it.has(testsOnly) || it.has(testAttribute) || it.Is("mod_item") && listed(" test tests ", it.Field("name").Source())
}

// constrain applies the cfg attributes of a test or a module. What holds only in some
// builds is kept whole.
func (it item) constrain(node *ir.Node) {
	if it.has(never) {
		node.Def.Skip = "is never compiled"
	}
	if slices.ContainsFunc(it.attributes, func(n *syntax.Node) bool { return strings.HasPrefix(n.Text, "#[cfg(") && isUnusual(n.Text) }) {
		node.Flags |= ir.Altered
	}
}

// markTest makes a function a test or a fixture, if its attributes say so.
func (l *lowerer) markTest(it item, node *ir.Node) {
	if it.attribute("fixture") != nil {
		node.Flags |= ir.Fixture
	}
	if !it.has(testAttribute) {
		return
	}
	node.Kind = ir.Test
	it.constrain(node)
	if it.attribute("ignore") != nil {
		node.Def.Skip = "is marked #[ignore]"
	}
	l.tables(it, node)
	if panics := it.attribute("should_panic"); panics != nil {
		message := panics.Field("value")
		if message == nil {
			message = panics.Field("arguments").First("string_literal")
		}
		expectPanic(node, message.Source())
	}
}

// expectPanic makes an assertion of a test's one statement. With more, it is not known
// which of them panics.
func expectPanic(test *ir.Node, message string) {
	var only *ir.Node
	if len(test.Body) == 1 {
		only = test.Body[0]
	}
	if only.Is(ir.Assign) && only.Type == nil {
		only = only.Kid(1)
	}
	if !only.Is(ir.Call) && !only.Is(ir.Index) && !only.Is(ir.Operator) || len(test.Def.Tables) > 0 {
		test.Flags |= ir.Altered
		return
	}
	claim := " " + lang.Find(lang.Rust).Raises + " panic"
	if message != "" {
		claim += lang.Matching + message
	}
	test.Body[0] = &ir.Node{Kind: ir.Assert, Start: only.Start, End: only.End, Kids: []*ir.Node{only}, Texts: []string{"assert (", claim + ")"}}
}

// expectedName holds what a test_case gives after =>. No variable can have that name.
const expectedName = "expected result"

var caseAttribute = regexp.MustCompile(`^#\[(?:case(?:::(\w+))?|(?:\w+::)?test_case)\(`)

// tables reads the cases of rstest and test_case. A test with any that cannot be read has none.
func (l *lowerer) tables(it item, test *ir.Node) {
	pattern, rows := ir.At(nil, ir.List), ir.At(nil, ir.List).With(ir.Frozen)
	cases := ir.At(nil, ir.Loop, pattern, rows)
	var values []*ir.Node
	for _, param := range itemsOf(it.Field("parameters")) {
		name := l.pattern(param.Field("pattern"))
		if given := l.array(inside(param.attribute("values").Field("arguments"))); given != nil && len(given.Children) > 0 {
			values = append(values, ir.At(param.attributes[0], ir.Loop, name, l.list(param.attributes[0], given)))
		} else if param.attribute("case") != nil || it.attribute("rstest") == nil {
			pattern.Kids = append(pattern.Kids, name)
		}
	}
	results := 0
	for i, attribute := range it.attributes {
		match := caseAttribute.FindStringSubmatch(attribute.Text)
		if match == nil {
			if len(rows.Kids) > 0 && slices.ContainsFunc(it.attributes[i:], func(n *syntax.Node) bool { return caseAttribute.MatchString(n.Text) }) {
				test.Flags, test.Def.Skip = test.Flags|ir.Altered, "" // the attribute is about one case
				return
			}
			continue
		}
		row := l.row(attribute, match[1])
		if row == nil || len(row.Kids) != len(pattern.Kids) && len(row.Kids) != len(pattern.Kids)+1 {
			test.Flags |= ir.Altered
			return
		}
		if len(rows.Kids) == 0 {
			cases.Start = attribute.Start
		}
		rows.Kids, cases.End, results = append(rows.Kids, row), attribute.End(), results+len(row.Kids)-len(pattern.Kids)
	}
	if results > 0 {
		last := len(test.Body) - 1
		if results < len(rows.Kids) || last < 0 || !test.Body[last].Is(ir.Return) || len(test.Body[last].Kids) == 0 {
			test.Flags |= ir.Altered
			return
		}
		expected := ir.At(nil, ir.Name).Called(expectedName)
		pattern.Kids = append(pattern.Kids, expected)
		returned := test.Body[last]
		returned.Kind, returned.Kids, returned.Texts = ir.Assert, append(returned.Kids, expected), []string{"assert_eq!(", ", ", ")"}
	}
	if len(rows.Kids) > 0 {
		test.Def.Tables = append(test.Def.Tables, cases)
	}
	test.Def.Tables = append(test.Def.Tables, values...)
}

// row reads (arguments => result ; "name"), or returns nil if it says anything else.
func (l *lowerer) row(attribute *syntax.Node, name string) *ir.Node {
	text, start := inside(attribute.Child(0).Field("arguments"))
	code, title, _ := l.language.Lex(text).Cut(";")
	if title.Len() > 0 {
		name = strings.Trim(title.String(), `"`)
	}
	text = text[:code.At(-1).End()]
	if arrow := code.Index("=>"); arrow >= 0 {
		if listed(" matches panics is it with using ignore inconclusive ", code.At(arrow+1).Text) {
			return nil
		}
		text = text[:code.At(arrow).At] + ", " + text[code.At(arrow).End():]
	}
	values := l.array(text, start)
	if values == nil {
		return nil
	}
	return ir.At(attribute, ir.Row, ir.Each(values.Children, l.expression)...).Called(name)
}
