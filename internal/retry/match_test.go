package retry

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/suite/suitetest"
	"exemplar/internal/testcase"
)

// pytestEntry is a test of tests/test_f.py. With a message, it failed on a line.
func pytestEntry(name, message string, line int) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(message))
	failure := ""
	if message != "" {
		failure = fmt.Sprintf(`<failure message="%s">tests/test_f.py:%d: AssertionError</failure>`, &escaped, line)
	}
	return fmt.Sprintf(`<testcase classname="tests.test_f" name="%s">%s</testcase>`, name, failure)
}

// rowsOfTest returns cases that are the rows of test_f.
func rowsOfTest(texts ...string) (examples []testcase.Example) {
	for i, text := range texts {
		origin := testcase.Origin{Path: "tests/test_f.py", Line: i + 1, Kind: testcase.Row, Test: "test_f", TestLine: 10, Row: i + 1}
		examples = append(examples, testcase.Example{Text: text, Origin: origin})
	}
	return examples
}

// applied returns the failed cases with what they gave, and then the notes.
func applied(t require.TestingT, examples []testcase.Example, entries ...string) (lines []string) {
	attempt, err := Apply(lang.Find(lang.Python), lang.Unknown("f"), examples, "<testsuite>"+strings.Join(entries, "")+"</testsuite>")
	require.NoError(t, err)
	for i, e := range attempt.Examples {
		assert.False(t, examples[i].Failed, "the caller's examples are left alone")
		if e.Failed {
			lines = append(lines, e.Text+" <- "+e.Gave)
		}
	}
	return append(lines, attempt.Notes...)
}

func TestShuffledOrFilteredRows(t *testing.T) {
	rows := rowsOfTest("f(1) == True", "f(11) == True", "f(2) == True")
	want := []string{"f(11) == True <- False"}
	failed := pytestEntry("test_f[11-True]", "assert False == True", 11)
	assert.Equal(t, want, applied(t, rows, failed, pytestEntry("test_f[2-True]", "", 0), pytestEntry("test_f[1-True]", "", 0)))
	assert.Equal(t, want, applied(t, rows, failed))

	lists := rowsOfTest("f([1]) == True", "f([2]) == True")
	assert.Equal(t, []string{"test_f[odd] failed: assert False == True"}, applied(t, lists, pytestEntry("test_f[odd]", "assert False == True", 11)))
}

func TestOneRowsResultIsAnothersArgument(t *testing.T) {
	rows := rowsOfTest("f('ab') == 'a_long'", "f('a_long') == 'a_long'")
	failed := pytestEntry("test_f[ab-a_long]", "assert 'x' == 'a_long'", 11)
	want := []string{"f('ab') == 'a_long' <- 'x'"}
	assert.Equal(t, want, applied(t, rows, failed))
	assert.Equal(t, want, applied(t, rows, failed, pytestEntry("test_f[a_long-a_long]", "", 0)))
}

func TestComputedTitles(t *testing.T) {
	rows := rowsOfTest(`f("a", "b") == 1`, `f("c", "b") == 1`)
	for i := range rows {
		origin := &rows[i].Origin
		origin.Path, origin.Test, origin.TestEndLine = "f.test.js", "row.b + row.a", 12
	}
	attempt, err := Apply(lang.Find(lang.JavaScript), lang.Unknown("f"), rows,
		"<testsuite><testcase name='b + c'><failure>Error: boom\n    at x (/app/f.test.js:11:3)</failure></testcase></testsuite>")
	require.NoError(t, err)
	assert.Equal(t, []string{"", "raised Error: boom"}, []string{attempt.Examples[0].Gave, attempt.Examples[1].Gave})
}

