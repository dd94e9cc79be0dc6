package python_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/suite/suitetest"
	"exemplar/internal/testcase"
)

const module = "-- mod.py --\ndef f(*args, **options) -> bool: ...\ndef g(n): ...\nTABLE = [1]\n-- test_mod.py --\n"

// check reads tests of mod.f. It leaves out the imports among the set-up.
func check(t *testing.T, tests string, want ...string) {
	t.Helper()
	shown := []string{}
	for _, text := range suitetest.Shown(suitetest.Read(t, "f", module+"from mod import f, g, TABLE\n"+strings.TrimPrefix(tests, "\n"))) {
		if strings.HasPrefix(text, "setup: import ") || strings.HasPrefix(text, "setup: from ") {
			continue
		}
		if start, open := strings.CutSuffix(append(want, "")[min(len(shown), len(want))], "…"); open && strings.HasPrefix(text, start) {
			text = start + "…"
		}
		shown = append(shown, text)
	}
	assert.Equal(t, append([]string{}, want...), shown, tests)
}

func body(statements string) string {
	return "def test():\n    " + strings.ReplaceAll(statements, "\n", "\n    ") + "\n"
}

func TestReduces(t *testing.T) {
	for statements, want := range map[string]string{
		`assert 2 == f(1), "why"`:                                             "f(1) == 2",
		"from mod import f as alias\nassert alias(1) == 2":                    "f(1) == 2",
		"import mod as m\nassert m.f(1) == 2":                                 "f(1) == 2",
		"assert f(2) and not f(3)":                                            "f(2) == True | f(3) == False",
		"self.assertAlmostEqual(f(1), (1, 2))":                                "f(1) == (1, 2)",
		"self.assertAlmostEqual(f(1), float('inf'), 2)":                       "f(1) == float('inf')",
		"for c in 'ab':\n assert f(c) == 1":                                   `f("a") == 1 | f("b") == 1`,
		"to = {'a': 1, 'b': 2}\nfor k in to:\n assert f(k) == to[k]":          "f('a') == 1 | f('b') == 2",
		"assert f(TABLE) > 0":                                                 "f(TABLE) > 0",
		"assert g(1) == 2\nassert f(1) == 2":                                  "f(1) == 2",
		"xs = [1]\nresult = f(xs)\nassert result[0] == 1":                     "f([1])[0] == 1",
		"xs = 1\nassert [f(xs) for xs in 'ab'] == []":                         "[f(xs) for xs in 'ab'] == []",
		"stream = f(9)\nassert next(stream) == 1":                             "next(f(9)) == 1",
		"a = 1, 2\nassert f(a, *a) == 3":                                      "f((1, 2), 1, 2) == 3",
		"n = 1 + 2\nassert f(n) == n * 2":                                     "f(1 + 2) == (1 + 2) * 2",
		"n = 3\nassert f(f'a{n}') == 1":                                       `f("a3") == 1`,
		"assert f(\n    1,  # one\n    [2,\n     3],\n) == (\n  4,\n)":        "f(1, [2, 3]) == (4,)",
		"for c in [{'in': (1, 2), 'to': 3}]:\n assert f(*c['in']) == c['to']": "f(1, 2) == 3",
		"for n in range(-1, 1):\n assert f(n) == n**2":                        "f(-1) == (-1)**2 | f(0) == 0**2",
		"for k, v in {'a': 1, 'b': 2}.items():\n assert f(k) == v":            "f('a') == 1 | f('b') == 2",
		"for i, (a, b) in enumerate(zip([1], [2])):\n assert f(a, b) == i":    "f(1, 2) == 0",
		"with pytest.raises(KeyError, match='no'):\n f(0)":                    "f(0) raises KeyError matching 'no'",
		"with pytest.warns(UserWarning):\n assert f(0) == 1":                  "f(0) == 1",
	} {
		check(t, body(statements), strings.Split(want, " | ")...)
	}
}

