"""Runs programs that may loop, crash or exit."""

import __future__

import ast
import contextlib
import json
import mmap
import os
import signal
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

Scope = dict[str, Any]
JOURNAL_BYTES = 32 << 20
MAX_FILES = 64
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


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

    def build_into(self, tree: ast.Module) -> Scope:
        """Changes a module to count its steps, and returns the names that it then needs."""
        for node in list(ast.walk(tree)):
            step = ast.Call(ast.Name("__step__", ast.Load()), [], [])
            if isinstance(node, ast.While | ast.For | ast.FunctionDef):
                node.body.insert(0, ast.Expr(step))
            elif isinstance(node, ast.comprehension):
                node.ifs.insert(0, step)
        ast.fix_missing_locations(tree)
        return {"__step__": self.step, "range": self.charged_range}


def new_scope() -> Scope:
    # Dataclasses look their module up by name.
    sys.modules["solution"] = ModuleType("solution")
    return vars(sys.modules["solution"])


def load(source: str | ast.Module, scope: Scope) -> Scope:
    """Runs a module. Annotations are not evaluated, since a signature may name any type."""
    exec(compile(source, "solution", "exec", LAZY_ANNOTATIONS), scope)
    return scope


def allow(seconds: float) -> None:
    """Kills this process after that much more processor time, or a long sleep."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, 10 + 10 * seconds)


class Journal:
    """Values that a child process leaves for its parent, however it ends."""

    def __init__(self, memory: mmap.mmap) -> None:
        self.memory = memory
        self.writer = os.getpid()

    def note(self, value: object) -> None:
        # A program that forks returns twice, and only the first process counts.
        if os.getpid() != self.writer:
            os._exit(0)
        self.memory.write(json.dumps(value).encode() + b"\n")


def forked(work: Callable[[Journal], None]) -> list[Any]:
    """Returns what work noted, in a process of its own, before it ended or died."""
    # Not a pipe, which a process that work leaves behind could hold open.
    with mmap.mmap(-1, JOURNAL_BYTES) as memory:
        child = os.fork()
        if child == 0:
            try:
                # Neither the reply nor standard error is the program's to write to.
                os.dup2(1, 2)
                os.closerange(3, MAX_FILES)
                work(Journal(memory))
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        end_strays()
        lines = memory[: memory.find(b"\0")].split(b"\n")
    return [json.loads(line) for line in lines[:-1]]


def end_strays() -> None:
    """Ends what a program left running, which would use up the sandbox's processes."""
    # Only as the first process of the sandbox does -1 mean the sandbox's processes alone.
    if os.getpid() != 1:
        raise RuntimeError("this program runs only in the sandbox")
    with contextlib.suppress(ProcessLookupError, ChildProcessError):
        while True:
            os.kill(-1, signal.SIGKILL)
            os.wait()
