"""Finds near misses: one-edit mutants that fail some of the pool, and at most half."""

import ast
import copy
import random
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, TypedDict

from execute import Journal, Meter, allow, forked
from judge import REFERENCE_SECONDS, Job, Trial

if TYPE_CHECKING:
    from repository import Repository

MAX_MUTANTS = 64
UNLIMITED = 1 << 62

OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.BitXor: [ast.BitOr],
    ast.LShift: [ast.RShift],
    ast.RShift: [ast.LShift],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
MISTAKEN = [
    ("min", "max"),
    ("any", "all"),
    ("floor", "ceil"),
    ("round", "int"),
    ("sorted", "list"),
    ("lower", "upper"),
    ("islower", "isupper"),
    ("isalpha", "isalnum"),
    ("startswith", "endswith"),
    ("find", "rfind"),
    ("strip", "lstrip"),
    ("search", "match"),
]
CALLS = dict(MISTAKEN) | {b: a for a, b in MISTAKEN}
# Leaving out one of these calls leaves a value of the same kind.
OPTIONAL_CALLS = {"abs", "set", "reversed", "round", "lower", "upper", "strip"}


class MutantsJob(Job):
    # The first GivenLines of the reference are the prompt's, and stay as they are.
    GivenLines: int
    # The first PoolSize cases are the pool. The rest are only reported on.
    PoolSize: int
    Seed: int


class NearMiss(TypedDict):
    Edit: str
    Program: str
    Pool: dict[int, str]
    Human: dict[int, str]


def altered(node: ast.AST, **fields: object) -> ast.AST:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def edits(node: ast.AST) -> Iterator[ast.AST]:
    """Yields what could stand in the place of node."""
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield altered(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for other in OPERATORS.get(type(node.op), []):
                yield altered(node, op=other())
            if isinstance(node, ast.BoolOp):
                yield from node.values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(value=str(text)):
            for changed in sorted({text[1:], text[:-1]}) if text else [" "]:
                yield ast.Constant(changed)
        case ast.Call(func=ast.Name(id=name), args=args):
            if name in CALLS:
                yield altered(node, func=ast.Name(CALLS[name], ast.Load()))
            if name in OPTIONAL_CALLS and args:
                yield args[0]
        case ast.Call(func=ast.Attribute(value=owner, attr=name) as method):
            if name in CALLS:
                yield altered(node, func=altered(method, attr=CALLS[name]))
            if name in OPTIONAL_CALLS:
                yield owner
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
    if isinstance(node, ast.If | ast.Expr | ast.Assign | ast.AugAssign | ast.Break):
        yield ast.Pass()


class Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def brief(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def measure_reference(job: MutantsJob, repository: "Repository | None", journal: Journal) -> None:
    """Notes the steps of each case that the reference passes, and the seconds of all."""
    allow(REFERENCE_SECONDS)
    meter, steps = Meter(UNLIMITED), []
    tree = ast.parse(job["Reference"])
    reference = Trial(job, repository, tree, meter.build_into(tree))
    start = time.process_time()
    for i, case in enumerate(job["Cases"]):
        meter.restart(UNLIMITED)
        # A case that the reference fails says nothing about a mutant.
        if reference.failure(case) is None:
            steps.append((i, meter.steps))
    journal.note(steps)
    journal.note(time.process_time() - start)


def near_misses(job: MutantsJob, repository: "Repository | None") -> list[NearMiss]:
    measured = forked(partial(measure_reference, job, repository))
    if not measured:
        return []
    steps, seconds = measured
    tree, size = ast.parse(job["Reference"]), job["PoolSize"]

    def try_mutant(old: ast.AST, new: ast.AST, journal: Journal) -> None:
        # For work that the meter cannot see, such as the power of a huge number.
        allow(0.5 + 20 * seconds)
        edit = f"{brief(old)} -> {brief(new)}"
        Replace(old, new).visit(tree)
        miss = NearMiss(Edit=edit, Program=ast.unparse(tree), Pool={}, Human={})
        meter = Meter(UNLIMITED)
        mutant = Trial(job, repository, tree, meter.build_into(tree))
        for i, reference_steps in steps:
            meter.restart(1000 + 10 * reference_steps)
            gave = mutant.failure(job["Cases"][i])
            if gave is not None and i < size:
                miss["Pool"][i] = gave
            elif gave is not None:
                miss["Human"][i - size] = gave
            if 2 * len(miss["Pool"]) > size:
                return
        if miss["Pool"]:
            journal.note(miss)

    mutants = [
        (node, new)
        for node in ast.walk(tree)
        if isinstance(node, ast.expr | ast.stmt) and node.lineno > job["GivenLines"]
        for new in edits(node)
    ]
    random.Random(job["Seed"]).shuffle(mutants)
    return [miss for old, new in mutants[:MAX_MUTANTS] for miss in forked(partial(try_mutant, old, new))]