func TestKeepsWhole(t *testing.T) {
	for _, statements := range []string{
		"xs = [1]\nsame = xs\nsame.append(2)\nassert f(xs) == 3",
		"xs = [2, 1]\nassert f(xs) is None\nassert xs == [1, 2]",
		"xs = [1]\nassert f(xs) == xs",
		"n = 1\nn += 1\nassert f(n) == 2",
		"x = {'k': 1}\ndel x['k']\nassert f(x) == 1",
		"x = {'k': 1}\nx['k'] += 1\nassert f(x) == 1",
		"x = [1]\nadd = x.append\nassert add(2) is None\nassert f(x) == 1",
		"n = 1\nx = lambda: n\nn = 2\nassert f(x) == 1",
		"x = 1\ndef g():\n nonlocal x\n x = 2\ng()\nassert f(x) == 1",
		"x = 1\nmatch items:\n case [x]: pass\nassert f(x) == 1",
		"stream = f(9)\nassert next(stream) == 1\nassert next(stream) == 2",
		"again = f(8)\nassert (next(again), next(again)) == (1, 2)",
		"same = [2]\nassert f(same) is same",
		"same = lambda: 1\nassert f(same) is same",
		"same = (1, 2)\nassert f(same) is same",
		"same = 'a b'\nself.assertIsNot(f(same), same)",
		"seen = {}\nassert [f(n, seen) for n in 'aa'] == [1, 2]",
		"seen = []\nassert list(map(lambda n: f(n, seen), 'aa')) == [1, 2]",
		"line = f'a{g(1)}'\nassert f(line) == line",
		"@register\ndef encoder(n): return n\nassert f(1) == 2",
		"self.assertAlmostEqual(f(1), -1, delta=-1 * 1e-6)",
		"r = Roll()\nassert f(r.face) == r.face // 2",
		"assert f(datetime.now()) == 0",
		"assert f() == 1\nassert f() == 2",
		"a, b = f(1)\nassert a == 1",
		"for n in g():\n assert f(1) == n",
		"for n in [1, 2]:\n if g(n):\n  break\nassert f(1) == 7",
		"if g():\n assert f(1) == 7",
		"if g():\n return\nassert f(1) == 7",
		"with mock.patch('mod.g'):\n assert f(1) == 8",
		"os.environ['A'] = 'b'\nassert f(1) == 9",
		"settings.base = 3\nassert f(1) == 10",
		"configure(3)\nassert f(1) == 10",
		"_ = g(3)\nassert f(1) == 10",
		"with pytest.raises(KeyError):\n g(1)\n f(1)",
		"with pytest.raises(AssertionError):\n assert f(2) == 7",
		"with pytest.raises(KeyError) as info:\n f(1)\nassert 'no' in str(info.value)",
		"np.testing.assert_allclose(f(1), [0.5])",
		"verify(f(1)).looks_like(2)",
		"out = []\nfor n in [1, 2]:\n out.append(f(n))\nassert out == [3, 4]",
		"for a, b in product([1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 6]):\n d = {}\n f(d, a, b)\n assert d",
		"f(1)",
	} {
		check(t, body(statements), "whole: "+strings.TrimSpace(body(statements)))
	}
}

func TestFunctionThatKeepsState(t *testing.T) {
	suitetest.Check(t, "count", `-- m.py --
seen = []
def count(x):
    seen.append(x)
    return len(seen)
-- test_m.py --
from m import count
def test():
    assert count("a") == 1
    assert count("b") == 2
`, "whole: def test():…")
}

func TestTakesFreeAssertionsOutOfAWholeTest(t *testing.T) {
	check(t, body("assert f(1) == 1\nassert f(2) == 2\nassert f(3) == 3\nxs = []\nf(xs)\nassert xs"),
		"f(1) == 1", "f(2) == 2", "f(3) == 3", "whole: def test():\n    xs = []\n    f(xs)\n    assert xs")
}

