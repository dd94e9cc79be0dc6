const TESTS = `import pytest
from counts import shorten

@pytest.mark.parametrize("n, text", [
    (1200, "1.2k"),
    (3400, "3.4k"),
    (5600, "5.6k"),
    (7800, "7.8k"),
    (12300, "12.3k"),
    (45600, "45.6k"),
    (1000, "1k"),
    (999999, "1M"),
    (2500000, "2.5M"),
    (7000000000, "7B"),
])
def test_large(n, text):
    assert shorten(n) == text

def test_small():
    assert shorten(42) == "42"
    assert shorten(999) == "999"
    assert shorten(0) == "0"
    assert shorten(1200) == "1.2k"

def test_negative():
    assert shorten(-2500) == "-2.5k"

def test_not_a_number():
    with pytest.raises(TypeError):
        shorten(None)

@pytest.mark.skip(reason="rounding is not settled")
def test_half():
    assert shorten(1250) == "1.3k"
`;

/**
 * A suite as they tend to be: many cases alike, a few that matter, a repeat and a skipped test.
 * @type {import("./draft.js").Draft}
 */
export const SAMPLE = {
  values: {
    cases: TESTS,
    description: "Shorten a count for display, such as 1.2k.",
    signature: "def shorten(n: int) -> str:",
    example_budget: "80",
    "use-given": true,
  },
  files: [],
};
