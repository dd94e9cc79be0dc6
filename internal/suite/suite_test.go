package suite_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
	"exemplar/internal/suite/suitetest"
)

// load returns the files of the test data that match a pattern, as a user names them.
func load(t *testing.T, pattern string) []suite.File {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var files []suite.File
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		files = append(files, named(filepath.Base(path), string(data)))
	}
	return files
}

func named(path, text string) suite.File { return suite.File{Path: path, Text: text, Named: true} }

func read(t *testing.T, query suite.Query, files ...suite.File) (suite.Result, error) {
	t.Helper()
	return suite.NewReader(0).Read(t.Context(), "", files, query)
}

// firstLines returns the first line of each case, and of each skip.
func firstLines(t *testing.T, query suite.Query, files ...suite.File) string {
	t.Helper()
	result, err := read(t, query, files...)
	require.NoError(t, err)
	var lines []string
	for _, text := range suitetest.Shown(result) {
		if line, _, _ := strings.Cut(text, "\n"); !strings.HasPrefix(line, "setup: ") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " | ")
}

func TestSuites(t *testing.T) {
	for _, c := range []struct{ folder, function, want string }{
		{"same-name", "Cart.total", "Cart().total() == 0 | skip 6: calls another total, that of Invoice | skip 9: calls another total, in shop.py"},
		{"imported-constant", "round_cents", `round_cents(1.005, HALF_UP) == 101 | round_cents(1, "nope") raises ValueError`},
		{"numpy", "clip01", "whole: def test_clip():"},
		{"multi-statement", "put", `whole: def test_put_nests(): | put({"a": 1}, "a.b", 1) raises ValueError`},
		{"multi-statement", "split_unit", "whole: def test_unpack():"},
		{"fixture-helper", "convert", `convert(1, "USD", {"USD": 2}) == 2 | convert(3, "USD", {"USD": 2}) == 6 | convert(4, "USD", {"USD": 2}, keep=is_even) == 8`},
		{"operators", "Vec.__add__", "Vec(1, 2) + Vec(3, 4) == Vec(4, 6)"},
		{"operators", "Vec.__call__", "Vec(1, 2)(2) == Vec(2, 4)"},
		{"operators", "Vec.norm", "Vec(3, 4).norm == 5"},
		{"operators", "Vec", `Vec(1, 2) + Vec(3, 4) == Vec(4, 6) | Vec(1, 2)(2) == Vec(2, 4) | Vec(3, 4).norm == 5 | Vec("a", 1) raises TypeError`},
		{"unfolded", "tag", `tag("v", "1") == "v-1" | tag("rc", "2") == "rc-2" | tag("", "1") raises ValueError matching "label is empty"`},
		{"doctest-lost", "bucket", `bucket(0, ["ab", "ac"]) == {'a': ['ab', 'ac']} | skip 4: is marked to be skipped or to fail`},
	} {
		assert.Equal(t, c.want, firstLines(t, suite.Query{Function: c.function}, load(t, "suites/"+c.folder+"/*")...), c.function)
	}

	result, err := read(t, suite.Query{Function: "Cart.total"}, load(t, "suites/same-name/*")...)
	require.NoError(t, err)
	assert.Equal(t, "class Cart:\n    def total(self, tax=0):", result.Signature)
	result, err = read(t, suite.Query{Function: "bucket"}, load(t, "suites/doctest-lost/*")...)
	require.NoError(t, err)
	assert.Contains(t, result.Description, "+SKIP\n{1: ['a'], 2: ['bb']}")
}

func TestFilesThatGaveFalseCases(t *testing.T) {
	for _, c := range []struct{ file, signature, want string }{
		{"25", "def show_total(xs: list[int]) -> None:", "whole: >>> show_total([1, 2])"},
		{"26", "def ruler(n: int) -> str:", "whole: >>> print(ruler(30))  # doctest: +ELLIPSIS"},
		{"27", "def pad(s: str, width: int) -> str:", "whole: >>> print(pad('ab', 4))"},
		{"28", "def total(xs):", ""},
		{"29", "def bonus(n):", "whole: def test_bonus():"},
		{"30", "def pairs(xs):", "whole: def test_pairs(self):"},
		{"31", "def triple(n):", "whole: def test_a():"},
		{"35", "def triple(n):", "triple(2) == 6 | triple(0) == 0"},
		{"36", "def triple(n):", "triple(2) == 6"},
		{"37", "def triple(n):", "whole: def test_a():"},
	} {
		assert.Equal(t, c.want, firstLines(t, suite.Query{Signature: c.signature}, load(t, "files/"+c.file+"*")...), c.file)
	}
}

