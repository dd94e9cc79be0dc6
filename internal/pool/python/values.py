"""Puts the values of variables in place of their names, as syntax. Nothing is evaluated."""

from __future__ import annotations

import ast
import builtins
import copy
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

# Bounds a value's syntax nodes, since a = [a, a] doubles them each time.
MAX_NODES = 200_000
MAX_RANGE = 1000

STATEFUL = (ast.Call, ast.GeneratorExp)
MUTABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)


def dotted(node: ast.AST) -> str:
    """Return a.b.c for a chain of names, and "" for anything else."""
    if isinstance(node, ast.Attribute):
        base = dotted(node.value)
        return base and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def callee(node: ast.AST) -> str:
    """Return the dotted name of what a call or decorator calls."""
    return dotted(node.func if isinstance(node, ast.Call) else node)


def last_name(node: ast.AST) -> str:
    """Return the name that a call or decorator ends in: raises, for pytest.raises(E)."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else dotted(node)


def local_names(tree: ast.AST) -> set[str]:
    """Return the names that tree binds, in lambdas and comprehensions too."""
    names = {n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
    return names


def items(node: ast.expr) -> list[ast.expr] | None:
    """Return what a loop over node would see, or None where that is not plain."""
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        return None if any(isinstance(e, ast.Starred) for e in node.elts) else node.elts
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [ast.Constant(character) for character in node.value]
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        left, right = items(node.left), items(node.right)
        return None if left is None or right is None else left + right
    if isinstance(node, ast.Call) and not node.keywords:
        return _call_items(node)
    return None


def _call_items(call: ast.Call) -> list[ast.expr] | None:
    name = last_name(call)
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    if name == "items" and isinstance(owner, ast.Dict):
        pairs = [(key, value) for key, value in zip(owner.keys, owner.values) if key]
        return [ast.Tuple(list(pair), ast.Load()) for pair in pairs]
    if name == "range":
        try:
            numbers = range(*map(ast.literal_eval, call.args))
        except (TypeError, ValueError):
            return None
        return None if numbers[MAX_RANGE:] else [_number(n) for n in numbers]
    columns = [column for column in map(items, call.args) if column is not None]
    if not columns or len(columns) != len(call.args):
        return None
    if name == "enumerate" and len(columns) == 1:
        columns.insert(0, [_number(n) for n in range(len(columns[0]))])
    elif name != "zip":
        return None
    return [ast.Tuple(list(row), ast.Load()) for row in zip(*columns)]


def _number(n: int) -> ast.expr:
    # A negative constant would print without the brackets of (-1) ** 2.
    return ast.Constant(n) if n >= 0 else ast.UnaryOp(ast.USub(), ast.Constant(-n))


def _fold(node: ast.AST) -> ast.AST:
    """Simplify what substitution leaves behind: (1, 2)[0], f(*(1, 2)), f"{1}"."""
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        key, base = node.slice.value, node.value
        if isinstance(base, ast.Dict):
            for known, value in reversed(list(zip(base.keys, base.values))):
                if isinstance(known, ast.Constant) and known.value == key:
                    return value
        elif isinstance(base, (ast.List, ast.Tuple)) and isinstance(key, int):
            return next(iter((items(base) or [])[key:]), node)
    elif isinstance(node, ast.Call):
        _spread(node)
    elif isinstance(node, ast.JoinedStr):
        parts = [_plain_field(part) for part in node.values]
        if all(isinstance(part, ast.Constant) for part in parts):
            return ast.Constant("".join(str(ast.literal_eval(part)) for part in parts))
    return node


def _plain_field(part: ast.expr) -> ast.expr:
    if isinstance(part, ast.FormattedValue) and part.conversion == -1 and not part.format_spec:
        return part.value
    return part


def _spread(call: ast.Call) -> None:
    args: list[ast.expr] = []
    for arg in call.args:
        spread = items(arg.value) if isinstance(arg, ast.Starred) else None
        args += [arg] if spread is None else spread
    keywords: list[ast.keyword] = []
    for keyword in call.keywords:
        table = keyword.value
        if keyword.arg is None and isinstance(table, ast.Dict):
            names = [str(key.value) for key in table.keys if isinstance(key, ast.Constant)]
            if len(names) == len(table.keys):
                keywords += [ast.keyword(name, value) for name, value in zip(names, table.values)]
                continue
        keywords.append(keyword)
    call.args, call.keywords = args, keywords


@cache
def _changeable(value: ast.expr) -> frozenset[ast.AST]:
    """Return the parts of a value that can change. A long table is walked only once."""
    return frozenset(n for n in ast.walk(value) if isinstance(n, STATEFUL + MUTABLE))


@dataclass
class Scope:
    """What each name stands for at one point of a test."""

    # A name, or self.name, has its value as syntax, or None where that is not known.
    values: dict[str, ast.expr | None] = field(default_factory=dict)
    imported: set[str] = field(default_factory=set)
    # Why no case from here on can be trusted; empty while they can.
    doubt: str = ""

    def child(self) -> Scope:
        """Return a scope whose changes stay its own."""
        return Scope(dict(self.values), set(self.imported), self.doubt)

    def resolve(self, node: ast.expr) -> ast.expr:
        """Return node with each known name replaced. The values are shared, not copied."""
        shadowed = local_names(node)

        def visit(old: ast.AST) -> ast.AST:
            name = dotted(old)
            value = self.values.get(name)
            if value is not None and name not in shadowed:
                return value
            new = copy.copy(old)
            for key, child in ast.iter_fields(old):
                if isinstance(child, list):
                    setattr(
                        new,
                        key,
                        [visit(c) if isinstance(c, ast.AST) else c for c in child],
                    )
                elif isinstance(child, ast.AST):
                    setattr(new, key, visit(child))
            return _fold(new)

        resolved = visit(node)
        assert isinstance(resolved, ast.expr)
        return resolved

    def bind(self, target: ast.expr, value: ast.expr | None) -> None:
        """Record an assignment of a resolved value."""
        if value is not None and next(islice(ast.walk(value), MAX_NODES, None), None):
            value = None
        name = dotted(target)
        if isinstance(target, (ast.Tuple, ast.List)):
            parts = (items(value) if value else None) or []
            plain = len(parts) == len(target.elts)
            for i, element in enumerate(target.elts):
                self.bind(element, parts[i] if plain else None)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, None)
        elif isinstance(target, ast.Name) or name.rpartition(".")[0] in ("self", "cls"):
            self.values[name.replace("cls.", "self.")] = value
        elif isinstance(target, (ast.Attribute, ast.Subscript)):
            self.touch(target.value)
            if name.partition(".")[0] in self.imported:
                self.doubt = self.doubt or f"follows a change to {name}"

    def touch(self, node: ast.expr, *, lists_too: bool = True) -> None:
        """Forget every value that may change when the object at node does."""
        while isinstance(node, (ast.Attribute, ast.Subscript)) and dotted(node) not in self.values:
            node = node.value
        value = self.values.get(dotted(node))
        parts = _changeable(value) if value else frozenset()
        changed = {part for part in parts if lists_too or isinstance(part, STATEFUL)}
        if not changed:
            return
        for name, other in self.values.items():
            if other is not None and not changed.isdisjoint(_changeable(other)):
                self.values[name] = None

    def unknown_name(self, tree: ast.AST, target: str) -> str:
        """Return a name in a resolved tree that a reader of the prompt could not follow."""
        allowed = local_names(tree) | {target}
        used = {id(n.func) for n in ast.walk(tree) if isinstance(n, ast.Call)}
        used |= {id(n.value) for n in ast.walk(tree) if isinstance(n, ast.Attribute)}
        for node in ast.walk(tree):
            name = dotted(node)
            if not name or name in allowed:
                continue
            if name in self.values or name.startswith(("self.", "cls.")):
                return name
            if isinstance(node, ast.Name) and not hasattr(builtins, name):
                speaks = name in self.imported or id(node) in used or name[0].isupper()
                if not speaks or (name.isupper() and id(node) not in used):
                    return name
        return ""