func TestGoLoopWithItsOwnWording(t *testing.T) {
	rows := rowsOfTest(`V("4.2").F(V("4.1")) == 1`, `V("4.2").F(V("4")) == 1`)
	for i := range rows {
		rows[i].Origin.Path, rows[i].Origin.Test = "f_test.go", "TestF"
	}
	attempt, err := Apply(lang.Find(lang.Go), lang.Unknown("F"), rows, `
{"Action":"output","Package":"p","Test":"TestF","Output":"    f_test.go:12: '4.2' against '4' failed. Expected '1', got '7'\n"}
{"Action":"fail","Package":"p","Test":"TestF"}
{"Action":"fail","Package":"p"}`)
	require.NoError(t, err)
	assert.Equal(t, []string{"", "7"}, []string{attempt.Examples[0].Gave, attempt.Examples[1].Gave})
}

func TestAnotherAssertionsFailureIsNotTheCases(t *testing.T) {
	rows := rowsOfTest("f(1) == 2", "f(3) == 4")
	assert.Equal(t, []string{"test_f[1-2] failed: assert 'x' == 'y'"},
		applied(t, rows, pytestEntry("test_f[1-2]", "assert 'x' == 'y'", 12), pytestEntry("test_f[3-4]", "", 0)))

	plain := []testcase.Example{{Text: "f(1) == True", Origin: testcase.Origin{Path: "tests/test_f.py", Line: 11, Kind: testcase.Assertion, Test: "test_f", TestLine: 10}}}
	assert.Equal(t, []string{"test_f failed: assert False"}, applied(t, plain, pytestEntry("test_f", "assert False", 12)))
	assert.Equal(t, []string{"f(1) == True <- False"}, applied(t, plain, pytestEntry("test_f", "assert False", 11)))

	plain[0].Origin.Path = "other/test_f.py"
	assert.Equal(t, []string{"test_f failed: assert False"}, applied(t, plain, pytestEntry("test_f", "assert False", 11)))
}

func TestLoopThatCouldHaveFailedOnSeveralRows(t *testing.T) {
	rows := rowsOfTest("f(1) == 5", "f(2) == 5", "f(3) == 6")
	assert.Equal(t, []string{"f(3) == 6 <- 0"}, applied(t, rows, pytestEntry("test_f", "assert 0 == 6", 11)))
	for _, message := range []string{"assert 0 == 5", "assert 5 == 6", "KeyError: 2"} {
		assert.NotContains(t, applied(t, rows, pytestEntry("test_f", message, 11))[0], "<-")
	}
	attempt, err := Apply(lang.Find(lang.Python), lang.Unknown("f"), rows, "<testsuite>"+pytestEntry("test_f", "assert 0 == 5", 11)+"</testsuite>")
	require.NoError(t, err)
	for i, isSuspect := range []bool{true, true, false} {
		assert.Equal(t, isSuspect, attempt.Examples[i].Suspect)
	}
}

func TestCasesThatComeFromNoTest(t *testing.T) {
	examples := []testcase.Example{{Text: "f('a') == 1"}, {Text: "f('b') == 1"}, {Text: "f([]) == 2", ID: "test_empty"}}
	assert.Equal(t, []string{"f('b') == 1 <- 0", "f([]) == 2 <- raised IndexError"},
		applied(t, examples, pytestEntry("test_csv[b-1]", "assert 0 == 1", 3), pytestEntry("test_empty", "IndexError", 5)))
}

func TestWholeTestShowsWhereItFailed(t *testing.T) {
	const text = "def test_f():\n    check(f(1))\n    check(f(2))"
	origin := testcase.Origin{Path: "tests/test_f.py", Line: 10, EndLine: 12, Kind: testcase.Test, Test: "test_f", TestLine: 10}
	assert.Equal(t, []string{text + " <- failed: assert 1 == 2, at: check(f(2))"},
		applied(t, []testcase.Example{{Text: text, Whole: true, Origin: origin}}, pytestEntry("test_f", "assert 1 == 2", 12)))
}