func TestNamedFiles(t *testing.T) {
	query := suite.Query{Signature: "def f(n):"}
	for _, c := range []struct{ path, text, want string }{
		{"checks.py", "assert f(1) == 2", "f(1) == 2"},
		{"CHECKS.PY", "assert f(1) == 2", "f(1) == 2"},
		{"pasted.txt", "def test():\n    got = f(1)\n    assert got == 2\n", "f(1) == 2"},
		{"pasted", "got = f(1)\nassert got == 2\n", "f(1) == 2"},
		{"lines.txt", "f(1) == 2\nf(2) == 3\n", "f(1) == 2 | f(2) == 3"},
		{"guide.md", "Try it:\n\n```python\n>>> f(1)\n2\n```\n", "f(1) == 2"},
		{"package.json", `{"name": "f"}`, ""},
	} {
		assert.Equal(t, c.want, firstLines(t, query, named(c.path, c.text)), c.path)
	}
	assert.Empty(t, firstLines(t, query, suite.File{Path: "data.csv", Text: "n,expected\n1,2\n"}), "data that only lies in a project")
	assert.Empty(t, firstLines(t, query, suite.File{Path: "test_f.py", Text: "assert f(1) == 2", Context: true}))
	assert.Equal(t, "f(1) == 2 | whole: def test_b():",
		firstLines(t, suite.Query{}, named("t.py", "def test_a():\n assert f(1) == 2\ndef test_b():\n g()\n")), "every test")
}

func TestNewFunction(t *testing.T) {
	suitetest.Check(t, "Cart.total", "-- shop.py --\nclass Cart: ...\n-- test_shop.py --\nfrom shop import Cart\nassert Cart().total() == 0\n", "Cart().total() == 0")
	suitetest.Check(t, "Cart.total", "-- shop.py --\n-- test_shop.py --\nfrom shop import Cart\nassert Cart().total() == 0\n", "Cart().total() == 0")
	suitetest.Check(t, "total", "-- shop.py --\n-- test_shop.py --\nimport shop\nassert shop.total([]) == 0\n", "total([]) == 0")
}

func TestNeverShowsTheBody(t *testing.T) {
	const both = "def f(xs):\n    xs.append('secret')\nclass A:\n    def m(self):\n        return 'secret'\n" +
		"def test():\n    xs = []\n    f(xs)\n    A().m()\n    assert xs\n"
	for _, path := range []string{"solution.py", "test_solution.py"} {
		for _, query := range []suite.Query{{Function: "f"}, {Function: "f", Source: path}, {Signature: "def f(xs):"}} {
			result, err := read(t, query, named(path, both))
			require.NoError(t, err)
			require.Len(t, result.Examples, 1)
			assert.NotContains(t, strings.Join(suitetest.Shown(result), "\n"), "append('secret')")
		}
		result, err := read(t, suite.Query{Function: "A.m"}, named(path, both))
		require.NoError(t, err)
		assert.NotContains(t, strings.Join(suitetest.Shown(result), "\n"), "return 'secret'")
	}
}

func TestErrors(t *testing.T) {
	source := named("m.py", "def f(): ...\nclass A:\n    def m(self): ...\nclass B:\n    def m(self): ...\n")
	for query, want := range map[suite.Query]string{
		{Source: "m.py", Function: "m"}:    "several functions are named m; choose one of A.m, B.m",
		{Source: "m.py", Function: "g"}:    "no function is named g, and no test calls one; the candidates are f, A.m, B.m",
		{Source: "n.py", Function: "f"}:    "n.py: it is not among the files",
		{Function: "f", Language: "rusty"}: "language must be one of",
	} {
		_, err := read(t, query, source)
		require.ErrorContains(t, err, want)
	}
	_, err := read(t, suite.Query{Function: "f"}, source, named("cases.xlsx", "PK"))
	assert.ErrorContains(t, err, ".xlsx files cannot be read")
}

