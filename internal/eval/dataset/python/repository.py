"""Runs a program in the place of one function of a repository, on that repository's tests."""

import ast
import contextlib
import copy
import functools
import gc
import importlib
import inspect
import os
import signal
import site
import sys
import textwrap
import unittest
import zipfile
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, TypedDict

from execute import Scope, load

ROOT = Path("/tmp/repository")
IMPORT_SECONDS = 60
Definition = ast.FunctionDef | ast.AsyncFunctionDef


class Target(TypedDict):
    """A function, by its file and its name: "name" or "Type.method"."""

    Path: str
    Name: str


def unpack() -> None:
    """Puts a copy of the repository before any installed one."""
    with zipfile.ZipFile("/files.zip") as archive:
        archive.extractall(ROOT)
    os.chdir(ROOT)
    mounted = sorted(map(str, Path("/mounts").glob("*")))
    sys.path += [str(ROOT / "src"), str(ROOT), *mounted, *site.getsitepackages()]
    # This program's modules would hide the repository's modules of the same name.
    program = sys.path.pop(0)
    for name, module in list(sys.modules.items()):
        if name != "__main__" and str(getattr(module, "__file__", "")).startswith(program):
            del sys.modules[name]


def definitions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, Definition]]:
    for node in body:
        if isinstance(node, Definition):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from definitions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.If | ast.Try):
            yield from definitions(node.body + node.orelse, prefix)


def find(target: Target) -> Definition:
    """Returns the definition that runs, and not an overload's or a setter's."""
    tree = ast.parse((ROOT / target["Path"]).read_bytes())
    found = [
        node
        for name, node in definitions(tree.body)
        if name == target["Name"]
        and not any(ast.unparse(d).endswith(("overload", ".setter", ".deleter")) for d in node.decorator_list)
    ]
    return found[-1]


def source(target: Target) -> str:
    """Returns the function as it is written, less its decorators, or "" if it is not found."""
    try:
        node = find(target)
    except (IndexError, SyntaxError):
        return ""
    lines = (ROOT / target["Path"]).read_text(errors="replace").split("\n")
    return textwrap.dedent("\n".join(lines[node.lineno - 1 : node.end_lineno]))


def give_up(*_: object) -> None:
    raise TimeoutError


@functools.cache
def module_at(path: str) -> Scope:
    """Imports a file as a part of the packages around it."""
    file = ROOT / path
    top = file.parent
    while top != ROOT and (top / "__init__.py").exists():
        top = top.parent
    if str(top) not in sys.path:
        sys.path.append(str(top))
    name = ".".join(file.relative_to(top).with_suffix("").parts).removesuffix(".__init__")
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(IMPORT_SECONDS)
    try:
        return vars(importlib.import_module(name))
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


class Repository:
    """The imported module of a function, and those of its tests."""

    def __init__(self, target: Target, test_paths: set[str]) -> None:
        self.name = target["Name"]
        self.module = module_at(target["Path"])
        node = find(target)
        line = min(part.lineno for part in [node, *node.decorator_list])
        place = (str(ROOT / target["Path"]), line, node.name)
        # Decorators may hide the function, and other modules hold it under their own names.
        self.functions = [
            f
            for f in gc.get_objects()
            if type(f) is FunctionType
            and (f.__code__.co_filename, f.__code__.co_firstlineno, f.__code__.co_name) == place
        ]
        self.tests: dict[str, Scope] = {}
        for path in sorted(test_paths):
            # A case often holds all that it needs, so it may run where its file cannot.
            with contextlib.suppress(BaseException):
                self.tests[path] = module_at(path)

    def install(self, tree: ast.Module, names: Scope) -> None:
        """Gives the function the program's code, and its module the program's helpers."""
        owner, _, name = self.name.rpartition(".")
        node = copy.copy([found for _, found in definitions(tree.body) if found.name == name][-1])
        node.decorator_list = []
        helpers = [s for s in tree.body if getattr(s, "name", None) not in (name, owner)]
        self.module.update(names)
        load(ast.Module(helpers, []), self.module)

        scope = dict(self.module)
        if owner:
            # Inside a class of the same name, super() and private names compile as they did.
            wrapper: Any = ast.parse(f"class {owner.rpartition('.')[2]}: pass")
            wrapper.body[0].body = [node]
            if any(function.__closure__ for function in self.functions):
                # The new code must take the same cell for its class as the old.
                node.body = [*node.body, *ast.parse("__class__").body]
            new = next(v for v in vars(load(wrapper, scope)[wrapper.body[0].name]).values() if hasattr(v, "__code__"))
        else:
            new = load(ast.Module([node], []), scope)[name]
        for function in self.functions:
            function.__code__ = new.__code__
            function.__defaults__, function.__kwdefaults__ = new.__defaults__, new.__kwdefaults__

    def scope_of(self, path: str, classes: list[str]) -> Scope:
        """Returns the names that a case from that file and those classes can use."""
        scope = {**self.module, **self.tests.get(path, {})}
        package = self.module["__name__"].partition(".")[0]
        scope.setdefault(package, sys.modules[package])
        scope["self"] = unittest.TestCase()
        with contextlib.suppress(Exception):
            scope["self"] = instance(scope[classes[-1]])
        return scope


def instance(test_class: Any) -> object:
    """Sets a test class up, as its runner would."""
    test = test_class()
    for name in ("setUpClass", "setup_class", "setUp", "setup_method"):
        step = getattr(test, name, lambda: None)
        step(*[None] * len(inspect.signature(step).parameters))
    return test
