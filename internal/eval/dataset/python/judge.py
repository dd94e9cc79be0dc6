"""Runs a program on a problem's cases."""

import ast
import contextlib
import textwrap
import time
from functools import partial
from typing import TYPE_CHECKING, TypedDict

from cases import Case, evaluate, failure, raised
from execute import Journal, Scope, allow, forked, load, new_scope
from oracle import is_right

if TYPE_CHECKING:
    from repository import Repository

# A case may take this many seconds, plus four times what the reference took.
CASE_SECONDS = 1.0
LOAD_SECONDS = 5.0
REFERENCE_SECONDS = 60.0
# After this many cases have ended a program's process, the rest count as failed.
MAX_DEATHS = 5


class Job(TypedDict):
    ID: str
    Tolerance: float
    Head: str
    Reference: str
    Cases: list[Case]


class JudgeJob(Job):
    Program: str
    FirstOnly: bool


class Trial:
    """A program that has been loaded, alone or into a repository."""

    def __init__(self, job: Job, repository: "Repository | None", tree: ast.Module, names: Scope) -> None:
        self.job, self.repository = job, repository
        if repository:
            repository.install(tree, names)
            return
        self.scope = new_scope()
        self.scope.update(names)
        # The prompt's imports and helpers, as far as they work here.
        with contextlib.suppress(SyntaxError):
            for statement in ast.parse(job["Head"]).body:
                with contextlib.suppress(Exception):
                    load(ast.Module([statement], []), self.scope)
        load(tree, self.scope)

    def failure(self, case: Case, want: object = None) -> str | None:
        scope = self.repository.scope_of(case["Path"], case["Classes"]) if self.repository else self.scope
        return failure(case, scope, partial(is_right, self.job["ID"], self.job["Tolerance"], case["Input"]), want)


def run_from(job: JudgeJob, repository: "Repository | None", start: int, journal: Journal) -> None:
    """Notes the outcome of each case, so that it outlasts the end of this process."""
    allow(LOAD_SECONDS)
    reference = None
    try:
        # A method may come with its indentation.
        program = textwrap.dedent(job["Program"]) if job["Program"].startswith((" ", "\t")) else job["Program"]
        trial = Trial(job, repository, ast.parse(program), {})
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
        gave = trial.failure(case, want)
        journal.note(gave)
        if gave is not None and job["FirstOnly"]:
            return


def failures(job: JudgeJob, repository: "Repository | None") -> dict[int, str]:
    """Maps each case that the program fails to what it gave."""
    outcomes: list[str | None] = []
    for deaths in range(len(job["Cases"])):
        if deaths < MAX_DEATHS:
            outcomes += forked(partial(run_from, job, repository, len(outcomes)))
        if len(outcomes) < len(job["Cases"]):
            outcomes.append("did not finish")
        if job["FirstOnly"] or len(outcomes) >= len(job["Cases"]):
            break
    failed = [(i, gave) for i, gave in enumerate(outcomes) if gave is not None]
    return dict(failed[:1] if job["FirstOnly"] else failed)