func TestBadFilesAreNamed(t *testing.T) {
	good := suite.File{Path: "test_good.py", Text: "assert f(1) == 2"}
	var stairs strings.Builder
	for depth := range 600 {
		stairs.WriteString(strings.Repeat(" ", depth) + "if f('x'):\n")
	}
	for reason, bad := range map[string]suite.File{
		"is larger than 4 MiB":    {Text: strings.Repeat("f(1)\n", suite.MaxFileBytes/5+1)},
		"is nested too deeply":    {Text: "f" + strings.Repeat("(", 50_000) + strings.Repeat(")", 50_000)},
		"is nested too deeply to": {Text: stairs.String()},
		"is not text":             {Text: "f(1)\x00"},
		"is a link that loops":    {Read: func() (string, error) { return "", errors.New("is a link that loops") }},
	} {
		bad.Path = "test_bad.py"
		result, err := read(t, suite.Query{Function: "f"}, bad, good)
		require.NoError(t, err)
		assert.Len(t, result.Examples, 1)
		require.Len(t, result.Warnings, 1)
		assert.Contains(t, result.Warnings[0], "test_bad.py was passed over: it "+reason)
	}
}

func TestWorkIsBounded(t *testing.T) {
	doubling := "def test():\n a = [1]\n" + strings.Repeat(" a = [a, a]\n", 200) + " assert f(a) == 1\n"
	assert.Equal(t, "whole: def test():", firstLines(t, suite.Query{Function: "f"}, named("t.py", doubling)))
	cycles := "from t import *\na = b\nb = a\nclass A(A): ...\ndef h(): return h()\ndef test():\n assert f(a, A().x, h()) == 1\n"
	assert.Equal(t, "whole: def test():", firstLines(t, suite.Query{Function: "f"}, named("t.py", cycles)))
	aliases := "def test():\n a = 1\n" + strings.Repeat(" a = a\n", 5000) + " assert f(a) == 1\n"
	assert.Equal(t, "whole: def test():", firstLines(t, suite.Query{Function: "f"}, named("t.py", aliases)))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := suite.NewReader(0).Read(ctx, "", []suite.File{named("t.py", doubling)}, suite.Query{Function: "f"})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestCacheSeesEditsAndIsSafeToShare(t *testing.T) {
	reader := suite.NewReader(1 << 20)
	var callers sync.WaitGroup
	for _, want := range strings.Split("2323232323", "") {
		callers.Go(func() {
			result, err := reader.Read(t.Context(), "team", []suite.File{named("t.py", "assert f(1) == "+want)}, suite.Query{Function: "f"})
			assert.NoError(t, err)
			assert.Equal(t, []string{"f(1) == " + want}, suitetest.Shown(result))
		})
	}
	callers.Wait()
}

func TestFunctions(t *testing.T) {
	functions, err := suite.NewReader(0).Functions(t.Context(), "", []suite.File{
		named("m.py", "def unused(): ...\ndef f(n): ...\n"),
		named("pasted", "def test():\n    assert len(f(1)) == later(2)\n"),
	})
	require.NoError(t, err)
	assert.Equal(t, []suite.Function{
		{Name: "f", Path: "m.py", Line: 2, Language: "python", Signature: "def f(n):", Defined: true, Tested: true},
		{Name: "later", Path: "pasted", Line: 2, Language: "python", Tested: true},
		{Name: "unused", Path: "m.py", Line: 1, Language: "python", Signature: "def unused():", Defined: true},
	}, functions)
}

func TestUnreadableFileIsNamedOnlyIfItMayMatter(t *testing.T) {
	files := suitetest.Files("-- m.py --\ndef f(n): ...\n-- test_m.py --\nfrom m import f\ndef test(): assert f(1) == 2\n")
	for path, data := range map[string]string{"other.py": "# \xe9\n>>> g()", "user.py": "# \xe9\n>>> f(1)", "tests/data.txt": "\x00"} {
		files = append(files, suite.File{Path: path, Read: func() (string, error) { return project.Text([]byte(data)) }})
	}
	result, err := suite.NewReader(0).Read(t.Context(), "", files, suite.Query{Source: "m.py", Function: "f"})
	require.NoError(t, err)
	require.Len(t, result.Skipped, 1)
	assert.Equal(t, "user.py", result.Skipped[0].Path)
}
