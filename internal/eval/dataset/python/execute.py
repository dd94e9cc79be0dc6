"""Runs programs that may loop, crash or exit."""

import ast
import json
import mmap
import os
import signal
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")
Scope = dict[str, Any]
RESULT_BYTES = 1 << 20


class OutOfSteps(BaseException):
    """Not an Exception, so that a program's own handlers let it pass."""


class Meter:
    """Counts calls and turns of loops: a time-out that ignores the machine's load."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.steps = 0

    def restart(self, limit: int) -> None:
        self.limit = limit
        self.steps = 0

    def step(self, count: int = 1) -> bool:
        self.steps += count
        if self.steps > self.limit:
            raise OutOfSteps
        return True

    def charged_range(self, *bounds: int) -> range:
        """Charges for a range up front, since sum and list run through it unseen."""
        numbers = range(*bounds)
        self.step(len(numbers) // 20)
        return numbers

    def load(self, tree: ast.Module) -> Scope:
        """Runs a module with this meter built in. The tree is changed."""
        for node in list(ast.walk(tree)):
            step = ast.Call(ast.Name("__step__", ast.Load()), [], [])
            if isinstance(node, ast.While | ast.For | ast.FunctionDef):
                node.body.insert(0, ast.Expr(step))
            elif isinstance(node, ast.comprehension):
                node.ifs.insert(0, step)
        ast.fix_missing_locations(tree)
        return load(tree, __step__=self.step, range=self.charged_range)


def load(source: str | ast.Module, **names: object) -> Scope:
    scope = {"__name__": "solution", **names}
    exec(compile(source, "solution", "exec"), scope)
    return scope


def allow(seconds: float) -> None:
    """Kills this process after that much more processor time, or a long sleep."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, 10 + 10 * seconds)


def forked(work: Callable[[], T]) -> T | None:
    """Returns the result of work, or None if it raises or its process dies."""
    # Not a pipe, which a process that work leaves behind could hold open.
    with mmap.mmap(-1, RESULT_BYTES) as shared:
        child = os.fork()
        if child == 0:
            try:
                shared.write(json.dumps(work()).encode())
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        result = shared[: shared.find(b"\0")]
    return json.loads(result) if result else None