func TestStatementOfSeveralLinesIsShownWhole(t *testing.T) {
	const text = "def test_f():\n    check(\n        f(1), 2)\n    check(f(2))"
	origin := testcase.Origin{Path: "tests/test_f.py", Line: 10, EndLine: 13, Kind: testcase.Test, Test: "test_f", TestLine: 10}
	assert.Equal(t, []string{text + " <- failed: assert False, at: check( f(1), 2)"},
		applied(t, []testcase.Example{{Text: text, Whole: true, Origin: origin}}, pytestEntry("test_f", "assert False", 11)))
}

// readTests returns the cases of f in a text of tests/test_f.py, which starts on its second line.
func readTests(t *testing.T, tests string) []testcase.Example {
	return suitetest.Read(t, "f", "-- m.py --\ndef f(x): ...\n-- tests/test_f.py --\nimport pytest; from m import f\n"+tests).Examples
}

// inWords is applied for cases that were read from a file.
func inWords(t *testing.T, examples []testcase.Example, entries ...string) []string {
	for i := range examples {
		examples[i] = testcase.Example{Text: examples[i].Input + " == " + examples[i].Output, Origin: examples[i].Origin}
	}
	return applied(t, examples, entries...)
}

func TestErrorInACallThatSeveralAssertionsCheck(t *testing.T) {
	const checks = "\n    assert a[0] == 5\n    assert b[1] == 6\n"
	const apart = "def test_f():\n    a = f(1)\n    b = f(2)" + checks + "    assert b[2] == 7\n"
	assert.Equal(t, []string{"f(2)[1] == 6 <- raised KeyError"}, inWords(t, readTests(t, apart), pytestEntry("test_f", "KeyError", 4)))

	const together = "def test_f():\n    a, b = f(1), f(2)" + checks
	assert.Equal(t, []string{"test_f raised KeyError"}, inWords(t, readTests(t, together), pytestEntry("test_f", "KeyError", 3)))
}

func TestErrorInARowWithSeveralAssertions(t *testing.T) {
	const tests = "@pytest.mark.parametrize('x', [1, 2])\ndef test_f(x):\n    a = f(x)\n    assert a[0] == 5\n    assert a[1] == 6\n"
	for line, want := range map[int]string{4: "f(2)[0] == 5", 6: "f(2)[1] == 6"} {
		got := inWords(t, readTests(t, tests), pytestEntry("test_f[1]", "", 0), pytestEntry("test_f[2]", "KeyError", line))
		assert.Equal(t, []string{want + " <- raised KeyError"}, got)
	}
}

func TestRowWhoseLabelLeavesOutItsOptions(t *testing.T) {
	rows := rowsOfTest("f('a.b') == 'ab'", "f('a.b', strict=False) == 'a+b'")
	got := applied(t, rows, pytestEntry("test_f[a.b-options0-ab]", "", 0), pytestEntry("test_f[a.b-options1-a+b]", "KeyError", 11))
	assert.Equal(t, []string{"f('a.b', strict=False) == 'a+b' <- raised KeyError"}, got)
}

func TestOneDoubtfulLabelDoesNotUnsettleTheOrder(t *testing.T) {
	rows := rowsOfTest("f('a') == 1", "f('b') == 1", "f('c') == 1", "f(Path('x')) == 1", "f([1]) == 1")
	var passed []string
	for _, label := range []string{"a", "b", "c", "a file"} {
		passed = append(passed, pytestEntry("test_f["+label+"]", "", 0))
	}
	assert.Equal(t, []string{"f([1]) == 1 <- raised KeyError"}, applied(t, rows, append(passed, pytestEntry("test_f[list]", "KeyError", 11))...))

	passed[0], passed[1] = pytestEntry("test_f[b]", "KeyError", 11), passed[0]
	assert.Equal(t, []string{"f('b') == 1 <- raised KeyError"}, applied(t, rows, append(passed, pytestEntry("test_f[list]", "", 0))...))
}

