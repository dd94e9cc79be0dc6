package prompt_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

func TestATableNamesTheFunctionOnce(t *testing.T) {
	b := builder(t, prompt.Spec{Signature: "def f(*a, k=0):", Layout: prompt.Table})
	var cases []testcase.Case
	for _, source := range []string{
		"f('a; b') == 1", "f(2, k=3) raises ValueError", "len(f(1)) == 2", "assert 1 == f(' -> ')", "f() == 0", "A(1).f(2) == 1",
	} {
		cases = append(cases, mustCase(t, b, text(source)))
	}
	p := b.Prompt(cases...)
	assert.Equal(t, "len(f(1)) == 2\nf() == 0\nA(1).f(2) == 1\n\n"+
		"f: arguments; others -> result\n'a; b'; ' -> ' -> 1\n2, k=3 -> raises ValueError\n", p.Block)
	assert.Equal(t, []int{2, 4, 5, 0, 3, 1}, p.Order)
	assert.NotContains(t, b.Render(cases...), "arguments", "what is scored stays in the calls layout")
}

func TestARemarkIsOfOneRowAlone(t *testing.T) {
	b := builder(t, prompt.Spec{Signature: "def f(a):", Layout: prompt.Table})
	var cases []testcase.Case
	for _, source := range []string{"f(1) == 0", "f(2) == 0", "f(3) == 0", "f(4) == 0"} {
		cases = append(cases, mustCase(t, b, text(source)))
	}
	cases[0].Remark, cases[2].Remark = "gave 1", "gave 3"
	assert.Equal(t, "f: arguments; others -> result\n1 -> 0  # gave 1\n2; 4 -> 0\n3 -> 0  # gave 3\n", b.Prompt(cases...).Block)
}

func TestOnlyChatIsATableByDefault(t *testing.T) {
	for spec, want := range map[prompt.Spec]string{
		{Template: prompt.Chat}:                       "f: arguments -> result\n1 -> 2\n",
		{Template: prompt.Chat, Layout: prompt.Calls}: "f(1) == 2\n",
		{}: "f(1) == 2\n",
	} {
		b := builder(t, spec)
		assert.Equal(t, want, b.Prompt(mustCase(t, b, text("f(1) == 2"))).Block)
	}
}

// A reader who knows only the heading and the language's tokens gets every case back.
func TestATableReadsBackAsItsCases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := lang.Find(rapid.SampledFrom(lang.Names()).Draw(t, "language"))
		b := builder(t, prompt.Spec{Language: l.Name, Function: "f", Layout: prompt.Table})
		marks := rapid.StringOfN(rapid.RuneFrom([]rune(" ;->,'\"\\/#\n(")), 0, 6, -1)
		value := rapid.OneOf(rapid.Map(marks, l.Quote), rapid.SampledFrom([]string{"1", "[0; 3]", "x -> x", "a - -b", "g(1, 2)", "[1,\n2]"}))
		var cases []testcase.Case
		var want, got []string
		for range rapid.IntRange(1, 8).Draw(t, "cases") {
			arguments := strings.Join(rapid.SliceOfN(value, 0, 2).Draw(t, "arguments"), ", ")
			cases = append(cases, mustCase(t, b, testcase.Example{Input: "f(" + arguments + ")", Output: value.Draw(t, "result")}))
			last := &cases[len(cases)-1]
			last.Remark = rapid.SampledFrom([]string{"", "gave 1; 2 more alike", "gave ' -> 3"}).Draw(t, "remark")
			want = append(want, last.Text)
		}

		calls, rows, _ := strings.Cut(b.Prompt(cases...).Block, "f: arguments")
		for _, statement := range l.Lex(calls).Statements() {
			got = append(got, statement.String())
		}
		_, rows, _ = strings.Cut(rows, "\n")
		for line := range strings.Lines(rows) {
			inputs, result, found := l.Lex(line).Cut("->")
			require.True(t, found)
			for _, arguments := range inputs.Statements() {
				got = append(got, "f("+arguments.String()+") == "+result.String())
			}
		}
		assert.ElementsMatch(t, want, got)
	})
}
