"""Runs a program on a problem's cases."""

import ast
import contextlib
import re
import time
from functools import cache, partial
from types import CodeType
from typing import TypedDict

from execute import Journal, OutOfSteps, Scope, allow, forked, load, new_scope
from oracle import is_right

# A case may take this many seconds, plus four times what the reference took.
CASE_SECONDS = 1.0
LOAD_SECONDS = 5.0
REFERENCE_SECONDS = 60.0
# After this many cases have ended a program's process, the rest count as failed.
MAX_DEATHS = 5
MAX_GAVE = 400


class Case(TypedDict):
    """A call with an Output, with Raises or with neither, or else a true Text."""

    Input: str
    Output: str
    Raises: str
    Text: str


class Job(TypedDict):
    ID: str
    Tolerance: float
    Head: str
    Reference: str
    Cases: list[Case]


class JudgeJob(Job):
    Program: str
    FirstOnly: bool


@cache
def compiled(source: str) -> tuple[CodeType, CodeType]:
    """Returns the statements of a case, and the expression that gives its value."""
    try:
        statements, value = ast.parse(""), ast.parse(f"({source}\n)", mode="eval").body
    except SyntaxError:
        statements, value = ast.parse(source), ast.parse("True", mode="eval").body
        last = statements.body[-1]
        if isinstance(last, ast.Expr) and isinstance(last.value, ast.Compare):
            value = last.value
            statements.body.pop()
    return compile(statements, "case", "exec"), compile(ast.Expression(value), "case", "eval")


def evaluate(source: str, scope: Scope) -> object:
    statements, value = compiled(source)
    exec(statements, scope)
    return eval(value, scope)


def raised(error: BaseException) -> str:
    return "did not finish" if isinstance(error, OutOfSteps) else f"raised {type(error).__name__}"


def failure(job: Job, case: Case, scope: Scope, want: object = None) -> str | None:
    """Returns what a case gave, unless it passed. want stands in for a missing Output."""
    try:
        got = evaluate(case["Input"] or case["Text"], scope)
    except BaseException as error:
        name = re.split(r"[^\w.]", case["Raises"])[0].rpartition(".")[2]
        return None if any(kind.__name__ == name for kind in type(error).__mro__) else raised(error)
    try:
        if case["Output"]:
            want = evaluate(case["Output"], scope)
        if case["Input"]:
            right = not case["Raises"] and is_right(job["ID"], job["Tolerance"], case["Input"], got, want)
        else:
            right = bool(got)
        return None if right else encodable(repr(got)[:MAX_GAVE])
    except BaseException as error:
        return raised(error)


def encodable(text: str) -> str:
    """Escapes lone surrogates, which JSON cannot carry."""
    return text.encode(errors="backslashreplace").decode()


def with_head(job: Job) -> Scope:
    """Returns a scope with those imports and helpers of the prompt that work here."""
    scope = new_scope()
    with contextlib.suppress(SyntaxError):
        for statement in ast.parse(job["Head"]).body:
            with contextlib.suppress(Exception):
                load(ast.Module([statement], []), scope)
    return scope


def run_from(job: JudgeJob, start: int, journal: Journal) -> None:
    """Notes the outcome of each case, so that it outlasts the end of this process."""
    allow(LOAD_SECONDS)
    reference = None
    try:
        scope = load(job["Program"], with_head(job))
    except BaseException as error:
        for _ in job["Cases"][start:]:
            journal.note(raised(error))
        return
    for case in job["Cases"][start:]:
        want, began = None, time.process_time()
        if case["Input"] and not case["Output"] and not case["Raises"]:
            allow(REFERENCE_SECONDS)
            reference = reference or load(job["Reference"], new_scope())
            want = evaluate(case["Input"], reference)
        allow(CASE_SECONDS + 4 * (time.process_time() - began))
        gave = failure(job, case, scope, want)
        journal.note(gave)
        if gave is not None and job["FirstOnly"]:
            return


def failures(job: JudgeJob) -> dict[int, str]:
    """Maps each case that the program fails to what it gave."""
    outcomes: list[str | None] = []
    for deaths in range(len(job["Cases"])):
        if deaths < MAX_DEATHS:
            outcomes += forked(partial(run_from, job, len(outcomes)))
        if len(outcomes) < len(job["Cases"]):
            outcomes.append("did not finish")
        if job["FirstOnly"] or len(outcomes) >= len(job["Cases"]):
            break
    failed = [(i, gave) for i, gave in enumerate(outcomes) if gave is not None]
    return dict(failed[:1] if job["FirstOnly"] else failed)
