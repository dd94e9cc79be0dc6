package java_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/suite"
	"exemplar/internal/suite/suitetest"
)

const (
	source = `-- src/main/java/a/M.java --
package a;
public class M {
    /** Makes one. */
    public M(int n) {}
    /**
     * Does it.
     */
    @Deprecated
    public static <T> int f(final String text,
            T other) throws Exception { return 0; }
    public static int f(long n) { return 0; }
    public static int f(String text) { return 0; }
    public boolean isEmpty() { return true; }
}
`
	junit4 = "import static org.junit.Assert.*; import org.junit.*;"
	junit5 = "import static org.junit.jupiter.api.Assertions.*;"
)

// withTests returns a project whose test class has some members, from line 2.
func withTests(imports, members string) string {
	return source + "-- src/test/java/a/MTest.java --\npackage a; import java.util.*; import static a.M.f; " + imports + " class MTest {\n" + members + "\n}"
}

func TestTests(t *testing.T) {
	for name, c := range map[string]struct {
		imports, members string
		want             []string
	}{
		"JUnit 4's message": {junit4, `@Test public void x() { assertEquals("why", f("a"), "b"); }`, []string{`f("a") == "b"`}},
		"JUnit 5's message": {junit5, `@Test void x() { assertEquals("b", f("a"), "why"); }`, []string{`f("a") == "b"`}},
		"a tolerance":       {junit5, `@Test void x() { assertEquals(1.0, f(1), 0.5); }`, []string{"whole: @Test…"}},
		"AssertJ, Hamcrest and assertAll": {junit5,
			`@Test void x() { assertAll(() -> assertThat(f(1)).as("why").isEqualTo(2), () -> { assertThat("why", f(2), is(3)); }); }`,
			[]string{"f(1) == 2", "f(2) == 3"}},
		"variables keep their types": {junit5,
			`@Test void x() { long n = 1; String s = null; assertEquals(2, f(n)); assertEquals(3, f(s)); }`, []string{"f(1L) == 2", "f((String) null) == 3"}},
		"expected errors": {junit4,
			"@Test(expected = E.class) public void x() { String s = \"\"; f(s); }\n@Test public void y() { try { f(1); fail(); } catch (F e) {} }",
			[]string{`f("") throws E`, "f(1) throws F"}},
		"an error that another statement may throw": {junit4, `@Test(expected = E.class) public void x() { assertEquals(1, f(1)); g(); }`, []string{"whole: @Test…"}},
		"CsvSource": {junit5,
			`@ParameterizedTest @CsvSource(value = {"a | 1", "'b|''c' | 2", " | 3", "NIL|4"}, delimiter = '|', nullValues = "NIL")` + "\n" +
				`void x(String s, long n) { assertEquals(n, M.f(s, 0)); }`,
			[]string{`M.f("a", 0) == 1L`, `M.f("b|'c", 0) == 2L`, "M.f((String) null, 0) == 3L", "M.f((String) null, 0) == 4L"}},
		"a text block, with an enum": {junit5,
			"@ParameterizedTest @CsvSource(textBlock = \"\"\"\n # why\n 1, RED\n \"\"\") void x(long n, Color c) { assertEquals(c, f(n)); }", []string{"f(1L) == Color.RED"}},
		"several sources": {junit5,
			`@ParameterizedTest @EmptySource @ValueSource(strings = {"a"}) void x(String s) { assertEquals(0, f(s)); }`, []string{`f("") == 0`, `f("a") == 0`}},
		"MethodSource": {junit5,
			"static Stream<Arguments> x() { List<Arguments> rows = new ArrayList<>(); rows.add(Arguments.of(\"a\", 1)); return rows.stream(); }\n" +
				"static Object[][] more() { return new Object[][] {{\"b\", 2}}; }\n" +
				`@ParameterizedTest @MethodSource({"x", "more"}) void x(String s, int n) { assertEquals(n, f(s)); }`,
			[]string{`f("a") == 1`, `f("b") == 2`}},
		"a row that stays whole": {junit5,
			"@ParameterizedTest\n@CsvSource({\"a, 1\"})\nvoid x(String s, int n) { assertThat(f(s)).isBetween(0, n); }",
			[]string{"setup: @ParameterizedTest\nvoid x(String s, int n) { assertThat(f(s)).isBetween(0, n); }", `whole: x("a", 1);`}},
		"Parameters": {junit4,
			"@Parameters public static Collection<Object[]> data() { return Arrays.asList(new Object[][] {{\"a\", 1}, {\"b\", 2}}); }\n" +
				"String in; int out; public MTest(String s, int n) { this.in = s; out = n; }\n@Test public void x() { assertEquals(out, f(in)); }",
			[]string{`f("a") == 1`, `f("b") == 2`}},
		"nested classes and overloaded helpers": {junit5,
			"String s = \"a\"; void check(int n) { assertEquals(n, f(s)); } void check(String t) { assertEquals(0, f(t)); }\n" +
				`@Nested class In { @Test void x() { check(1); check("b"); } }`,
			[]string{`f("a") == 1`, `f("b") == 0`}},
		"skips": {junit5,
			"@Disabled @Test void x() { f(1); }\n@Nested @Disabled class In {\n@Test void y() { f(1); } }\n@Test void z() { assumeTrue(false); f(1); }",
			[]string{"skip 2: is marked as skipped", "skip 4: is marked as skipped", "skip 5: is skipped as it runs"}},
		"a locale": {junit5, `@Test @DefaultLocale("tr") void x() { assertEquals(1, f("i")); }`, []string{"whole: @Test…"}},
		"set-up that changes something": {junit5,
			"@BeforeEach void up() { Locale.setDefault(TR); }\n@Test void x() { assertEquals(1, f(\"i\")); }", []string{"setup: @BeforeEach…", "whole: @Test…"}},
		"a constant that tests change": {junit5,
			"static final long[] N = {1};\n@Test void a() { N[0] = 2; }\n@Test void x() { assertEquals(1, f(N[0])); }", []string{"setup: static final long[] N = {1};", "whole: @Test void x…"}},
		"an unknown library": {"", `@Test void x() { expectThat(f(1)).toBe(2); }`, []string{"whole: @Test…"}},
	} {
		t.Run(name, func(t *testing.T) { suitetest.Check(t, "M.f", withTests(c.imports, c.members), c.want...) })
	}
}

