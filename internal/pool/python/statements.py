"""Follows the statements of a test in order, keeping track of its variables."""

from __future__ import annotations

import ast
import builtins

from claims import RAISES, raising_call, record, unittest_claim
from findings import Findings
from values import Scope, callee, dotted, items, last_name, local_names

# These leave a function's results alone, as a frozen clock or a patch would not.
HARMLESS_CONTEXTS = (
    "subTest",
    "test",
    "nullcontext",
    "does_not_raise",
    "warns",
    "catch_warnings",
    "assertWarns",
)
READING_METHODS = ("items", "keys", "values", "get", "copy", "count", "index")
JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
CONDITIONAL = "holds only under a condition"


class Walker:
    """Reads the cases in a run of statements, and updates the scope as it goes."""

    def __init__(self, scope: Scope, found: Findings) -> None:
        """Start from what scope knows."""
        self.scope, self.found = scope, found

    def block(self, body: list[ast.stmt]) -> None:
        """Read each statement."""
        for node in body:
            self.found.step()
            self.statement(node)

    def statement(self, node: ast.stmt) -> None:
        """Read one statement."""
        scope = self.scope
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            self._import(node)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            scope.values[node.name] = None
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            value = scope.resolve(node.value)
            self.use(node.value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                scope.bind(target, value)
        elif isinstance(node, ast.Assert):
            record(node.lineno, scope.resolve(node.test), scope, self.found)
            self.use(node.test)
        elif isinstance(node, ast.Expr):
            self._expression(node)
        elif isinstance(node, ast.For):
            self._loop(node)
        elif isinstance(node, ast.With):
            self._with(node)
        elif isinstance(node, ast.If) and (truth := self._truth(node.test)) is not None:
            self.block(node.body if truth else node.orelse)
        elif isinstance(node, ast.Try) and not node.handlers:
            self.block(node.body + node.finalbody)
        else:
            self._uncertain(node, CONDITIONAL)

    def use(self, tree: ast.AST) -> None:
        """Forget the values that the calls in tree may change or use up.

        The target and the builtins are trusted to leave a list as it is.
        """
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            name = last_name(call)
            if name.startswith("assert") or name in ("len", "isinstance", "type"):
                continue
            if isinstance(call.func, ast.Attribute) and name not in READING_METHODS:
                self.scope.touch(call.func.value)
            trusted = self.found.is_target(call.func) or hasattr(builtins, dotted(call.func))
            for argument in call.args + [keyword.value for keyword in call.keywords]:
                self.scope.touch(argument, lists_too=not trusted)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            self.scope.imported.add(name)
            if isinstance(node, ast.ImportFrom) and alias.name == self.found.target:
                self.found.bare = True
                self.scope.values[name] = ast.Name(alias.name, ast.Load())

    def _expression(self, node: ast.Expr) -> None:
        scope, written = self.scope, node.value
        written = written.value if isinstance(written, ast.Await) else written
        if not isinstance(written, ast.Call):
            self.use(written)
            return
        call = scope.resolve(written)
        assert isinstance(call, ast.Call)
        if claim := unittest_claim(call):
            record(node.lineno, claim, scope, self.found)
        elif raising := raising_call(call):
            record(node.lineno, raising, scope, self.found, ast.unparse(call.args[0]))
        elif self.found.is_target(call.func):
            # A call whose result is dropped is there to change its arguments.
            for argument in written.args:
                scope.touch(argument)
        elif self._has_effects(written):
            scope.doubt = scope.doubt or f"follows a call of {callee(written) or last_name(written)}"
        self.use(written)

    def _has_effects(self, call: ast.Call) -> bool:
        """Report whether a call may change more than the test's own variables."""
        name = last_name(call)
        if name.startswith(("assert", "check")) or name == "print" or self.found.calls(call):
            return False
        return not isinstance(call.func, ast.Attribute) or (self.scope.values.get(dotted(call.func.value)) is None)

    def _truth(self, test: ast.expr) -> bool | None:
        test = self.scope.resolve(test)
        if isinstance(test, ast.Constant):
            return bool(test.value)
        if isinstance(test, ast.Compare) and ast.unparse(test) == "__name__ == '__main__'":
            return True
        return None

    def _loop(self, node: ast.For) -> None:
        rounds = items(self.scope.resolve(node.iter))
        jumps = any(isinstance(n, JUMPS) for n in ast.walk(node))
        if rounds is None or jumps:
            self._uncertain(node, "is in a loop whose rounds are not plain to see")
            return
        for item in rounds:
            self.scope.bind(node.target, item)
            self.block(node.body)
        self.block(node.orelse)

    def _with(self, node: ast.With) -> None:
        raises = ""
        for item in node.items:
            context = self.scope.resolve(item.context_expr)
            name = last_name(context)
            if name in RAISES and isinstance(context, ast.Call) and context.args:
                raises = ast.unparse(context.args[0])
            elif name not in HARMLESS_CONTEXTS:
                self._uncertain(node, f"runs under {callee(context) or 'a with'}")
                return
            if item.optional_vars:
                self.scope.bind(item.optional_vars, None)
        if not raises:
            self.block(node.body)
            return
        # Only the last statement can be the one that raises, unless the rest is dead code.
        last = node.body[-1]
        if self.found.calls(ast.Module(node.body[:-1], [])):
            self._uncertain(node, "is one of several statements that may raise")
        elif isinstance(last, (ast.Expr, ast.Assign, ast.Assert)):
            self.block(node.body[:-1])
            call = last.test if isinstance(last, ast.Assert) else last.value
            call = call.left if isinstance(call, ast.Compare) else call
            record(last.lineno, self.scope.resolve(call), self.scope, self.found, raises)
            self.use(call)

    def _uncertain(self, node: ast.stmt, reason: str) -> None:
        """Skip the cases in a statement that may run any number of times, and forget its effects."""
        inner = Walker(self.scope.child(), self.found)
        inner.scope.doubt = self.scope.doubt or reason
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                inner.block([child])
        self.scope.imported |= inner.scope.imported
        self.use(node)
        for child in ast.walk(node):
            stored = isinstance(getattr(child, "ctx", None), (ast.Store, ast.Del))
            if stored and isinstance(child, (ast.Attribute, ast.Subscript)):
                self.scope.bind(child, None)
            elif isinstance(child, ast.AugAssign):
                self.scope.touch(child.target)
            elif isinstance(child, ast.Return):
                self.scope.doubt = self.scope.doubt or CONDITIONAL
        self.scope.values.update(dict.fromkeys(local_names(node)))
