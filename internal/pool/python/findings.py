"""Collects the cases of one file, and the reasons for leaving others out."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

# Bounds the statements that loops and parametrize may unroll to.
MAX_STEPS = 200_000


class UnreadableError(Exception):
    """The file as a whole cannot be used."""


@dataclass
class Findings:
    """What has been found so far for the target function."""

    target: str
    result_type: str
    # True where the file names the function bare, so that math.floor is not its floor.
    bare: bool = False
    cases: list[dict[str, object]] = field(default_factory=list)
    skipped: dict[tuple[int, str], None] = field(default_factory=dict)
    # The calls of the target that some assertion accounts for, by position.
    seen: set[tuple[int, int]] = field(default_factory=set)
    steps: int = 0

    def step(self) -> None:
        """Count one statement against the limit."""
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise UnreadableError(f"its loops unroll to more than {MAX_STEPS} statements")

    def skip(self, line: int, reason: str) -> None:
        """Record a line once, however often a loop comes by."""
        self.skipped[line, reason] = None

    def is_target(self, node: ast.AST) -> bool:
        """Report whether node names the target."""
        if isinstance(node, ast.Attribute):
            on_literal = isinstance(node.value, ast.Constant)
            return node.attr == self.target and not self.bare and not on_literal
        return isinstance(node, ast.Name) and node.id == self.target

    def calls(self, tree: ast.AST) -> list[ast.Call]:
        """Return the calls of the target in tree."""
        return [n for n in ast.walk(tree) if isinstance(n, ast.Call) and self.is_target(n.func)]

    def report(self) -> dict[str, object]:
        """Return the findings as the Go side reads them."""
        skipped = [{"line": line, "reason": reason} for line, reason in sorted(self.skipped)]
        return {"cases": self.cases, "skipped": skipped}