func TestReceivers(t *testing.T) {
	project := withTests(junit5, `M m = new M(1);
@Test void x() { assertTrue(m.isEmpty()); assertThat(List.of(m)).isEmpty(); }
@Test void y() { assertFalse(new M(2) { public boolean isEmpty() { return false; } }.isEmpty()); }`)
	suitetest.Check(t, "M.isEmpty", project, "new M(1).isEmpty() == true")

	suitetest.Check(t, "M.f", source+"-- src/test/java/b/MTest.java --\npackage b; import c.M; class MTest { @Test void x() { assertEquals(1, M.f(1)); } }",
		"skip 1: calls another f, which is not in these files")
}

func TestInheritedTests(t *testing.T) {
	suitetest.Check(t, "M.f", source+`-- src/test/java/a/Base.java --
package a; abstract class Base extends TestCase { abstract int run(long n); public void testIt() { assertEquals(2, run(1)); } }
-- src/test/java/a/SubTest.java --
package a; class SubTest extends Base { int run(long n) { return M.f(n); } }`, "M.f(1L) == 2")
}

func TestDeclarations(t *testing.T) {
	project := withTests(junit5, `@Test void x() { assertEquals(1, f("a", 2)); assertEquals(2, f(3)); assertThrows(E.class, () -> new M(-1)); }`)
	constructor := suitetest.Read(t, "M", project)
	assert.Equal(t, "class M {\n    public M(int n)", constructor.Signature)
	assert.Equal(t, "Makes one.", constructor.Description)

	first := suitetest.Read(t, "M.f", project)
	assert.Equal(t, "class M {\n    public static <T> int f(final String text, T other) throws Exception", first.Signature)
	assert.Equal(t, "Does it.", first.Description)
}

func TestSignatureChoosesAnOverload(t *testing.T) {
	files := suitetest.Files(withTests(junit5, `@Test void x() { assertEquals(1, f("a")); assertEquals(2, f(3)); }`))
	query := suite.Query{Source: files[0].Path, Function: "M.f", Signature: "static int f(long n)"}
	result, err := suite.NewReader(0).Read(t.Context(), "", files, query)
	require.NoError(t, err)
	assert.Equal(t, []string{"f(3) == 2"}, suitetest.Shown(result))
}

func TestValueThatWouldChooseAnotherOverload(t *testing.T) {
	const project = "-- M.java --\nclass M { static int f(Object o) { return 0; } static int f(byte[] b) { return 0; } }\n-- MTest.java --\n" + junit5 + " class MTest {\n"
	suitetest.Check(t, "M.f", project+"@Test void x() { Object o = new byte[0]; assertEquals(1, M.f(o)); } }", "whole: @Test void x()…")
	suitetest.Check(t, "M.f", project+"@Test void x() { byte[] b = new byte[0]; assertEquals(2, M.f(b)); } }", "M.f(new byte[0]) == 2")
}

func TestTwoSignsMakeNoDecrement(t *testing.T) {
	suitetest.Check(t, "M.f", withTests(junit5, "@Test void x() { int n = -2; assertEquals(-n, f(1 - n)); }"), "f(1 - (-2)) == -(-2)")
}

func TestArraysAndSumsKeepTheirMeaning(t *testing.T) {
	check := func(body, want string) {
		suitetest.Check(t, "M.f", "-- M.java --\nclass M { static int f(Object... all) { return 0; } }\n-- MTest.java --\n"+junit5+" class MTest {\n@Test void x() { "+body+" } }", want)
	}
	check("int[] a = {1}; a[0]++; assertEquals(1, M.f(a));", "whole: @Test void x()…")
	check(`Object one = new String[] {"a", "b"}; assertEquals(1, M.f(one));`, "whole: @Test void x()…")
	check("long n = 1 << 30; assertEquals(1, M.f(n * 8));", "M.f((long) (1 << 30) * 8) == 1")
}