func TestParametrize(t *testing.T) {
	check(t, `
ROWS = [(1, 2), (3, 4)]
@pytest.mark.parametrize("k", [{"base": 2}])
@pytest.mark.parametrize(("n", "want"), ROWS + [pytest.param(5, 6, id="five"), pytest.param(7, 8, marks=pytest.mark.xfail)])
def test_rows(n, want, k):
    assert f(n, **k) == want

@pytest.mark.parametrize("n,outcome", [(0, pytest.raises(KeyError)), (1, nullcontext())])
def test_outcomes(n, outcome):
    with outcome:
        assert f(n) == 1

@pytest.mark.parametrize("call,n", [(g, 1), (f, 2)])
def test_functions(call, n):
    assert call(n) == 0

@pytest.mark.parametrize("n,error", [(8, None), (9, KeyError)])
def test_branches(n, error):
    if error is None:
        assert f(n) == 0
    else:
        with pytest.raises(error):
            f(n)
`, "f(1, base=2) == 2", "f(3, base=2) == 4", "f(5, base=2) == 6", "f(0) raises KeyError", "f(1) == 1", "f(2) == 0",
		"f(8) == 0", "f(9) raises KeyError", "skip 4: is marked to be skipped or to fail")
}

func TestFixtureWithParams(t *testing.T) {
	check(t, "@pytest.fixture(params=[1, 2])\ndef n(request):\n    return request.param\ndef test(n):\n    assert f(n) == 0\n", "f(1) == 0", "f(2) == 0")
}

func TestDecoratorOfTheClassIsShown(t *testing.T) {
	check(t, "@freeze_time('2020')\nclass TestA:\n    def test(self):\n        assert f(1) == 0\n",
		"setup: @freeze_time('2020')\nclass TestA: ...", "whole: def test(self):…")
}

func TestAutouseFixtures(t *testing.T) {
	const conftest = "-- conftest.py --\n@pytest.fixture(autouse=True)\n"
	test := body("assert f(1) == 2")
	check(t, test+conftest+"def names(doctest_namespace):\n    doctest_namespace['f'] = f\n", "f(1) == 2")
	check(t, test+conftest+"def clean():\n    yield\n    reset()\n", "f(1) == 2")
	check(t, test+conftest+"def zone(monkeypatch):\n    monkeypatch.setenv('TZ', 'UTC')\n", "setup: @pytest.fixture(autouse=True)\ndef zone…", "whole: def test():…")
}

func TestContextFromARow(t *testing.T) {
	check(t, `
@contextmanager
def gives(item):
    yield item
@pytest.mark.parametrize("call,outcome", [(g, gives(1)), (f, gives(2))])
def test(call, outcome):
    with outcome as want:
        got = call(1)
        assert got == want
`, "setup: @contextmanager…", "setup: def test(call, outcome):…", "whole: test(call=f, outcome=gives(2))")
}

func TestRowsShareALongerBody(t *testing.T) {
	check(t, `
@pytest.mark.slow
@pytest.mark.parametrize("key, n", [("a", 1), ("b", 2)])
def test_put(key, n):
    d = {}
    f(d, key)
    assert d == {key: n}

CASES = [("c", 3), ("d", 4)]
def test_loop():
    for key, n in CASES:
        d = {}
        f(d, key)
        assert len(d) == n
`, "setup: @pytest.mark.slow\ndef test_put(key, n):…", `whole: test_put(key="a", n=1)`, `whole: test_put(key="b", n=2)`,
		"setup: CASES = [...]", "setup: def test_loop():…", "whole: key = \"c\"\nn = 3", "whole: key = \"d\"\nn = 4")
}

func TestUnittest(t *testing.T) {
	check(t, `
class Checks:
    def test_limit(self):
        self.check(self.limit, 0)

    def check(self, n, want):
        self.assertEqual(f(n), want)

class Tests(Checks, unittest.TestCase):
    limit = 5

    def setUp(self):
        super().setUp()
        self.data = {"a": 1}

    def test_forms(self):
        self.assertEqual(self.limit, f(self.data))
        self.assertTrue(f(4), "why")
        self.assertIn(f(6), (1, 2))
        self.assertAlmostEqual(f(7), 0.5, places=None)
        self.assertRaises(TypeError, f, None, k=1)

    @mock.patch("mod.g")
    def test_patched(self, _):
        self.assertEqual(f(self.limit), 11)

class Larger(Checks, unittest.TestCase):
    limit = 9
`, `f({"a": 1}) == 5`, "f(4) == True", "f(6) in (1, 2)", "round(f(7) - 0.5, 7) == 0", "f(None, k=1) raises TypeError",
		"setup: def setUp(self):…", "setup: limit = 5", "whole: @mock.patch(\"mod.g\")\ndef test_patched(self, _):…", "f(5) == 0", "f(9) == 0")
}

