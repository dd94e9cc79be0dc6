import pytest
from textual import clip


@pytest.mark.parametrize(
    "text,width,want", [("hello, world", 5, "hello"), ("café", 2.5, "ca")]
)
def test_clip(text, width, want):
    assert clip(text, width) == want


def test_edges():
    assert "007" == clip("007", 1200)
    with pytest.raises(ValueError):
        clip("x", -1)
