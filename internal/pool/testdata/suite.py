# This file is read and never run. See TestPythonSuite for its comments.
import math
import unittest
from contextlib import nullcontext
from decimal import Decimal
from unittest import mock

import pytest
import settings
from mod import TABLE, f, g
from mod import f as alias

ROWS = [(1, 2), (3, 4)]


def helper(x):
    return f(x)  # skips: is not part of an assertion that can be read


@pytest.fixture
def words():
    found = ["a", "b"]
    return found


def test_plain(words, tmp_path):
    assert 2 == alias(1), "why"  # gives: f(1) == 2
    assert f(Decimal("1")) is None  # gives: f(Decimal('1')) is None
    assert f(2) and not f(3)  # gives: f(2) == True | f(3) == False
    assert f(words) > 0  # gives: f(['a', 'b']) > 0
    assert f(1.5) == math.f(1.5)  # gives: f(1.5) == math.f(1.5)
    assert g(1) == 2  # skips: does not call f
    assert f(tmp_path) == 0  # skips: depends on tmp_path, whose value is not plain to see
    assert f(1) == helper(1)  # skips: depends on helper, whose value is not plain to see
    assert f(TABLE) == 0  # skips: depends on TABLE, whose value is not plain to see
    assert f(Decimal.now()) == 0  # skips: depends on the clock or on chance


@pytest.mark.parametrize("k", [{"base": 2}])
@pytest.mark.parametrize(("n", "want"), ROWS + [pytest.param(5, 6, id="five")])
def test_rows(n, want, k):
    assert f(n, **k) == want  # gives: f(1, base=2) == 2 | f(3, base=2) == 4 | f(5, base=2) == 6


@pytest.mark.parametrize("n", [pytest.param(1, marks=pytest.mark.xfail)])
def test_known_bug(n):
    assert f(n) == 0  # skips: is marked to be skipped or to fail


@pytest.mark.parametrize("n,outcome", [(0, pytest.raises(KeyError)), (1, nullcontext())])
def test_outcomes(n, outcome):
    with outcome:
        assert f(n) == 1  # gives: f(0) raises KeyError | f(1) == 1


def test_variables():
    xs = [1]
    same = xs
    result = f(xs)
    assert result[0] == 1  # gives: f([1])[0] == 1
    assert [f(xs) for xs in "ab"] == []  # gives: [f(xs) for xs in 'ab'] == []
    same.append(2)
    assert f(xs) == 3  # skips: depends on xs, whose value is not plain to see
    n = 1
    n += 1
    assert f(n) == 2  # skips: depends on n, whose value is not plain to see
    stream = f(9)
    assert next(stream) == 1  # gives: next(f(9)) == 1
    assert next(stream) == 2  # skips: does not call f
    again = f(8)
    assert (next(again), next(again)) == (1, 2)  # skips: reads an iterator more than once
    same = [2]
    assert f(same) is same  # skips: compares the identity of objects


def test_loops():
    for case in [{"in": (1, 2), "out": 3}]:
        assert f(*case["in"]) == case["out"]  # gives: f(1, 2) == 3
    for n in range(-1, 1):
        assert f(n) == n**2  # gives: f(-1) == (-1) ** 2 | f(0) == 0 ** 2
    for n in g():
        assert f(1) == n  # skips: is in a loop whose rounds are not plain to see
    if g():
        assert f(1) == 7  # skips: holds only under a condition


def test_changed_world(monkeypatch):
    with mock.patch("mod.g"):
        assert f(1) == 8  # skips: runs under mock.patch
    monkeypatch.setenv("A", "b")
    assert f(1) == 9  # skips: follows a call of monkeypatch.setenv


def test_changed_setting():
    settings.base = 3
    assert f(1) == 10  # skips: follows a change to settings.base


class Tests(unittest.TestCase):
    limit = 5

    def setUp(self):
        super().setUp()
        self.data = {"a": 1}

    def test_forms(self):
        self.assertEqual(self.limit, f(self.data))  # gives: f({'a': 1}) == 5
        self.assertTrue(f(4), "why")  # gives: f(4) == True
        self.assertIsNone(f(5))  # gives: f(5) is None
        self.assertIn(f(6), (1, 2))  # gives: f(6) in (1, 2)
        self.assertAlmostEqual(f(7), 0.5, places=2)  # gives: round(f(7) - 0.5, 2) == 0
        self.assertRaises(TypeError, f, None, k=1)  # gives: f(None, k=1) raises TypeError
        with self.assertRaisesRegex(OSError, "no"):
            f("")  # gives: f('') raises OSError

    @mock.patch("mod.g")
    def test_patched(self, _):
        self.assertEqual(f(1), 11)  # skips: runs under @mock.patch