func TestSkips(t *testing.T) {
	const marked = "is marked to be skipped or to fail"
	test := body("assert f(1) == 2")
	for before, reason := range map[string]string{
		"@pytest.mark.skip\n":                              marked,
		"@pytest.mark.skipif(True, reason='x')\n":          marked,
		"@unittest.expectedFailure\n":                      marked,
		"@unittest.skipUnless(False, 'x')\n":               marked,
		"pytestmark = pytest.mark.xfail(reason='x')\n":     marked,
		"pytestmark = [pytest.mark.a, pytest.mark.skip]\n": marked,
		"__test__ = False\n":                               "is not collected, because __test__ is False",
	} {
		check(t, before+test, "skip 3: "+reason)
	}
	check(t, "@pytest.mark.skipif(os.name == 'nt', reason='x')\n"+test, "f(1) == 2")
	check(t, body("pytest.skip()\nassert f(1) == 2"), "skip 2: is skipped as it runs")
	check(t, body("assert f(1) == 1")+test, "f(1) == 2", "skip 2: is replaced by a later definition of the same name")
	check(t, body("from other import f\nassert f(1) == 2")+"-- other.py --\ndef f(n): ...\n", "skip 2: calls another f, in other.py")
	check(t, body("import math\nassert math.f(1) == 2"))
}

func TestSyntaxErrorLosesOneTest(t *testing.T) {
	for _, broken := range []string{"assert f((1 == 2", "assert f('''1) == 2", "assert f(1) ==", "for x f(1)"} {
		check(t, "def test_a():\n    assert f(1) == 1\ndef test_b():\n    "+broken+"\ndef test_c():\n    assert f(3) == 3\n",
			"f(1) == 1", "f(3) == 3", "skip 4: has a syntax error")
	}
}

func TestHelpersAndFixturesInOtherFiles(t *testing.T) {
	suitetest.Check(t, "parse", `-- src/pkg/core.py --
def parse(text, table): ...
-- src/pkg/__init__.py --
from .core import parse as read
from .other import *
-- src/pkg/other.py --
__all__ = []
def read(): ...
-- tests/conftest.py --
import pytest
@pytest.fixture
def table():
    yield {"a": 1}
@pytest.fixture
def changed(table):
    table["b"] = 2
    return table
-- tests/helpers.py --
import pkg
def check(text, table, want):
    assert pkg.read(text, table) == want
-- tests/test_a.py --
from helpers import check
def test_plain(table):
    check("a", table, 1)
def test_changed(changed):
    check("b", changed, 2)
`, `parse("a", {"a": 1}) == 1`, "setup: import pytest", "setup: @pytest.fixture\ndef table():…", "setup: @pytest.fixture\ndef changed(table):…",
		"setup: import pkg", "setup: def check(text, table, want):…", "whole: def test_changed(changed):…")
}

func TestReceivers(t *testing.T) {
	suitetest.Check(t, "Cart.total", `-- shop.py --
class Cart:
    def total(self): ...
    @classmethod
    def empty(cls):
        return cls()
class Big(Cart): ...
class Bill:
    def total(self): ...
    def cart(self) -> "Cart | None": ...
-- test_shop.py --
from shop import *
def test_a():
    assert Cart.empty().total() == 1
    assert Big().total() == 2
    assert Bill().cart().total() == 3
    assert Bill().total() == 4
def test_b():
    assert Bill().total() == 5
@pytest.mark.parametrize("name", ["empty", "total"])
def test_c(name):
    assert getattr(Cart(), name)()
`, "Cart.empty().total() == 1", "Big().total() == 2", "Bill().cart().total() == 3",
		"setup: def test_c(name):…", `whole: test_c(name="total")`, "skip 7: calls another total, that of Bill")
}

