"""Runs a program on a problem's cases."""

import mmap
import time
from functools import cache
from types import CodeType
from typing import TypedDict

from execute import OutOfSteps, Scope, allow, forked, load
from oracle import is_right

# A case may take this many seconds, plus four times what the reference took.
CASE_SECONDS = 1.0
REFERENCE_SECONDS = 60.0


class Case(TypedDict):
    """A call with an Output, with Raises or with neither, or else a true Text."""

    Input: str
    Output: str
    Raises: str
    Text: str


class Job(TypedDict):
    ID: str
    Tolerance: float
    Reference: str
    Cases: list[Case]


class JudgeJob(Job):
    Program: str


@cache
def compiled(expression: str) -> CodeType:
    return compile(f"({expression}\n)", "case", "eval")


def passes(job: Job, case: Case, scope: Scope, want: object = None) -> bool:
    """Runs one case. want is the reference's result, where the case states none."""
    try:
        got = eval(compiled(case["Input"] or case["Text"]), scope)
    except (Exception, OutOfSteps) as error:
        name = case["Raises"].rpartition(".")[2]
        return any(kind.__name__ == name for kind in type(error).__mro__)
    try:
        if case["Raises"]:
            return False
        if not case["Input"]:
            return bool(got)
        if case["Output"]:
            want = eval(compiled(case["Output"]), scope)
        return is_right(job["ID"], job["Tolerance"], case["Input"], got, want)
    except (Exception, OutOfSteps):
        return False


def first_failure(job: JudgeJob) -> int:
    """Returns the index of the first case that the program fails, or -1."""
    # Shared with the child, so that it outlasts a time-out.
    reached = memoryview(mmap.mmap(-1, 8)).cast("q")

    def run() -> bool:
        allow(5 * CASE_SECONDS)
        reference, scope = load(job["Reference"]), load(job["Program"])
        for reached[0], case in enumerate(job["Cases"]):
            want, start = None, time.process_time()
            if case["Input"] and not case["Output"] and not case["Raises"]:
                allow(REFERENCE_SECONDS)
                want = eval(compiled(case["Input"]), reference)
            allow(CASE_SECONDS + 4 * (time.process_time() - start))
            if not passes(job, case, scope, want):
                return False
        return True

    return -1 if forked(run) else reached[0]
