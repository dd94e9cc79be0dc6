package syntax_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/suite/syntax"
)

func TestOneNodeTypeForEveryGrammar(t *testing.T) {
	parser := syntax.NewParser()
	for _, c := range []struct {
		grammar          syntax.Grammar
		text, kind, role string
	}{
		{syntax.Python, "x = a + 1 # why", "binary_operator", "operator"},
		{syntax.TypeScript, "x = <T>y || (a + 1) // why", "binary_expression", "operator"},
		{syntax.TSX, "x = <b>{a + 1}</b> // why", "binary_expression", "operator"},
		{syntax.Rust, "const X: u8 = a + 1; // why", "binary_expression", "operator"},
		{syntax.Java, "class A { int x = a + 1; } // why", "binary_expression", "operator"},
		{syntax.Go, "package p\nvar x = a + 1 // why", "BinaryExpr", "Op"},
		{syntax.Go, "var x = a + 1 // why", "BinaryExpr", "Op"},
	} {
		tree, err := parser.Parse(t.Context(), c.grammar, c.text)
		require.NoError(t, err)
		assert.False(t, tree.Root.Broken, c.text)
		require.Len(t, tree.Comments, 1)
		var sum *syntax.Node
		for n := range tree.Root.Walk() {
			assert.Equal(t, c.text[n.Start:n.End()], n.Text)
			if n.Is(c.kind) {
				sum = n
			}
		}
		assert.Equal(t, "a + 1", sum.Source(), tree.Root.String())
		assert.Equal(t, "+", sum.Field(c.role).Source())
	}
}

// A large text is cut near its middle, which may be within a string.
func TestLargeText(t *testing.T) {
	const definition, count = "def f():\n    return 1  # why\n\n", 2000
	text := strings.Repeat(definition, count)
	for text, want := range map[string]int{text: count, `"""` + text + `"""`: 1} {
		tree, err := syntax.NewParser().Parse(t.Context(), syntax.Python, text)
		require.NoError(t, err)
		assert.Len(t, tree.Root.Children, want)
		for _, n := range append(slices.Collect(tree.Root.Walk()), tree.Comments...) {
			require.Equal(t, text[n.Start:n.End()], n.Text)
		}
	}
}

func TestBrokenTestIsLeftOut(t *testing.T) {
	parser := syntax.NewParser()
	for grammar, text := range map[syntax.Grammar]string{
		syntax.Python: "@mark(\n  1,\n)\ndef test_a():\n  f((1\ndef test_b():\n  f(2)\n",
		syntax.TSX:    "describe('x', () => {\n  it('a', () => {\n    f(`1\n  });\n  it('b', () => {\n    f(2)\n  });\n});\n",
		syntax.Rust:   "#[test]\nfn a() {\n  f((1;\n}\n#[test]\nfn b() {\n  f(2);\n}\n",
		syntax.Java:   "class T {\n  @Test\n  void a() {\n    if (x) { f(1);\n  }\n  @Test\n  void b() {\n    f(2);\n  }\n}\n",
		syntax.Go:     "package p\nfunc TestA(t *T) {\n\tf((1\n}\nfunc TestB(t *T) {\n\tf(2)\n}\n",
	} {
		tree, err := parser.Parse(t.Context(), grammar, text)
		require.NoError(t, err)
		assert.False(t, tree.Root.Broken, text)
		assert.Contains(t, tree.Root.Text, "f(2)")
		require.Len(t, tree.Damaged, 1, text)
		assert.NotContains(t, tree.Damaged[0].Text, "f(2)")
	}
}

func TestLimits(t *testing.T) {
	parser := syntax.NewParser()
	nested := strings.Repeat("(", 2*syntax.MaxDepth) + "1" + strings.Repeat(")", 2*syntax.MaxDepth)
	chained := "1" + strings.Repeat("+1", 2*syntax.MaxDepth)
	for grammar, start := range map[syntax.Grammar]string{
		syntax.Python: "x = ", syntax.TypeScript: "x = ", syntax.TSX: "x = ", syntax.Rust: "const X: u8 = ", syntax.Java: "int x = ", syntax.Go: "var x = ",
	} {
		for text, want := range map[string]error{
			start + nested + ";": syntax.ErrTooDeep, start + chained + ";": syntax.ErrTooDeep,
			start + "\x00": syntax.ErrBinary, strings.Repeat(" ", syntax.MaxBytes+1): syntax.ErrTooLarge,
		} {
			_, err := parser.Parse(t.Context(), grammar, text)
			require.ErrorIs(t, err, want, start)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := parser.Parse(ctx, syntax.Python, "x = 1")
	assert.ErrorIs(t, err, context.Canceled)
}

// The grammars' own scanners keep a stack of what is open, in a buffer of fixed size.
func TestScannersSurviveDeepStacks(t *testing.T) {
	parser := syntax.NewParser()
	var stairs strings.Builder
	for depth := range 290 {
		stairs.WriteString(strings.Repeat(" ", depth) + "if x:\n")
	}
	for _, c := range []struct {
		grammar syntax.Grammar
		text    string
	}{
		{syntax.Python, strings.Repeat(`f"{`, 2000)},
		{syntax.Python, stairs.String() + strings.Repeat(" ", 290) + strings.Repeat(`f"{`, 300)},
		{syntax.TSX, strings.Repeat("`${<a>{", 1000)},
		{syntax.Rust, "r" + strings.Repeat("#", 2000) + `"` + strings.Repeat("/*", 2000)},
	} {
		tree, err := parser.Parse(t.Context(), c.grammar, c.text)
		assert.True(t, err != nil || tree.Root.Broken)
	}
}