func TestSource(t *testing.T) {
	result := suitetest.Read(t, "f", `-- m.py --
@overload
def f(n: str) -> str: ...
@cache
def f(
    n: int = 0,  # how many
) -> int:
    """Count.

    Examples
    --------
    >>> from pprint import pprint as show
    >>> show(f(1))
    2
    >>> f(-1)
    Traceback (most recent call last):
    ValueError: negative

    Never negative.
    """
    return secret
`)
	assert.Equal(t, "def f(n: int = 0) -> int:", result.Signature)
	assert.Equal(t, "Count.\n\nNever negative.", result.Description)
	assert.Equal(t, []string{"f(1) == 2", "f(-1) raises ValueError"}, suitetest.Shown(result))
	assert.Equal(t, testcase.Doctest, result.Examples[0].Origin.Kind)
	assert.Equal(t, 12, result.Examples[0].Origin.Line)
}

func TestDoctestsThatCannotBeReadStay(t *testing.T) {
	result := suitetest.Read(t, "f", `-- m.py --
def f(n):
    """Count.

    >>> f(1)
    2
    >>> f(2)  # doctest: +NUMBER
    3.1
    >>> f(3)
    <object at 0x...>
    """
class A:
    """
    >>> unrelated = 1
    >>> xs = []
    >>> xs.append(1)
    >>> f(xs)
    5
    """
`)
	assert.Equal(t, "Count.\n\n>>> f(2)  # doctest: +NUMBER\n3.1\n>>> f(3)\n<object at 0x...>", result.Description)
	assert.Equal(t, []string{"f(1) == 2", "whole: >>> xs = []\n>>> xs.append(1)\n>>> f(xs)\n5"}, suitetest.Shown(result))
}

func TestOrigins(t *testing.T) {
	result := suitetest.Read(t, "f", module+`from mod import f
class TestA:
    @pytest.mark.parametrize("n", [
        1,
        pytest.param(2, id="two"),
    ])
    def test_n(self, n):
        assert f(n) == 0
`)
	assert.Equal(t, testcase.Origin{
		Path: "test_mod.py", Line: 5, EndLine: 5, Kind: testcase.Row, Test: "test_n", TestLine: 7, TestEndLine: 8,
		Scope: []string{"TestA"}, Row: 2, RowName: "two", CheckLine: 8, CheckEndLine: 8,
	}, result.Examples[1].Origin)
}

func TestRowsUnderTheBlankName(t *testing.T) {
	check(t, body("for _ in [1, 2]:\n g()\n assert f(_) == 0"), "setup: def test():…", "whole: _ = 1", "whole: _ = 2")
	check(t, body("for _ in [1, 2]:\n g()\n assert f(3) == 0"), "whole: def test():\n    for _ in [1, 2]:…")
}

func TestLongSetUpLosesItsFurthestDefinitions(t *testing.T) {
	chain := func(lines int) string {
		return "def far():\n" + strings.Repeat("    g(1234567890)\n", lines) + "def middle(): far()\ndef near(): middle()\n" + body("near()\nassert f(1) == 2")
	}
	check(t, chain(3), "setup: def far():…", "setup: def middle(): far()", "setup: def near(): middle()", "whole: def test():…")
	check(t, chain(300), "setup: def middle(): far()", "setup: def near(): middle()", "whole: def test():…")
}

func TestRowsKeepTheNamesOfObjects(t *testing.T) {
	const loop = "\n g()\n assert f(*row)"
	check(t, body("xs = [1]\nxs.append(2)\nn = 3\nfor row in [(xs,), (n,)]:"+loop), "setup: def test():…", "whole: row = (xs,)", "whole: row = (3,)")
	check(t, body("a = A()\nb = A()\nfor row in [(a, a), (a, b)]:"+loop), "setup: def test():…", "whole: row = (a, a)", "whole: row = (a, b)")
}

