"""A regression written out in the file's own terms: the one source of its SQL and its calculator."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from replication.extracts.columns import ColumnFormat
from replication.extracts.expressions import Expression, parse_expression
from replication.extracts.labels import level_names
from replication.extracts.oddities import Seen
from replication.extracts.plausibility import Fences, Spread, date_fences
from replication.extracts.rules import ReadingRules
from replication.extracts.values import name_key
from replication.models.equation import CurveTerm, Equation, EquationTerm, Scale


class Part(NamedTuple):
    """What a coefficient multiplies.

    A number gives its "value", whether it is "missing", or the "cube" of its excess over the knot
    `at`. A label gives whether it is the "level" `at` (None if missing), or is "other" than its levels.
    """

    name: str
    kind: Literal["value", "missing", "cube", "level", "other"]
    at: float | str | None = None


@dataclass(frozen=True)
class Source:
    """A column of the file, or one that is derived from others.

    Attributes:
        form: How training wrote it. A derived column has one only if it is text.
        fences: Beyond these, a value is missing before anything is derived from it.
        feeds: Whether anything is derived from it.
    """

    name: str
    form: ColumnFormat | None
    derive: Expression | None
    fences: Fences | None
    feeds: bool


@dataclass(frozen=True)
class Predictor:
    """A number, which has `bounds`, or a label.

    Attributes:
        title: Its name for a reader.
        seen: What training saw of it.
        fences: Beyond these, a number is missing.
        bounds, fill: What a number is kept within, and what it is if missing.
        is_flag: It is yes or no.
        levels: Those of a label that have an effect of their own.
        hospitals: For the site, the level behind each hospital's name.
        renamed: The name that the mapping's `labels` give to each level of the file.
    """

    name: str
    title: str
    seen: Seen
    fences: Fences | None = None
    bounds: tuple[float, float] | None = None
    fill: float = 0
    is_flag: bool = False
    levels: list[str | None] = field(default_factory=list)
    hospitals: dict[str, str] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Formula:
    """The sum of each coefficient times its parts, kept within `limits`, is on the `scale`.

    Attributes:
        sources: Each comes after those that it is derived from.
    """

    outcome: str
    rules: ReadingRules
    sources: list[Source]
    predictors: list[Predictor]
    summands: list[tuple[float, list[Part]]]
    scale: Scale
    limits: list[float]


def formula_of(
    equation: Equation, rules: ReadingRules, outcome: str, labels: Mapping[str, str] | None = None
) -> Formula:
    """Describes a regression, with the rules by which `predict` reads its predictors.

    Args:
        equation: A fitted penalised regression's `equation_`, or a stored one.
        rules: `ReadingRules.of` its cohort, or a stored model's `rules`.
        outcome: What is predicted, in words for a reader.
        labels: Names to show in place of the predictors' own.
    """
    terms = {term.name: term for term in equation.all_terms}
    predictors = []
    for name, seen in rules.seen.items():
        term, title = terms[name], (labels or {}).get(name, name)
        if isinstance(term, CurveTerm):
            fences = _fences(rules, name, seen.limits, seen.spread)
            bounds, is_flag = (term.low, term.high), seen.limits == (0, 1) and not term.knots
            predictors.append(Predictor(name, title, seen, fences, bounds, term.fill, is_flag))
        else:
            is_site = name_key(name) == name_key(rules.mapping.site or "")
            hospitals = rules.site_key if is_site else {}
            renamed = level_names(rules.mapping, rules.formats, name)
            predictors.append(
                Predictor(
                    name, title, seen, levels=term.levels, hospitals=hospitals, renamed=renamed
                )
            )
    summands = list(_summands(equation))
    return Formula(
        outcome, rules, _sources(rules), predictors, summands, equation.scale, equation.limits
    )


def _sources(rules: ReadingRules) -> list[Source]:
    derived = {
        name_key(name): parse_expression(sql, f"derive.{name}").in_levels_of(rules.formats)
        for name, sql in rules.mapping.derive.items()
    }
    spelling = {name_key(name): name for name in rules.seen}
    ordered: dict[str, str] = {}
    feeding: set[str] = set()

    def visit(name: str) -> None:
        key = name_key(name)
        for column in derived[key].columns if key in derived else ():
            feeding.add(name_key(column))
            visit(column)
        ordered.setdefault(key, spelling.get(key, name))

    for name in rules.seen:
        visit(name)
    sources = []
    for key, name in ordered.items():
        form = rules.formats.get(key)
        limits, spread = (form.limits, form.spread) if form else (None, None)
        fences = _fences(rules, name, limits, spread) if key in feeding else None
        if form and form.period:
            fences = date_fences(form.period)
        sources.append(Source(name, form, derived.get(key), fences, key in feeding))
    return sources


def _fences(
    rules: ReadingRules, name: str, limits: tuple[float, float] | None, spread: Spread | None
) -> Fences | None:
    """The mapping's `ranges` overrule what training's values suggest."""
    for ranged, (low, high) in rules.mapping.ranges.items():
        if name_key(ranged) == name_key(name):
            return Fences(low, high)
    if limits is None:
        return None
    return (spread or Spread(low=limits[0], high=limits[1])).fences(name)


def _summands(equation: Equation) -> Iterator[tuple[float, list[Part]]]:
    """Multiplies out the centring and mixing that the fit needed, to leave plain coefficients."""
    parts: list[list[Part]] = [[]]
    blocks, constants = [np.ones((1, 1))], [np.zeros(1)]
    for term in equation.terms:
        own, weights, constant = _in_parts(term)
        parts += [[part] for part in own]
        blocks.append(weights)
        constants.append(constant)
    # Parts × factors, where part 0, like factor 0, is the number one.
    factors = sparse.block_diag([sparse.coo_array(block) for block in blocks], "lil")
    factors[[0]] = factors[[0]].toarray() + np.concatenate(constants)
    size = factors.shape[1]
    coef = sparse.csr_array((equation.coef, np.transpose(equation.products)), (size, size))
    both_ways = factors @ coef @ factors.T
    products = sparse.triu(both_ways + sparse.tril(both_ways, -1).T, format="csr").sorted_indices()
    for first, second, value in sorted(zip(*sparse.find(products), strict=True)):
        yield float(value), parts[first] + parts[second]
    if label := equation.long_label:
        for level, effect in zip(label.levels, label.codes, strict=True):
            yield effect, [Part(label.name, "level", level)]


def _in_parts(term: EquationTerm) -> tuple[list[Part], np.ndarray, np.ndarray]:
    """A term's parts, and the weights and constants that make its factors from them."""
    if not isinstance(term, CurveTerm):
        parts = [Part(term.name, "level", level) for level in term.levels]
        weights = np.vstack([np.eye(term.width), term.shares])
        return [*parts, Part(term.name, "other")], weights, -np.array(term.shares)
    mixing, knots = np.array(term.mixing), np.array(term.knots)
    cubes = np.empty((0, 0))
    if term.knots:
        inner, (before_last, last) = knots[:-2], knots[-2:]
        tails = np.array([inner - last, before_last - inner]) / (last - before_last)
        cubes = np.vstack([np.eye(len(inner)), tails]) / (last - knots[0]) ** 2
    parts = [Part(term.name, "cube", knot) for knot in term.knots]
    return (
        [Part(term.name, "value"), *parts, Part(term.name, "missing")],
        np.vstack([mixing[0], cubes @ mixing[1:-1], mixing[-1]]),
        -np.array(term.centre) @ mixing,
    )
