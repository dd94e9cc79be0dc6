"""A small module to try `exemplar rank --source` on."""

import re

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "": 1}
PART = re.compile(r"(\d+(?:\.\d+)?)([dhms]|$)\s*")


def parse_duration(text: str) -> int:
    """Convert a duration such as '1h30m' to seconds.

    Examples:
        >>> parse_duration("45s")
        45
        >>> parse_duration("1h30m")
        5400
    """
    body = text.strip().lower()
    sign = -1 if body.startswith("-") else 1
    body = body.removeprefix("-")
    if PART.sub("", body):
        raise ValueError(f"not a duration: {text!r}")
    return sign * round(sum(float(n) * UNITS[unit] for n, unit in PART.findall(body)))


def format_duration(seconds: int) -> str:
    """Write seconds as minutes and seconds."""
    return f"{seconds // 60}m{seconds % 60}s"
