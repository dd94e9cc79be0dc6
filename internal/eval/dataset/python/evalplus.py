"""Turns a row of HumanEval+ or MBPP+ into a description, a pool and judged cases."""

import ast
import inspect
import math
import zlib
from collections.abc import Callable
from typing import Any

import docstrings
from execute import Meter, OutOfSteps, load
from oracle import answer

POOL_PERCENT = 60
# A case past either limit is of no use as an example, and is judged instead.
MAX_CHARACTERS = 400
MAX_STEPS = 20_000


def same(value: Any) -> Any:
    return value


def each(kind: Callable[[Any], Any], item: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda value: kind(map(item, value)) if isinstance(value, list) else value


def deep_tuple(value: Any) -> Any:
    return each(tuple, deep_tuple)(value)


TUPLE = each(tuple, same)
TUPLES = each(list, TUPLE)
# JSON has no tuples, sets or complex numbers. For the MBPP problems that take
# them, this restores each argument; the last entry serves any further ones.
RESTORE: dict[str, list[Callable[[Any], Any]]] = {
    "2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726 740 744 809": [tuple],
    "63 64 70 94 120 237 272 299 400 409 417 438 473 614 780": [TUPLES],
    "75 413 444 753": [TUPLES, same],
    "106 750": [same, tuple],
    "250 307 405 446 617 720 763 808": [tuple, same],
    "259 278 401 445": [each(tuple, TUPLE)],
    "580 615 791": [deep_tuple],
    "115": [each(list, lambda v: set(v) if v and isinstance(v, list) else {})],
    "124": [float, complex],
    "252": [complex],
    "722": [lambda d: {key: tuple(value) for key, value in d.items()}, same],
}


def restore(problem: str, args: list[Any]) -> list[Any]:
    for numbers, kinds in RESTORE.items():
        if problem in (f"Mbpp/{n}" for n in numbers.split()):
            return [kinds[min(i, len(kinds) - 1)](arg) for i, arg in enumerate(args)]
    return args


def literal(value: object) -> str:
    """Returns source text for a value, which repr does not always give."""
    match value:
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
        case dict():
            pairs = (f"{literal(k)}: {literal(v)}" for k, v in value.items())
            return f"{{{', '.join(pairs)}}}"
    return repr(value)


def is_huge(value: object) -> bool:
    """Spares writing out a result that is plainly too long."""
    if isinstance(value, list | tuple):
        return len(value) > MAX_CHARACTERS or any(map(is_huge, value))
    return isinstance(value, int) and value.bit_length() > 4 * MAX_CHARACTERS


def take_docstring(prompt: str, name: str) -> tuple[str, str]:
    """Returns a prompt's description as it is written, and the code around it."""
    tree = ast.parse(prompt)
    functions = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef)}
    node = functions.get(name, tree).body[-1]
    text = ast.get_source_segment(prompt, node) or ""
    code = prompt[: prompt.rindex(text)].rstrip()
    return inspect.cleandoc(text[3:-3]), code + "\n"


def prepare(row: dict[str, Any]) -> dict[str, object]:
    problem, name = row["task_id"], row["entry_point"]
    docstring, code = take_docstring(row["prompt"], name)
    description, examples = docstrings.separate(docstring, name)
    source = code + row["canonical_solution"]
    meter = Meter(MAX_STEPS)
    tree = ast.parse(source)
    scope = load(tree, {"__name__": "solution", **meter.build_into(tree)})

    def call(args: list[Any]) -> str:
        return f"{name}({', '.join(map(literal, args))})"

    def shown(calls: list[str], steps: int) -> dict[str, str]:
        """Returns the reference's output for the calls that can be examples."""
        outputs = {}
        for text in calls:
            if len(text) > MAX_CHARACTERS:
                continue
            meter.restart(steps)
            try:
                result = answer(problem, eval(text, scope))
                if is_huge(result):
                    continue
                output = literal(result)
                if len(text + output) <= MAX_CHARACTERS and eval(output) == result:
                    outputs[text] = output
            except (Exception, OutOfSteps):
                continue
        return outputs

    inputs = [*row["base_input"], *row["plus_input"]]
    calls = list(dict.fromkeys(call(restore(problem, args)) for args in inputs))
    drawn = sorted(calls, key=lambda text: zlib.crc32(text.encode()))
    offered = set(drawn[: len(calls) * POOL_PERCENT // 100])
    pool = shown([text for text in calls if text in offered], MAX_STEPS)
    authors = [call(args) for args in docstrings.inputs(examples, name)]
    human = shown(authors, 100 * MAX_STEPS)
    return {
        "Name": name,
        "Description": description,
        "Source": source,
        "HasHead": bool(code.strip()),
        "Tolerance": row["atol"],
        "Pool": list(pool.items()),
        "Human": list(human.items()),
        "Judged": [text for text in calls if text not in pool and text not in human],
    }
