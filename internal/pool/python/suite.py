"""Finds the tests of a module, and what parametrize, fixtures and setUp give each."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from findings import Findings
from statements import Walker
from values import Scope, callee, items, last_name

Function = (ast.FunctionDef, ast.AsyncFunctionDef)
SET_UPS = ("setUpClass", "setup_class", "setUp", "setup_method")
NOT_EXPECTED_TO_PASS = ("xfail", "skip", "expectedFailure")
HARMLESS_DECORATORS = ("skipIf", "skipUnless", "staticmethod", "classmethod")
MARKED = "is marked to be skipped or to fail"


def read_suite(tree: ast.Module, found: Findings) -> None:
    """Read every test in the module."""
    found.bare = any(isinstance(n, Function) and n.name == found.target for n in tree.body)
    _group(tree.body, [], Scope(), {}, found)
    for call in found.calls(tree):
        if (call.lineno, call.col_offset) not in found.seen:
            found.skip(call.lineno, "is not part of an assertion that can be read")


def _group(
    body: list[ast.stmt],
    decorators: list[ast.expr],
    scope: Scope,
    outer_fixtures: dict[str, ast.expr | None],
    found: Findings,
) -> None:
    """Read a module or a class."""
    fixtures, before = dict(outer_fixtures), dict(scope.values)
    Walker(scope, found).block(body)
    scope.doubt = ""  # what runs on import is part of how the tests load
    for name, value in list(scope.values.items()):
        if before and value is not before.get(name):
            scope.values["self." + name] = value

    functions = [node for node in body if isinstance(node, Function)]
    for node in functions:
        if any(last_name(d) == "fixture" for d in node.decorator_list):
            fixtures[node.name] = _fixture_value(node, scope, found)
        elif node.name in SET_UPS:
            Walker(scope, found).block([s for s in node.body if "super()" not in ast.unparse(s)])

    for child in body:
        if isinstance(child, ast.ClassDef):
            _group(
                child.body,
                decorators + child.decorator_list,
                scope.child(),
                fixtures,
                found,
            )
        elif isinstance(child, Function) and child.name.startswith("test"):
            start = scope.child()
            start.values.update(_arguments(child.args, fixtures))
            for variant in _variants(decorators + child.decorator_list, start, scope, found):
                Walker(variant, found).block(child.body)


def _arguments(args: ast.arguments, fixtures: dict[str, ast.expr | None]) -> dict[str, ast.expr | None]:
    return {arg.arg: fixtures.get(arg.arg) for arg in args.args + args.kwonlyargs}


def _fixture_value(node: ast.FunctionDef | ast.AsyncFunctionDef, outer: Scope, found: Findings) -> ast.expr | None:
    """Return what a fixture returns, if it needs no other fixture."""
    last = node.body[-1]
    if not isinstance(last, ast.Return) or not last.value:
        return None
    if any(arg.arg != "self" for arg in node.args.args):
        return None
    scope = outer.child()
    Walker(scope, found).block(node.body[:-1])
    value = scope.resolve(last.value)
    return None if scope.doubt or scope.unknown_name(value, found.target) else value


def _variants(decorators: list[ast.expr], scope: Scope, outer: Scope, found: Findings) -> Iterator[Scope]:
    """Yield the scope of each run of a test. Decorators see the outer scope."""
    found.step()
    if not decorators:
        yield scope
        return
    decorator, rest = outer.resolve(decorators[0]), decorators[1:]
    name = last_name(decorator)
    if name == "parametrize" and isinstance(decorator, ast.Call):
        for row in _rows(decorator, scope):
            yield from _variants(rest, row, outer, found)
        return
    path = callee(decorator)
    if name in NOT_EXPECTED_TO_PASS:
        scope.doubt = MARKED
    elif name == "usefixtures" or ("mark." not in path and name not in HARMLESS_DECORATORS):
        scope.doubt = f"runs under @{path}"
    yield from _variants(rest, scope, outer, found)


def _rows(call: ast.Call, scope: Scope) -> Iterator[Scope]:
    """Yield a scope for each row of one parametrize."""
    given: dict[str | None, ast.expr] = dict(zip(("argnames", "argvalues", "indirect"), call.args))
    given.update((keyword.arg, keyword.value) for keyword in call.keywords)
    names = _names(given.get("argnames"))
    rows = items(given["argvalues"]) if "argvalues" in given else None
    if not names or rows is None or "indirect" in given:
        yield scope  # its arguments stay unknown
        return
    targets: list[ast.expr] = [ast.Name(name, ast.Store()) for name in names if name]
    for row in rows:
        variant, value = scope.child(), row
        if isinstance(row, ast.Call) and last_name(row) == "param":
            value = ast.Tuple(row.args, ast.Load()) if len(names) > 1 else row.args[0]
            marks = (n for k in row.keywords if k.arg == "marks" for n in ast.walk(k.value))
            if any(last_name(mark) in NOT_EXPECTED_TO_PASS for mark in marks):
                variant.doubt = MARKED
        variant.bind(ast.Tuple(targets, ast.Store()) if len(names) > 1 else targets[0], value)
        yield variant


def _names(node: ast.expr | None) -> list[str]:
    """Return the names of a parametrize. An empty last one asks for rows that are tuples."""
    if isinstance(node, ast.Constant):
        return [name.strip() for name in str(node.value).split(",")]
    listed = (items(node) if node else None) or []
    return [str(name.value) for name in listed if isinstance(name, ast.Constant)] + [""]
