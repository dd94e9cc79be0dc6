package python_test

import "testing"

func TestOtherSpellingsOfASkip(t *testing.T) {
	const test = "def test(request): assert f(1) == 9\n"
	for _, tests := range []string{
		"@pytest.mark.skipif('True', reason='')\n" + test,
		"from unittest import expectedFailure as broken\n@broken\n" + test,
		"from marks import xfail_always\n@xfail_always\n" + test,
		"bad = pytest.mark.xfail\n@pytest.mark.parametrize('n', [pytest.param(1, marks=bad)])\ndef test(n): assert f(n) == 9\n",
		"if False:\n    " + test,
		"raise unittest.SkipTest('later')\n" + test,
		test + "del test\n",
		body("raise SkipTest\nassert f(1) == 9"),
		body("request.applymarker(pytest.mark.xfail)\nassert f(1) == 9"),
	} {
		check(t, tests, "skip …")
	}
}

func TestSkipThatDependsOnTheRow(t *testing.T) {
	const test = "@pytest.mark.parametrize('s', ['ab'])\ndef test(s):\n    if "
	const rest = ":\n        pytest.xfail()\n    assert f(s) == 9\n"
	check(t, test+"s.startswith('a')"+rest, "setup: def test(s):…", "whole: test(s='ab')")
	check(t, test+"sys.platform == 'win32'"+rest, "f('ab') == 9")
}
