"""Turns an assertion of pytest or unittest into a case."""

from __future__ import annotations

import ast
import copy

from findings import Findings
from values import Scope, callee, dotted, last_name

COMPARISONS: dict[str, ast.cmpop] = {
    "assertEqual": ast.Eq(),
    "assertEquals": ast.Eq(),
    "assertListEqual": ast.Eq(),
    "assertTupleEqual": ast.Eq(),
    "assertDictEqual": ast.Eq(),
    "assertSetEqual": ast.Eq(),
    "assertMultiLineEqual": ast.Eq(),
    "assertNotEqual": ast.NotEq(),
    "assertIs": ast.Is(),
    "assertIsNot": ast.IsNot(),
    "assertIn": ast.In(),
    "assertNotIn": ast.NotIn(),
    "assertLess": ast.Lt(),
    "assertLessEqual": ast.LtE(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
}

# What the other assertions claim of their arguments, a and b.
FORMS = {
    "assertTrue": "a",
    "assertFalse": "not a",
    "assertIsNone": "a is None",
    "assertIsNotNone": "a is not None",
    "assertIsInstance": "isinstance(a, b)",
    "assertSequenceEqual": "list(a) == list(b)",
    "assertCountEqual": "Counter(a) == Counter(b)",
    "assertAlmostEqual": "round(a - b, places) == 0",
}

RAISES = ("raises", "assertRaises", "assertRaisesRegex")
SINGLETONS = ("None", "True", "False")
QUESTIONS = ("is_", "has_", "can_", "are_")
UNREPEATABLE = {"now", "utcnow", "today", "random", "randint", "randrange", "uuid4"}


def unittest_claim(call: ast.Call) -> ast.expr | None:
    """Return the condition that a call such as self.assertEqual(a, b) asserts."""
    name, args = last_name(call), call.args
    if name in COMPARISONS and len(args) >= 2:
        return ast.Compare(args[0], [COMPARISONS[name]], [args[1]])
    form = FORMS.get(name, "")
    if not form or len(args) < 1 + (" b" in form or "(b" in form):
        return None
    values: dict[str, ast.expr | None] = {"places": ast.Constant(7)}
    values.update(zip(("a", "b", "places"), args))
    values.update((keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg)
    if "delta" in values:
        form = "abs(a - b) <= delta"
    return Scope(values).resolve(ast.parse(form, mode="eval").body)


def raising_call(call: ast.Call) -> ast.expr | None:
    """Return f(1) for self.assertRaises(E, f, 1) or pytest.raises(E, f, 1)."""
    at = 2 if last_name(call) == "assertRaisesRegex" else 1
    if last_name(call) not in RAISES or len(call.args) <= at:
        return None
    function = call.args[at]
    if isinstance(function, ast.Lambda):
        return function.body
    return ast.copy_location(ast.Call(function, call.args[at + 1 :], call.keywords), call)


def _equation(claim: ast.expr, found: Findings) -> ast.expr:
    """Put the call on the left, and give a bare truth test a right side."""
    if isinstance(claim, ast.Compare):
        symmetric = len(claim.ops) == 1 and isinstance(claim.ops[0], (ast.Eq, ast.Is, ast.NotEq))
        if symmetric and not found.calls(claim.left):
            return ast.Compare(claim.comparators[0], claim.ops, [claim.left])
        return claim
    operand, truth = claim, True
    if isinstance(claim, ast.UnaryOp) and isinstance(claim.op, ast.Not):
        operand, truth = claim.operand, False
    if not isinstance(operand, ast.Call) or not found.is_target(operand.func):
        return claim
    # An empty list fails a truth test without being equal to False.
    asks = not found.result_type and found.target.startswith(QUESTIONS)
    if found.result_type != "bool" and not asks:
        operand = ast.Call(ast.Name("bool", ast.Load()), [operand], [])
    return ast.Compare(operand, [ast.Eq()], [ast.Constant(truth)])


def _is_iterator(node: ast.AST) -> bool:
    is_iter = isinstance(node, ast.Call) and dotted(node.func) == "iter"
    return is_iter or isinstance(node, ast.GeneratorExp)


def _flaw(claim: ast.expr) -> str:
    """Say why a claim would not hold once its variables are written out."""
    iterators = [id(node) for node in ast.walk(claim) if _is_iterator(node)]
    steps = [node for node in ast.walk(claim) if dotted(node) == "next"]
    repeats = any(isinstance(node, ast.comprehension) for node in ast.walk(claim))
    if len(set(iterators)) < len(iterators) or len(steps) > 1 or (steps and repeats):
        return "reads an iterator more than once"
    for node in ast.walk(claim):
        if isinstance(node, ast.Call) and UNREPEATABLE & set(callee(node).split(".")):
            return "depends on the clock or on chance"
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            sides = (node.left, node.comparators[0])
            if not any(dotted(side) or ast.unparse(side) in SINGLETONS for side in sides):
                return "compares the identity of objects"
    return ""


def _source(node: ast.expr, scope: Scope, found: Findings) -> str:
    """Write node out, with module.function shortened to function."""
    node = copy.deepcopy(node)
    for call in found.calls(node):
        if dotted(call.func).partition(".")[0] in scope.imported:
            call.func = ast.Name(found.target, ast.Load())
    return ast.unparse(node)


def record(line: int, claim: ast.expr, scope: Scope, found: Findings, raises: str = "") -> None:
    """Keep a resolved claim as a case, or note why not. With raises, the claim is a call."""
    if isinstance(claim, ast.BoolOp) and isinstance(claim.op, ast.And) and not raises:
        for part in claim.values:
            record(line, part, scope, found)
        return
    calls = found.calls(claim)
    found.seen.update((call.lineno, call.col_offset) for call in calls)
    if not calls:
        found.skip(line, f"does not call {found.target}")
    elif scope.doubt:
        found.skip(line, scope.doubt)
    elif name := scope.unknown_name(claim, found.target):
        found.skip(line, f"depends on {name}, whose value is not plain to see")
    elif reason := _flaw(claim):
        found.skip(line, reason)
    elif raises:
        found.cases.append({"line": line, "input": _source(claim, scope, found), "raises": raises})
    else:
        found.cases.append({"line": line, "text": _source(_equation(claim, found), scope, found)})