func TestRowsInAnyOrderMarkOnlyTheirOwnCase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-c]{1,3}`), 2, 12, rapid.ID).Draw(t, "words")
		var texts, entries []string
		for _, word := range words {
			texts = append(texts, "f('"+word+"') == 1")
		}
		run := slices.Clone(words)
		for range rapid.IntRange(0, 3).Draw(t, "moves") {
			from := rapid.IntRange(0, len(run)-1).Draw(t, "from")
			run = slices.Concat(run[from:from+1], run[:from], run[from+1:])
		}
		failed := rapid.SampledFrom(run).Draw(t, "failed")
		for _, word := range run {
			entries = append(entries, pytestEntry("test_f["+word+"]", map[string]string{failed: "KeyError"}[word], 11))
		}
		assert.Equal(t, []string{"f('" + failed + "') == 1 <- raised KeyError"}, applied(t, rowsOfTest(texts...), entries...))
	})
}

func TestLabelWithItsRowsIndex(t *testing.T) {
	rows := rowsOfTest("f('x', 'y') == 'a'", "f('a') == 'b'")
	got := applied(t, rows, pytestEntry("test_f[args0-a]", "KeyError", 11), pytestEntry("test_f[args1-b]", "", 0))
	assert.Equal(t, []string{"f('x', 'y') == 'a' <- raised KeyError"}, got)
}

func TestDictionariesThatPytestCutShort(t *testing.T) {
	rows := rowsOfTest("f(1) == {'a': {'bad': 1, '0': 2}}")
	got := applied(t, rows, pytestEntry("test_f[1]", "assert {'a': {'ba..., '1': 2}} == {'a': {'ba..., '0': 2}}", 11))
	assert.Equal(t, []string{rows[0].Text + " <- {'a': {'ba..., '1': 2}}"}, got)

	rows = rowsOfTest("f(1) == {'z': 1, 'a': 2}")
	got = applied(t, rows, pytestEntry("test_f[1]", "assert {'a': 3, ...} == {'a': 2, ...}", 11))
	assert.Equal(t, []string{rows[0].Text + " <- failed: assert {'a': 3, ...} == {'a': 2, ...}"}, got)
}

func TestBytesStayBytes(t *testing.T) {
	assert.Equal(t, []string{`f(1) == b'a' <- b'\xe9'`}, applied(t, rowsOfTest("f(1) == b'a'"), pytestEntry("test_f[1]", `assert b'\xe9' == b'a'`, 11)))
}

func TestSameErrorIsNotedOnce(t *testing.T) {
	assert.Equal(t, []string{"test_a, test_b raised NameError: name 'x' is not defined"},
		applied(t, nil, pytestEntry("test_a", "NameError: name 'x' is not defined", 1), pytestEntry("test_b", "NameError: name 'x' is not defined", 2)))
}

// BenchmarkApply matches 500 failures to the 1,000 rows of one test.
func BenchmarkApply(b *testing.B) {
	var texts, entries []string
	for i := range 1000 {
		message := ""
		if i%2 == 0 {
			message = fmt.Sprintf("assert -1 == %d", i)
		}
		texts = append(texts, fmt.Sprintf("f('row%d') == %[1]d", i))
		entries = append(entries, pytestEntry(fmt.Sprintf("test_f[row%d-%[1]d]", i), message, 11))
	}
	rows, report := rowsOfTest(texts...), "<testsuite>"+strings.Join(entries, "")+"</testsuite>"
	for b.Loop() {
		attempt, err := Apply(lang.Find(lang.Python), lang.Unknown("f"), rows, report)
		require.NoError(b, err)
		require.Empty(b, attempt.Notes)
	}
}

func TestRowWithAnEmptyName(t *testing.T) {
	rows := rowsOfTest("f('') == True", "f([1]) == True", "f([2]) == True")
	const message = "assert False == True"
	got := applied(t, rows, pytestEntry("test_f[]", message, 11), pytestEntry("test_f[x1]", "", 0), pytestEntry("test_f[x2]", message, 11))
	assert.Equal(t, []string{"f('') == True <- False", "f([2]) == True <- False"}, got)
}

// vitestGave returns what the attempt gave for a case with a result, whose assertion failed with a message.
func vitestGave(t *testing.T, want, message string) string {
	origin := testcase.Origin{Path: "f.test.js", Line: 3, Kind: testcase.Assertion, Test: "works", TestLine: 2, TestEndLine: 4}
	text := "<testsuite><testcase name='works'><failure>AssertionError: " + message + "\n\n ❯ f.test.js:3:9</failure></testcase></testsuite>"
	attempt, err := Apply(lang.Find(lang.JavaScript), lang.Unknown("f"), []testcase.Example{{Input: "f(1)", Output: want, Origin: origin}}, text)
	require.NoError(t, err)
	return attempt.Examples[0].Gave
}

func TestVitestDiffOfScalars(t *testing.T) {
	for _, c := range []struct{ want, head, diff, gave string }{
		{"-1.5", "+0 to be -1.5 // Object.is equality", "- -1.5\n+ 0", "0"},
		{"true", "false to deeply equal true", "- true\n+ false", "false"},
		{"'1'", "'2' to be '1' // Object.is equality", "- 1\n+ 2", `"2"`},
	} {
		assert.Equal(t, c.gave, vitestGave(t, c.want, "expected "+c.head+"\n\n- Expected\n+ Received\n\n"+c.diff))
	}
}

// goFailures applies a report in which each test, or subtest, of f_test.go fails on a line with a message.
func goFailures(t *testing.T, body string, line int, messages map[string]string) (gave []string) {
	examples := suitetest.Read(t, "F", "-- f.go --\npackage m\nfunc F(s string) string\n-- f_test.go --\npackage m\nimport \"testing\"\n"+
		"func TestF(t *testing.T) {\n"+body+"\n}").Examples
	var events strings.Builder
	for name, message := range messages {
		output := fmt.Sprintf("    f_test.go:%d: %s\n", line, strings.ReplaceAll(message, "\n", "\n        "))
		fmt.Fprintf(&events, `{"Action":"output","Package":"m","Test":%q,"Output":%q}`+"\n"+`{"Action":"fail","Package":"m","Test":%[1]q}`+"\n", name, output)
	}
	attempt, err := Apply(lang.Find(lang.Go), lang.Unknown("F"), examples, events.String()+`{"Action":"fail","Package":"m"}`)
	require.NoError(t, err)
	for _, e := range attempt.Examples {
		if e.Failed {
			gave = append(gave, e.Input+" <- "+e.Gave)
		}
	}
	return gave
}

func TestGoMessages(t *testing.T) {
	const loop = `for _, s := range []string{%s} { t.Run(s, func(t *testing.T) { if F(s) != s { t.Error() } }) }`
	tables := fmt.Sprintf(loop, `"a", "b"`) + "\n" + fmt.Sprintf(loop, `"c", "d"`)
	for _, message := range []string{`F(…) = "x", want "c" (as it was)`, "F()\n got = \"x\"\nwant = \"c\""} {
		assert.Equal(t, []string{`F("c") <- "x"`}, goFailures(t, tables, 5, map[string]string{"TestF/c": message}))
	}
}

func TestDiffNamesNoRow(t *testing.T) {
	rows := rowsOfTest("f('a') == 'a'", "f('long') == 'long'")
	assert.NotContains(t, applied(t, rows, pytestEntry("test_f", "assert 'long' == 'a'\n  \n  - a\n  + long", 11))[0], "<-")
}

func TestNodeAssertUnderVitest(t *testing.T) {
	for rest, gave := range map[string]string{
		"\n1 !== 2\n\n\n- Expected\n+ Received\n\n- 2\n+ 1":                                          "1",
		"+ actual - expected\n\n+ 2.125\n- 2\n\n- Expected\n+ Received\n\n- 2\n+ 2.125":              "2.125",
		"+ actual - expected\n\n+ [\n+   1\n+ ]\n- 2\n\n- Expected: \n2\n\n+ Received: \n[\n  1,\n]": "[1]",
	} {
		assert.Equal(t, gave, vitestGave(t, "2", "Expected values to be strictly equal:\n"+rest))
	}
}
