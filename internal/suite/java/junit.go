package java

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

const (
	testAnnotations = " Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory Property CartesianTest RetryingTest "
	// inertAnnotations leave a test's results alone, as a locale or a condition would not.
	inertAnnotations = testAnnotations + "Override SuppressWarnings Deprecated SafeVarargs DisplayName DisplayNameGeneration Tag Tags Order" +
		" Timeout Nested Category RunWith ExtendWith TestInstance TestMethodOrder FixMethodOrder Execution Isolated ResourceLock" +
		" Parameters ParameterizedClass Disabled Ignore SneakyThrows Slf4j NullMarked NullUnmarked GwtCompatible GwtIncompatible J2ktIncompatible "
	skipped = "is marked as skipped"
)

func annotations(n *syntax.Node) []*syntax.Node { return n.First("modifiers").All() }

// nameOf returns an annotation's name without its package.
func nameOf(annotation *syntax.Node) string {
	name := annotation.Field("name").Source()
	return name[strings.LastIndex(name, ".")+1:]
}

// annotation returns a declaration's first annotation that has one of some names, or nil.
func annotation(n *syntax.Node, names string) *syntax.Node {
	for _, found := range annotations(n) {
		if among(" "+names+" ", nameOf(found)) {
			return found
		}
	}
	return nil
}

// element returns what an annotation gives for a key, or nil.
func element(annotation *syntax.Node, key string) *syntax.Node {
	for _, given := range annotation.Field("arguments").All() {
		if given.Is("element_value_pair") && given.Field("key").Source() == key {
			return given.Field("value")
		}
		if !given.Is("element_value_pair") && key == "value" {
			return given
		}
	}
	return nil
}

// elements is element for an array, whose braces one value may do without.
func elements(annotation *syntax.Node, key string) []*syntax.Node {
	switch given := element(annotation, key); {
	case given == nil:
		return nil
	case given.Is("element_value_array_initializer"):
		return given.Children
	default:
		return []*syntax.Node{given}
	}
}

func alters(annotation *syntax.Node) bool {
	name := nameOf(annotation)
	return !among(inertAnnotations, name) && !strings.HasSuffix(name, "Source")
}

// test returns a method as a test, or nil if it is none.
func (l *lowerer) test(n *syntax.Node, method *ir.Node, siblings []*syntax.Node) *ir.Node {
	marker := annotation(n, testAnnotations)
	if marker == nil && !l.isPlainTest(n, method) {
		return nil
	}
	test, def := *method, *method.Def
	test.Kind, test.Def = ir.Test, &def
	if annotation(n, "Disabled Ignore") != nil || element(marker, "enabled").Is("false") {
		def.Skip = skipped
	} else if annotation(n, "ExpectedToFail") != nil {
		def.Skip = "is expected to fail"
	}
	if slices.ContainsFunc(annotations(n), alters) || annotation(n, "TestFactory ExtendWith") != nil {
		test.Flags |= ir.Altered
	}
	if table := l.table(n, &test, siblings); table != nil {
		def.Tables = one(table)
	}
	if expected := append(elements(marker, "expected"), elements(marker, "expectedExceptions")...); len(expected) > 0 {
		expectError(&test, expected)
	}
	return &test
}

// isPlainTest reports whether a method is a test by JUnit 3's rule, or by that of a
// TestNG class that is annotated as a whole.
func (l *lowerer) isPlainTest(n *syntax.Node, method *ir.Node) bool {
	inherits := l.class == nil || len(l.class.Def.Bases) > 0
	annotates := l.imported["Test"] != "" && strings.Contains(l.imported["Test"], "junit") && l.imported["TestCase"] == "" || slices.Contains(l.wildcards, "org.junit.jupiter.api")
	return strings.HasPrefix(method.Name, "test") && len(method.Def.Params) == 0 && n.Field("type").Is("void_type") && n.Field("body") != nil &&
		slices.Contains(l.modifiers(n), "public") && (inherits && !annotates || strings.Contains(l.imported["Test"], "testng"))
}

// expectError makes an assertion of a test's last statement, if only that can be
// where the error comes from. The variables before it are written into it.
func expectError(test *ir.Node, classes []*syntax.Node) {
	last := len(test.Body) - 1
	if last < 0 || len(classes) > 1 || slices.ContainsFunc(test.Body[:last], func(n *ir.Node) bool { return !n.Has(ir.Declares) }) {
		test.Flags |= ir.Altered
		return
	}
	call := test.Body[last]
	if call.Has(ir.Declares) {
		call = call.Kid(1)
	}
	if !call.Is(ir.Call) {
		test.Flags |= ir.Altered
		return
	}
	test.Body = append(slices.Clone(test.Body[:last]), throwing(classes[0].Text, call))
}

