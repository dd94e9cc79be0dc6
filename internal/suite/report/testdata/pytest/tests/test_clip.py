import unittest

import pytest
from clip import clip, words


def test_several():
    assert clip("abc", 2) == "ab"
    assert clip("ABC", 2) == "AB"
    assert clip("XYZ", 1) == "X"


@pytest.mark.parametrize(
    "text,width,want",
    [
        ("hello", 2, "he"),
        ("a b", 2, "a "),
        ("", 3, ""),
        pytest.param("Tom", 1, "T", id="capital"),
        ("École", 1, "É"),
    ],
)
def test_rows(text, width, want):
    assert clip(text, width) == want


@pytest.mark.parametrize("text,want", [("a b", ["a", "b"]), ("a  b", ["a", "b"])])
def test_lists(text, want):
    assert words(text) == want


def test_loop():
    for text, want in [("one", "on"), ("Two", "Tw"), ("Six", "Si")]:
        assert clip(text, 2) == want


def test_negative():
    with pytest.raises(ValueError):
        clip("abc", -1)


def test_reversed():
    assert "<A&" == clip("<A&B>", 3)


def test_long():
    text = "the quick brown fox jumps over the Lazy dog and runs far away"
    assert clip(text, 100) == text


@pytest.mark.skip(reason="not yet")
def test_skipped():
    assert clip("Skip", 1) == "S"


class TestPassing:
    def test_several(self):
        assert clip("pass", 1) == "p"


class ClipCase(unittest.TestCase):
    def test_equal(self):
        self.assertEqual(clip("unit", 1), "u")
        self.assertEqual(clip("Unit", 1), "U")

    def test_subtests(self):
        for text, want in [("sub", "s"), ("Sub", "S")]:
            with self.subTest(text=text):
                self.assertEqual(clip(text, 1), want)
