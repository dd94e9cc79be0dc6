"""Reads the cases of one function out of Python source or doctests, running none of it.

Usage: MODE FUNCTION RESULT_TYPE < FILE, where MODE is tests, source or doctest.
Writes one JSON object.
"""

from __future__ import annotations

import ast
import json
import sys
import warnings
from collections.abc import Iterator

if not hasattr(ast, "unparse"):
    sys.exit("reading Python files needs version 3.9 or later")

import doctests
from findings import Findings, UnreadableError
from suite import read_suite

Function = (ast.FunctionDef, ast.AsyncFunctionDef)


def definitions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """Yield each function and method, by its dotted name."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, Function):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from definitions(node, f"{prefix}{node.name}.")
        elif isinstance(node, (ast.stmt, ast.ExceptHandler)):
            yield from definitions(node, prefix)


def find(tree: ast.Module, name: str) -> ast.FunctionDef | ast.AsyncFunctionDef:
    """Return the last definition of name, which comes after any overloads."""
    known = dict(definitions(tree))
    if name in known:
        return known[name]
    methods = [other for other in known if other.endswith("." + name)]
    if len(methods) == 1:
        return known[methods[0]]
    choices = ", ".join((methods or list(known))[:20]) or "none"
    problem = "several methods are" if methods else "no function is"
    raise UnreadableError(f"{problem} named {name}; it has {choices}")


def signature(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    """Return the def line. It strips the node, so it comes last."""
    node.decorator_list, node.body = [], [ast.Pass()]
    return ast.unparse(node).rpartition("\n")[0].strip()


def read(mode: str, name: str, result_type: str, data: bytes) -> dict[str, object]:
    """Return what the file holds for the function."""
    found = Findings(name.rpartition(".")[2], result_type)
    if mode == "doctest":
        doctests.read(data.decode(), 1, found)
        return found.report()

    tree = ast.parse(data)
    if mode == "tests":
        read_suite(tree, found)
        doctests.read_docstrings(tree, found)
        return found.report()

    node = find(tree, name)
    found.result_type = ast.unparse(node.returns) if node.returns else ""
    doctests.read_docstrings(tree, found)
    description = doctests.prose(ast.get_docstring(node) or "")
    return {**found.report(), "description": description, "signature": signature(node)}


def main() -> dict[str, object]:
    """Return the report, or the reason that there is none."""
    warnings.simplefilter("ignore")
    mode, name, result_type = sys.argv[1:]
    try:
        return read(mode, name, result_type, sys.stdin.buffer.read())
    except SyntaxError as error:
        version = sys.version.split()[0]
        return {"error": f"line {error.lineno or 1}: {error.msg} (as Python {version} reads it)"}
    except (RecursionError, MemoryError):
        return {"error": "it is nested too deeply to read"}
    except (UnreadableError, ValueError) as error:
        return {"error": str(error)}


if __name__ == "__main__":
    json.dump(main(), sys.stdout)
