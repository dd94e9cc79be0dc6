"""Reads interactive examples, with the parser of the doctest module and not its runner."""

from __future__ import annotations

import ast
import doctest
import re

from claims import record
from findings import Findings
from statements import Walker
from values import Scope, dotted, last_name

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
FENCE = re.compile(r"^[ \t]*(```|~~~).*$", re.MULTILINE)
TRAILING = re.compile(r"(<BLANKLINE>)?[ \t]*$", re.MULTILINE)
EXAMPLES_HEADING = re.compile(
    r"^[ \t]*(for )?(examples?|usage|doctests?):*[ \t]*(\n[ \t]*[-=]+)?\s*\Z",
    re.IGNORECASE | re.MULTILINE,
)


def _parse(text: str) -> list[str | doctest.Example]:
    return doctest.DocTestParser().parse(FENCE.sub("", text), "a doctest")


def prose(docstring: str) -> str:
    """Return a docstring without its examples and their heading."""
    try:
        parts = _parse(docstring)
    except ValueError:
        return docstring
    texts = [part for part in parts if isinstance(part, str)]
    kept = [EXAMPLES_HEADING.sub("", text) for text in texts[:-1]] + texts[-1:]
    return "\n\n".join(text.strip("\n").rstrip() for text in kept if text.strip())


def read_docstrings(tree: ast.Module, found: Findings) -> None:
    """Read the examples in each docstring that mentions the target."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, DOCUMENTED) and node.body]
    for node in sorted(nodes, key=lambda node: node.body[0].lineno):
        text = ast.get_docstring(node, clean=False) or ""
        if found.target + "(" in text:
            try:
                read(text, node.body[0].lineno, found)
            except ValueError:
                found.skip(node.body[0].lineno, "is a docstring whose doctests are malformed")


def read(text: str, first_line: int, found: Findings) -> None:
    """Read the examples of one text, which share their variables."""
    walker = Walker(Scope(), found)
    for example in _parse(text):
        if isinstance(example, str):
            continue
        line = first_line + example.lineno
        try:
            tree = ast.increment_lineno(ast.parse(example.source), line - 1)
        except SyntaxError:
            found.skip(line, "is not valid Python")
            continue
        last = tree.body[-1] if tree.body else None
        if example.options.get(doctest.SKIP):
            found.skip(line, "is marked to be skipped or to fail")
        elif isinstance(last, ast.Expr) and (example.want or isinstance(last.value, ast.Compare)):
            walker.block(tree.body[:-1])
            _shown(line, walker.scope.resolve(last.value), example, walker.scope, found)
            walker.use(last)
        else:
            walker.block(tree.body)
            if found.calls(tree) and not isinstance(last, (ast.Assign, ast.Assert)):
                found.skip(line, "shows no result")


def _shown(line: int, value: ast.expr, example: doctest.Example, scope: Scope, found: Findings) -> None:
    """Record an expression with the reply that is shown under it."""
    if isinstance(value, ast.Call) and last_name(value) == "pprint" and value.args:
        value = value.args[0]
    printed = isinstance(value, ast.Call) and dotted(value.func) == "print"
    if example.exc_msg:
        record(line, value, scope, found, example.exc_msg.partition(":")[0].strip())
    elif isinstance(value, (ast.Compare, ast.BoolOp)) and example.want.strip() in (
        "",
        "True",
    ):
        record(line, value, scope, found)
    elif printed and isinstance(value, ast.Call) and len(value.args) == 1 and not value.keywords:
        text = ast.Constant(TRAILING.sub("", example.want.rstrip()))
        as_text = ast.Call(ast.Name("str", ast.Load()), value.args, [])
        left = value.args[0] if found.result_type == "str" else as_text
        record(line, ast.Compare(left, [ast.Eq()], [text]), scope, found)
    elif not printed and (reply := _reply(example)):
        record(line, ast.Compare(value, [ast.Eq()], [reply]), scope, found)
    elif found.calls(value):
        found.skip(line, "shows a result that is not a value")


def _reply(example: doctest.Example) -> ast.expr | None:
    if example.options.get(doctest.ELLIPSIS) and "..." in example.want:
        return None
    try:
        reply = ast.parse(example.want.strip(), mode="eval").body
    except SyntaxError:
        return None
    elided = any(isinstance(n, ast.Constant) and n.value is ... for n in ast.walk(reply))
    return None if elided else reply
