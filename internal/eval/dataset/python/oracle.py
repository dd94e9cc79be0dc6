"""Decides whether a result is right. The exceptions are those of EvalPlus."""

import cmath
import math
from collections.abc import Callable
from typing import Any

ANY_ORDER = {f"Mbpp/{n}" for n in (2, 7, 111, 140, 232, 249, 579, 769)}
# These references return a regular expression's match, which stands for True.
MATCH_OBJECTS = {f"Mbpp/{n}" for n in (737, 787, 794)}
DEFAULT_TOLERANCE = 1e-6


def is_root(got: float, tolerance: float, coefficients: list[float]) -> bool:
    return abs(sum(c * got**i for i, c in enumerate(coefficients))) <= tolerance


def is_padded_distance(got: int, _: float, a: int, b: int) -> bool:
    width = len(str(max(a, b)))
    pairs = zip(f"{a:0{width}}", f"{b:0{width}}", strict=True)
    return got == sum(abs(int(x) - int(y)) for x, y in pairs)


def is_pyramid_area(got: float, tolerance: float, edge: float, height: float) -> bool:
    area = edge**2 + 2 * edge * math.hypot(edge / 2, height)
    return abs(got - round(area)) <= tolerance


# Each takes the result, the tolerance and the arguments.
SECOND_ANSWERS: dict[str, Callable[..., bool]] = {
    "HumanEval/32": is_root,
    "Mbpp/164": lambda *_: True,
    "Mbpp/295": lambda got, *_: got == 0,
    "Mbpp/558": is_padded_distance,
    "Mbpp/581": is_pyramid_area,
}


def answer(problem: str, result: object) -> object:
    """Returns a result as an example would show it."""
    if problem in MATCH_OBJECTS and not isinstance(result, bool):
        return result is not None
    return result


def close(got: Any, want: Any, tolerance: float) -> bool:
    if got == want:
        return True
    if isinstance(want, float | complex) and isinstance(got, int | float | complex):
        if cmath.isnan(want):
            return cmath.isnan(got)
        return cmath.isclose(got, want, rel_tol=1e-7, abs_tol=tolerance)
    if isinstance(want, list | tuple) and type(got) is type(want):
        return len(got) == len(want) and all(close(g, w, tolerance) for g, w in zip(got, want, strict=True))
    return False


def is_right(problem: str, tolerance: float, call: str, got: Any, want: Any) -> bool:
    if problem in ANY_ORDER:
        return set(got) == set(want)
    got, want = answer(problem, got), answer(problem, want)
    if close(got, want, tolerance or DEFAULT_TOLERANCE):
        return True
    if problem in SECOND_ANSWERS:
        args = eval(f"[{call[call.index('(') + 1 : -1]}]")
        return SECOND_ANSWERS[problem](got, tolerance, *args)
    return False
