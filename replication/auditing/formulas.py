"""A figure that should follow from others, worked out over all that their rounding leaves open."""

import ast
import operator
from collections.abc import Iterator
from itertools import product

import numpy as np

from replication.auditing.figures import Formula
from replication.auditing.printed import Figure
from replication.auditing.rows import CUT, Check, compared
from replication.errors import Refusal, suggestion
from replication.evaluation.intervals import Estimate

_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def check_formula(name: str, formula: Formula) -> Iterator[Check]:
    text = (formula.equals or formula.at_least or formula.at_most).replace("−", "-").strip()
    try:
        tree = ast.parse(text, mode="eval").body
        found = [_worked_out(tree, text, formula.where, cut) for cut in (False, True)]
    except (SyntaxError, ValueError, RecursionError, Refusal) as error:
        cause = (
            error
            if isinstance(error, Refusal)
            else "it is no formula, or its lists differ in length."
        )
        raise Refusal(f"In the figures, at `formulas.{name}`: {cause}") from None
    if found[0].shape[1] != len(formula.printed):
        raise Refusal(
            f"In the figures, at `formulas.{name}`: `printed` needs one figure for each result."
        )
    for place, printed in enumerate(formula.printed):
        count = len(formula.printed)
        claim = f"{name}: {place + 1} of {count}" if count > 1 else name
        rounded, cut = (
            _check(claim, formula, printed, Estimate(*f[:, place]), name) for f in found
        )
        yield cut._replace(note=CUT) if rounded.verdict != cut.verdict else rounded


def _check(claim: str, formula: Formula, printed: Figure, ours: Estimate, problem: str) -> Check:
    low = -np.inf if formula.at_most else ours.low
    high = np.inf if formula.at_least else ours.high
    if (
        not printed.number.digits
        and not printed.side
        and ours.low == ours.high == round(ours.value)
    ):
        # A whole number that is worked out exactly has no rounding to hide behind.
        fits = low <= printed.number <= high
        verdict, problem = ("agrees", "") if fits else ("differs", problem)
        return Check(
            claim, formula.source, printed.text, Estimate(ours.value), verdict, "", problem
        )
    row = compared(claim, formula.source, printed, Estimate(ours.value, low, high), problem)
    return row._replace(ours=Estimate(ours.value) if ours.low == ours.high else ours)


def _figures(figures: list[Figure], cut: bool) -> np.ndarray:
    """A whole number is exact, unless it has a point or % after it."""
    return np.array(
        [
            (f.number, *f.range(cut))
            if f.number.digits or f.side or f.text[-1] == "."
            else [f.number] * 3
            for f in figures
        ],
        float,
    ).T


def _worked_out(node: ast.AST, text: str, where: dict[str, list[Figure]], cut: bool) -> np.ndarray:
    """Three rows: the value, its least and its most. A list has a column for each figure."""

    def inner(part: ast.AST) -> np.ndarray:
        return _worked_out(part, text, where, cut)

    match node:
        case ast.Constant(value=int() | float()):
            return _figures([Figure(ast.get_source_segment(text, node))], cut)
        case ast.Name(id=name):
            if name not in where:
                raise Refusal(
                    f"`where` has no {name!r}. {suggestion(name, where) if where else ''}"
                )
            return _figures(where[name], cut)
        case ast.UnaryOp(op=ast.USub()):
            return -inner(node.operand)[[0, 2, 1]]
        case ast.BinOp() if type(node.op) in _OPERATORS:
            apply, left, right = _OPERATORS[type(node.op)], inner(node.left), inner(node.right)
            if isinstance(node.op, ast.Div) and (right[1] * right[2] <= 0).any():
                raise Refusal("it divides by a figure that may be 0.")
            corners = [apply(a, b) for a, b in product(left[1:], right[1:])]
            return np.array([apply(left[0], right[0]), np.min(corners, 0), np.max(corners, 0)])
        case ast.Call(func=ast.Name(id="sum" | "mean" as summary), args=[part], keywords=[]):
            return getattr(inner(part), summary)(axis=1, keepdims=True)
        case ast.Call(func=ast.Name(id="abs"), args=[part], keywords=[]):
            value, low, high = inner(part)
            return np.array([abs(value), np.maximum(low, -high).clip(0), np.maximum(-low, high)])
    raise Refusal("a formula has only + - * /, sum, mean and abs, and no commas in its numbers.")
