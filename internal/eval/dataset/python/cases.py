"""Runs one case: a call with its result, a condition, some statements or a whole test."""

import ast
import importlib
import inspect
import re
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import Any, TypedDict

from execute import LAZY_ANNOTATIONS, OutOfSteps, Scope

MAX_GAVE = 400


class Case(TypedDict):
    """A call with an Output, with Raises or with neither, or else a Text."""

    Input: str
    Output: str
    Raises: str
    # The source of the text or pattern that the error must match.
    Message: str
    Text: str
    Setup: list[str]
    # The file and the classes that the case was read in, if it was.
    Path: str
    Classes: list[str]


@cache
def compiled(source: str) -> tuple[CodeType, CodeType]:
    """Returns some statements, and the expression for their value, which is True if they have none."""
    try:
        statements, value = ast.parse(""), ast.parse(f"({source}\n)", mode="eval").body
    except SyntaxError:
        statements, value = ast.parse(source), ast.parse("True", mode="eval").body
        last = statements.body[-1]
        if isinstance(last, ast.Expr) and isinstance(last.value, ast.Compare):
            value = last.value
            statements.body.pop()
    return compile(statements, "case", "exec", LAZY_ANNOTATIONS), compile(ast.Expression(value), "case", "eval")


def evaluate(source: str, scope: Scope) -> object:
    statements, value = compiled(source)
    exec(statements, scope)
    return eval(value, scope)


def names_in(target: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}


@cache
def as_statements(text: str, last_setup: str) -> str:
    """Returns statements that run a whole test or one row of its table, or else text as it is.

    A row comes after its test. It is a call of the test, or sets the variables of the test's loops.
    """
    try:
        body, setup = ast.parse(text).body, ast.parse(last_setup).body
    except SyntaxError:
        return text
    match setup, body:
        case _, [ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name)))] if name.startswith("assert"):
            # An assertion helper passes by returning, and its None is no verdict.
            return f"{text}\npass"
        case _, [*_, ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name)]:
            return f"{text}\n__run_test__({name}, {{}})"
        case [ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name)], [
            ast.Expr(ast.Call(ast.Name(called), [], keywords))
        ] if called == name and name.startswith("test"):
            return f"__run_test__({name}, dict({', '.join(map(ast.unparse, keywords))}))"
        case [ast.FunctionDef() | ast.AsyncFunctionDef() as test], [*_, ast.Assign()]:
            row = {
                name
                for statement in body
                if isinstance(statement, ast.Assign)
                for name in names_in(statement.targets[0])
            }
            for loop in ast.walk(test):
                if isinstance(loop, ast.For) and names_in(loop.target) <= row:
                    # A value may name the test's own variables, so it is worked out in place.
                    loop.iter = ast.parse("[0]", mode="eval").body
                    loop.body = [
                        *(
                            s
                            for s in body
                            if isinstance(s, ast.Assign) and names_in(s.targets[0]) & names_in(loop.target)
                        ),
                        *loop.body,
                    ]
                    loop.target = ast.Name("__row__", ast.Store())
            return f"{ast.unparse(test)}\n__run_test__({test.name}, {{}})"
    return text


def run_doctest(text: str, scope: Scope) -> bool:
    doctest = importlib.import_module("doctest")
    test = doctest.DocTestParser().get_doctest(text, scope, "case", None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    return not runner.run(test, out=lambda _: None).failed


def run(case: Case, scope: Scope) -> object:
    if case["Input"]:
        return evaluate(case["Input"], scope)
    if case["Text"].startswith(">>>"):
        return run_doctest(case["Text"], scope)

    def run_test(test: Callable[..., Any], arguments: Scope) -> bool:
        call(test, scope, arguments)
        return True

    scope["__run_test__"] = run_test
    return evaluate(as_statements(case["Text"], "".join(case["Setup"][-1:])), scope)


def call(function: Callable[..., Any], scope: Scope, made: Scope) -> Any:
    """Calls a test or a fixture with the arguments that are made, and the fixtures that it names."""
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in made and parameter.default is not parameter.empty:
            continue
        if name not in made:
            made[name] = scope[name]
            # pytest wraps a fixture, so that it cannot be called by mistake.
            if hasattr(scope[name], "__wrapped__"):
                made[name] = call(inspect.unwrap(scope[name]), scope, made)
        arguments[name] = made[name]
    result = function(**arguments)
    if inspect.iscoroutine(result):
        return importlib.import_module("asyncio").run(result)
    return next(result) if inspect.isgenerator(result) else result


def raised(error: BaseException) -> str:
    return "did not finish" if isinstance(error, OutOfSteps) else f"raised {type(error).__name__}"


def is_expected(error: BaseException, case: Case, scope: Scope) -> bool:
    names = {name.rpartition(".")[2] for name in re.findall(r"[\w.]+", case["Raises"])}
    if not any(kind.__name__ in names for kind in type(error).__mro__):
        return False
    if not case["Message"]:
        return True
    message: Any = evaluate(case["Message"], scope)
    return str(message) in str(error) or bool(re.search(message, str(error)))


def set_up(case: Case, scope: Scope) -> str | None:
    """Runs a case's set-up, and returns a module that could not be imported, which it may not need."""
    missing = None
    for definition in case["Setup"]:
        try:
            evaluate(definition, scope)
        except ImportError as error:
            missing = error.name
    return missing


def failure(case: Case, names: Scope, is_right: Callable[[object, object], bool], want: object = None) -> str | None:
    """Returns what a case gave, unless it passed. want stands in for a missing Output."""
    scope = dict(names)
    try:
        missing = set_up(case, scope)
        try:
            got = run(case, scope)
        except BaseException as error:
            if missing and isinstance(error, NameError):
                return f"could not import {missing}"
            return None if is_expected(error, case, scope) else raised(error)
        if case["Output"]:
            want = evaluate(case["Output"], scope)
        right = not case["Raises"] and is_right(got, want) if case["Input"] else bool(got)
        # JSON cannot carry a lone surrogate.
        return None if right else repr(got)[:MAX_GAVE].encode(errors="backslashreplace").decode()
    except BaseException as error:
        return raised(error)
