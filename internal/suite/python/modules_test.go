package python_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/suite/suitetest"
)

const inPackage = "-- pkg/core.py --\ndef f(n): return n\n"

func TestPackageImportsItsOwnModule(t *testing.T) {
	for _, top := range []string{"from . import core", "from pkg import core, other", "import pkg.core", "from . import core as core"} {
		for _, test := range []string{"from pkg import core\ndef test(): assert core.f(1) == 2", "import pkg\ndef test(): assert pkg.core.f(1) == 2"} {
			suitetest.Check(t, "f", inPackage+"-- pkg/__init__.py --\n"+top+"\n-- test_core.py --\n"+test+"\n", "f(1) == 2")
		}
	}
}

func TestPackageExportsAtRunTime(t *testing.T) {
	archive := inPackage + "-- pkg/__init__.py --\nload_all()\n-- test_core.py --\nimport pkg\ndef test(): assert pkg.f(1) == 2\n"
	suitetest.Check(t, "f", archive, "setup: import pkg", "whole: def test(): assert pkg.f(1) == 2")
	suitetest.Check(t, "f", archive+"-- pkg/other.py --\ndef f(n): ...\n", "skip 2: calls another f, which is not in these files")
}

func TestObjectMadeAtRunTimeIsNoModule(t *testing.T) {
	suitetest.Check(t, "f", inPackage+`-- pkg/headers.py --
globals()["RANGE"] = Range()
-- test_core.py --
from pkg.headers import RANGE
def test(): assert RANGE.f(1) == 2
`, "skip 2: calls another f, which is not in these files")
}

func TestModuleAsAnElement(t *testing.T) {
	suitetest.Check(t, "f", inPackage+`-- test_core.py --
import json
from pkg.core import f
def test_each():
    for loaded in [m for m in [json]]:
        loaded.loads("1")
def test(): assert f(1) == 2
`, "f(1) == 2")
}

func TestUnknownReceiverInItsTypesTestFile(t *testing.T) {
	const source, test = "-- cart.py --\nclass Cart:\n    def add(self, n): ...\n", "from cart import Cart\ndef test(made): assert made.add(1) == 2\n"
	suitetest.Check(t, "Cart.add", source+"-- test_cart.py --\n"+test, "whole: def test(made): assert made.add(1) == 2")
	suitetest.Check(t, "Cart.add", source+"-- test_shop.py --\n"+test, "skip 2: calls add on something of unknown type")
}

func TestHelperClassNamedLikeASuite(t *testing.T) {
	check(t, "class TestMapping(dict): pass\n"+body("assert f(TestMapping()) == 1"), "setup: class TestMapping(dict): pass", "f(TestMapping()) == 1")
}

func TestDoctestsThatTheRunnerRounds(t *testing.T) {
	const source = "-- m.py --\ndef f(n):\n    '''\n    >>> f(0)\n    0\n    >>> f(1)\n    3.14\n    '''\n    return n\n"
	suitetest.Check(t, "f", source, "f(0) == 0", "f(1) == 3.14")
	suitetest.Check(t, "f", source+"-- pytest.ini --\n[pytest]\ndoctest_optionflags = ELLIPSIS\n    NUMBER\n", "f(0) == 0")
}

func TestDoctestsOfChanceOrTheClockStayInTheDescription(t *testing.T) {
	for _, value := range []string{"random.randint(0, n)", "[choice(n) for _ in n]", "datetime.now().year - n"} {
		result := suitetest.Read(t, "f", "-- m.py --\ndef f(n):\n    '''\n    >>> f(9)\n    4\n    '''\n    return "+value+
			"\n-- test_m.py --\nfrom m import f\ndef test(): assert f(0) == 0\n")
		assert.Equal(t, []string{"f(0) == 0"}, suitetest.Shown(result), value)
		assert.Equal(t, ">>> f(9)\n4", result.Description, value)
	}
}

func TestModuleNamedAsItsPackage(t *testing.T) {
	suitetest.Check(t, "f", inPackage+`-- pkg/__init__.py --
-- pkg/pkg.py --
-- pkg/tests/test_core.py --
from pkg import core
def test(): assert core.f(1) == 2
`, "f(1) == 2")
}
