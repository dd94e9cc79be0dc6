package suite_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/suite"
)

type sample struct{ source, tests, text string }

// samples holds a text for each language that is both a source and its tests.
func samples(t testing.TB) []sample {
	t.Helper()
	python, err := os.ReadFile("python/testdata/test_store.py")
	require.NoError(t, err)
	return []sample{
		{"store.py", "test_store.py", "def total(a: list[int], *b) -> 'A':\n '''\n >>> total(f'{1}')\n 2\n '''\n" + string(python)},
		{"store.ts", "store.test.ts", "import {total as t} from './store';\n/** Sum. */\nexport function total<T>(a: T[], ...b): A { return new A() }\n" +
			"class A { x = 1; get y() { return this.x } }\nmodule.exports = {total};\n" +
			"describe('a', () => { let n; beforeEach(() => { n = [1] });\n it.each([[1, {a: 2}]])('%s', (a, {b}) => { expect(t(a, `${n}`)).toBe(b) });\n" +
			" for (const [k, v] of Object.entries({a: 1})) test(k, async () => { expect(() => total(...n)).toThrow(/x/) });\n" +
			" [1, 2].forEach(x => it('y', t => { t.is(total(x), x ? 1 : 2) })) })\n"},
		{"store.go", "store_test.go", "package p\nimport \"testing\"\ntype A struct{ n int }\nfunc (a *A) m() {}\n// Sum.\nfunc total(a ...int) (int, error) { return 0, nil }\n" +
			"func TestA(t *testing.T) {\n for _, c := range []struct{ a int; e bool }{{1, true}, {a: 2}} {\n  t.Run(\"x\", func(t *testing.T) {\n" +
			"   got, err := total(c.a)\n   if (err != nil) != c.e || got != 1 { t.Errorf(\"x\") }\n   assert.Equal(t, 1, got)\n  })\n }\n}\nfunc ExampleA() {\n total()\n // Output: 1\n}\n"},
		{"src/lib.rs", "tests/a.rs", "use crate::{a::*, total as t};\n/// ```\n/// assert_eq!(total(&[1]), 1);\n/// ```\npub fn total(a: &[u8]) -> Option<u8> { None }\n" +
			"struct A(u8);\nimpl A { fn m(&self) {} }\n#[cfg(test)]\nmod tests {\n #[test]\n #[should_panic(expected = \"x\")]\n fn a() {\n" +
			"  for (a, b) in [(vec![1], 2)] { assert_eq!(total(&a), Some(b), \"{}\", b); }\n  if let Some(x) = total(&[]) { match x { 1 => panic!(), _ => {} } }\n }\n}\n"},
		{"A.java", "ATest.java", "package p;\nimport static p.A.*;\nclass A { /** Sum. */ static int total(int... a) { return 0; } }\n" +
			"class ATest extends B { A a; @BeforeEach void up() { a = new A(); }\n @ParameterizedTest @CsvSource({\"1, 'a'\"}) void t(int n, String s) { assertEquals(n, total(n)); }\n" +
			" @ParameterizedTest @MethodSource(\"rows\") void u(int n) { assertThrows(E.class, () -> total(n)); for (int i : new int[]{1}) assertThat(A.total(i)).isEqualTo(1); }\n" +
			" static Stream<Arguments> rows() { return Stream.of(Arguments.of(1)); } }\n"},
	}
}

// readAnything reads a text in every role. Nothing may crash, and each case must have a place in it.
func readAnything(t require.TestingT, b testing.TB, reader *suite.Reader, s sample) {
	files := []suite.File{{Path: s.source, Text: s.text}, {Path: s.tests, Text: s.text}}
	for _, query := range []suite.Query{{Source: s.source, Function: "total"}, {Source: s.source, Function: "A"}, {}} {
		result, err := reader.Read(b.Context(), "", files, query)
		assert.NotContains(t, fmt.Sprint(err, result.Warnings, result.Skipped), "Exemplar failed", s.text)
		for _, e := range result.Examples {
			assert.Positive(t, e.Origin.Line)
			assert.LessOrEqual(t, e.Origin.Line, strings.Count(s.text, "\n")+1)
		}
	}
	_, err := reader.Functions(b.Context(), "", append(files, named("pasted", s.text)))
	require.NoError(t, err)
}

func FuzzRead(f *testing.F) {
	all := samples(f)
	for i, s := range all {
		f.Add(uint8(i), s.text)
	}
	reader := suite.NewReader(1 << 24)
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		s := all[int(language)%len(all)]
		s.text = text
		readAnything(t, t, reader, s)
	})
}

// Half-edited files have parts cut out and pasted elsewhere.
func TestDamagedFiles(t *testing.T) {
	all, reader := samples(t), suite.NewReader(1<<24)
	rapid.Check(t, func(r *rapid.T) {
		s := rapid.SampledFrom(all).Draw(r, "sample")
		// Places are drawn evenly, where rapid's own draws favour the ends.
		const spread = 7919
		place := func() int { return int(rapid.Uint16().Draw(r, "place")) * spread % (len(s.text) + 1) }
		for range rapid.IntRange(1, 6).Draw(r, "edits") {
			from := place()
			to := min(len(s.text), from+rapid.IntRange(1, 12).Draw(r, "length"))
			moved := s.text[from:to]
			s.text = s.text[:from] + s.text[to:]
			if at := place(); at%2 == 0 {
				s.text = s.text[:at] + moved + s.text[at:]
			}
		}
		readAnything(r, t, reader, s)
	})
}
