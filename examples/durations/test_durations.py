import pytest
from durations import format_duration, parse_duration

HOUR = 3600


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("30s", 30), ("2m", 120), ("2h15m", 8100), ("1d 12h", 129600), ("1.5H", 5400)],
)
def test_units(text, seconds):
    assert parse_duration(text) == seconds


def test_edges():
    assert parse_duration("") == 0
    assert 90 == parse_duration("90")
    result = parse_duration("-1h")
    assert result == -HOUR


def test_unknown_unit():
    with pytest.raises(ValueError):
        parse_duration("5 weeks")


def test_format():
    assert format_duration(61) == "1m1s"


def test_from_a_file(tmp_path):
    setting = tmp_path / "timeout"
    setting.write_text("10s\n")
    assert parse_duration(setting.read_text()) == 10