func TestRowsThatAHelperMakes(t *testing.T) {
	rows := func(helper string) string {
		return "def rows(xs):\n" + helper + "\n@pytest.mark.parametrize('a, b', rows([1]))\ndef test(a, b):\n    g()\n    assert f(a, b)\n"
	}
	check(t, rows("    return [(xs, 1), (2, xs)]"), "setup: def test(a, b):…", "whole: xs = [1]\ntest(a=xs, b=1)", "whole: xs = [1]\ntest(a=2, b=xs)")
	check(t, rows("    both = [xs, xs]\n    return [(both, xs)]"), "setup: def test(a, b):…", "whole: xs = [1]\nboth = [xs, xs]\ntest(a=both, b=xs)")
	check(t, rows("    first = xs\n    xs = [2]\n    return [(first, xs)]"), "setup: def rows(xs):…", "whole: @pytest.mark.parametrize…")
	check(t, rows("    xs.append(2)\n    return [(xs, 1), (2, 3)]"), "setup: def rows(xs):…", "whole: @pytest.mark.parametrize…")
}

func TestConstantThatAHelperHasChanged(t *testing.T) {
	const constant = "def make():\n    xs = [1]\n    xs.append(2)\n    return [(xs, 3)]\nROWS = make()\n"
	check(t, constant+body("for xs, total in ROWS:\n assert f(xs) == total"), "setup: def make():…", "setup: ROWS = make()", "whole: def test():…")
	check(t, constant+body("assert f(ROWS[0][0]) == 3"), "setup: def make():…", "f(make()[0][0]) == 3")
}

func TestUpdatedFieldOfTheTestItself(t *testing.T) {
	check(t, "class TestA:\n def test(self):\n  self.n = 1\n  self.n += 1\n  assert f(self.n) == 1\n", "whole: def test(self):…")
}

func TestConstantThatALaterStatementChanges(t *testing.T) {
	for _, change := range []string{"ALIAS = X\nALIAS.append(2)", "shuffle(X)", "LAST = X.pop()", "for X in range(3): pass", "for item in X: item.append(0)"} {
		shown := suitetest.Shown(suitetest.Read(t, "f", module+"from mod import f\nX = [[1]]\n"+change+"\n"+body("assert f(X) == 1")))
		assert.Contains(t, strings.ReplaceAll(strings.Join(shown, "\n"), "setup: ", ""), change+"\nwhole: def test():")
	}
}

func TestAssertedTupleSaysNothing(t *testing.T) {
	check(t, body("assert (f(1) == 2, 'why')"), "whole: def test():…")
}

func TestTableWithOneKeyTwice(t *testing.T) {
	for _, table := range []string{`{"a": 1, 'a': 2}`, "{1: 1, True: 2}", "{0.0: 1, 0: 2}"} {
		check(t, body("for k, v in "+table+".items():\n assert f(k) == v"), "whole: def test():…")
	}
}

func TestSetsHaveNoOrderAndNoRepeats(t *testing.T) {
	check(t, body("for x in {1, 2}:\n assert f(x) == 0"), "f(1) == 0", "f(2) == 0")
	check(t, body("for x in {1, 1.0}:\n assert f(x) == 0"), "whole: def test():…")
	check(t, body("for i, x in enumerate({2, 1}):\n assert f(x) == i"), "whole: def test():…")
}

func TestVariableThatWouldHideAName(t *testing.T) {
	check(t, body("g = len\nassert f([g(len) for len in 'a']) == 1"), "whole: def test():…")
}

func TestHelperThatIsHandedOn(t *testing.T) {
	const test = "import pytest\ndef call(x):\n    return %s(x)\ndef test():\n    pytest.raises(ValueError, call, 1)\n"
	check(t, fmt.Sprintf(test, "f"), "setup: def call(x):…", "whole: def test():…")
	check(t, fmt.Sprintf(test, "g"))
}
