from clip import clip


def test_several():
    assert clip("other", 1) == "o"