func markSetUp(n *syntax.Node, method *ir.Node) {
	switch {
	case annotation(n, "BeforeAll BeforeClass BeforeSuite BeforeTest") != nil:
		method.Flags |= ir.SetUp | ir.Altered // what it makes is shared with other tests, which may change it
	case annotation(n, "Before BeforeEach BeforeMethod") != nil, method.Name == "setUp" && len(method.Def.Params) == 0:
		method.Flags |= ir.SetUp
	}
}

// collect decides whether a class's tests run, and under what.
func (l *lowerer) collect(n *syntax.Node, class *ir.Node) {
	hasTests := slices.ContainsFunc(class.Body, func(member *ir.Node) bool { return member.Is(ir.Test) || member.Has(ir.Runs) })
	inheritsTests := slices.ContainsFunc(class.Def.Bases, func(base *ir.Node) bool {
		return strings.Contains(base.LastName(), "Test") || testName.MatchString(class.Name)
	})
	if !hasTests && !inheritsTests && annotation(n, "Nested") == nil {
		return
	}
	if n.Is("class_declaration") && !slices.Contains(l.modifiers(n), "abstract") && (hasTests || annotation(n, "Nested") != nil || testName.MatchString(class.Name)) {
		class.Flags |= ir.Runs
	}
	if annotation(n, "Disabled Ignore") != nil {
		class.Def.Skip = skipped
	}
	for _, found := range annotations(n) {
		if alters(found) {
			setting := ir.At(found, ir.Func).With(ir.SetUp | ir.Altered)
			setting.Def = &ir.Def{}
			class.Body = append(class.Body, setting)
		}
	}
	l.parameterize(n, class)
}

// parameterize gives a class the table of JUnit 4's @Parameters, whose rows go to its
// fields. Any other constructor with statements is set-up.
func (l *lowerer) parameterize(n *syntax.Node, class *ir.Node) {
	var provider *syntax.Node
	fields := map[string]*ir.Node{}
	pattern := ir.At(nil, ir.List).With(ir.Loose)
	for _, member := range n.Field("body").All() {
		marker := annotation(member, "Parameters Parameter")
		switch {
		case marker == nil:
		case member.Is("method_declaration") && annotation(member, testAnnotations) == nil:
			provider = member
		case member.Is("field_declaration"):
			fields[strings.TrimPrefix(element(marker, "value").Source(), "0")] = l.variable(member.Field("declarator").Field("name"), member.Field("type"))
		}
	}
	for _, position := range []string{"", "1", "2", "3", "4", "5", "6", "7", "8", "9"} {
		if fields[position] == nil {
			break
		}
		pattern.Kids = append(pattern.Kids, fields[position])
	}
	for _, member := range class.Body {
		if !member.Has(ir.Constructor) {
			continue
		}
		if kept := keptParameters(member); provider != nil && kept != nil {
			pattern.Kids = kept
		} else if len(member.Body) > 0 {
			member.Flags |= ir.SetUp
		}
	}
	if provider != nil {
		rows := ir.At(nil, ir.Call, ir.At(provider.Field("name"), ir.Name).Called(provider.Field("name").Source()))
		class.Def.Tables = one(ir.At(nil, ir.Loop, single(pattern), rows))
	}
}

// keptParameters returns the fields that a constructor keeps its parameters in, or
// nil if it does anything else.
func keptParameters(constructor *ir.Node) []*ir.Node {
	params := constructor.Def.Params
	if len(constructor.Body) != len(params) {
		return nil
	}
	fields := make([]*ir.Node, len(params))
	for _, statement := range constructor.Body {
		at := slices.IndexFunc(params, func(param *ir.Node) bool {
			return statement.Kid(1).Is(ir.Name) && param.Kid(0).Name == statement.Kid(1).Name
		})
		if at < 0 || !statement.Is(ir.Assign) || fields[at] != nil {
			return nil
		}
		fields[at] = ir.At(nil, ir.Assign, ir.At(nil, ir.Name).Called(statement.Kid(0).LastName()))
		fields[at].Type = params[at].Type
	}
	return fields
}
