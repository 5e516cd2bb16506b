"""A model's accuracy, sensitivity and the like, against each other and against its four counts."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

from replication.auditing.figures import Counts, Model
from replication.auditing.printed import Figure
from replication.auditing.rows import CUT, Check, compared, counted
from replication.auditing.two_by_two import MEASURES, Run, Tables
from replication.evaluation.intervals import Estimate
from replication.wording import listing, metric_name

USUAL_FOLDS = 10
_AVERAGED = "It fits as a mean over folds, but not as rounded from one test set."
_OWN_THRESHOLDS = "It fits only as a mean over folds that each have their own threshold."
_NAMES = {
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "f1": "F1",
    "f1_weighted": "weighted F1",
    "f1_others": "F1 of those without the event",
}
# What is often printed under each heading by mistake. Micro F1 and weighted recall are accuracy.
_MISTAKEN = {
    "sensitivity": ["ppv", "specificity", "accuracy", "balanced_accuracy"],
    "specificity": ["npv", "sensitivity", "ppv"],
    "accuracy": ["balanced_accuracy"],
    "ppv": ["sensitivity", "npv"],
    "npv": ["specificity", "ppv"],
    "balanced_accuracy": ["accuracy"],
    "f1": ["f1_macro", "f1_weighted", "f1_others", "accuracy"],
    "f1_macro": ["f1", "f1_weighted"],
    "f1_weighted": ["f1", "f1_macro"],
}
_SWAPPED = {
    "sensitivity": "specificity",
    "specificity": "sensitivity",
    "ppv": "npv",
    "npv": "ppv",
    "f1": "f1_others",
}


def measure_name(measure: str) -> str:
    return _NAMES.get(measure) or metric_name(measure)


class _Fit:
    """A model's figures under one way of reading them. `note` tells a reviewer which."""

    def __init__(
        self, model: Model, folds: int, cut: bool, own_thresholds: bool, note: str
    ) -> None:
        self.note = note
        self.printed = {m: figure for m, figure in model.printed.items() if m in MEASURES}
        self.given: list[Run] = []
        patients, events = model.patients or 0, model.event_range
        if counts := model.counts:
            patients, events = counts.patients, (counts.events, counts.events)
            known = {
                "sensitivity": (counts.tp, counts.events),
                "specificity": (counts.tn, patients - counts.events),
            }
            self.given = [
                Tables(patients, events).fitting(name, ((right - 0.5) / of, (right + 0.5) / of))
                for name, (right, of) in known.items()
            ]
        self.tables = Tables(patients, events, folds, own_thresholds)
        self._run = cache(lambda m, read: self.tables.fitting(read, self.printed[m].range(cut)))

    def of(self, measures: list[str], misread: dict[str, str] | None = None) -> Run | None:
        """The tables that fit these figures, and also those of `misread` as other measures."""
        readings = {m: m for m in measures} | (misread or {})
        return self.tables.common([*self.given, *(self._run(*pair) for pair in readings.items())])

    def largest_sets(self) -> list[list[str]]:
        """The most figures that fit together."""
        for size in range(len(self.printed), 0, -1):
            if sets := [list(s) for s in combinations(self.printed, size) if self.of(list(s))]:
                return sets
        return [[]]


def _fits(model: Model) -> list[_Fit]:
    """From the strictest reading to the most generous."""
    folds = model.folds or USUAL_FOLDS
    readings = [(model.folds or 1, False, False, "")]
    if not model.folds:
        readings.append((folds, False, False, _AVERAGED))
    readings.append((folds, True, False, CUT))
    if folds > 1:
        readings.append((folds, True, True, _OWN_THRESHOLDS))
    return [_Fit(model, *reading) for reading in readings]


def _reading(fits: list[_Fit], measure: str, kept: list[str]) -> tuple[int, str]:
    """The other measure as which a figure would fit most strictly, and how strictly."""
    if len(kept) > 1 or fits[0].given:
        for (place, fit), other in product(enumerate(fits), _MISTAKEN[measure]):
            if fit.of(kept, {measure: other}):
                return place, measure_name(other)
    return len(fits), ""


def _most_that_fit(fit: _Fit, fits: list[_Fit]) -> list[str]:
    """Of equally large sets, the best is the strictest, and then one that explains the rest."""

    def doubt(kept: list[str]) -> tuple[int, int]:
        strictness = next(place for place, own in enumerate(fits) if own.of(kept))
        return strictness, sum(_reading(fits, m, kept)[0] for m in fit.printed if m not in kept)

    return min(fit.largest_sets(), key=doubt)


def check_calls(name: str, model: Model) -> Iterator[Check]:
    """A figure differs only if it fits under no reading."""
    if model.counts:
        yield from _check_totals(name, model, model.counts)
    fits = _fits(model)
    fit = next((fit for fit in fits if fit.of(list(fit.printed))), fits[-1])
    kept = _most_that_fit(fit, fits)
    all_fit = len(kept) == len(fit.printed)
    core = _most_that_fit(fits[0], fits) if all_fit else kept
    closest = next(own for own in fits if own.of(kept))
    swapped = {measure: _SWAPPED.get(measure, measure) for measure in fit.printed}
    is_swapped = not all_fit and fits[0].of([], swapped)
    # Two figures fix a table, and so only the others are put to a test.
    for measure in [m for m in fit.printed if model.counts or m not in core[:2]] or core:
        others = [m for m in kept if m != measure and not model.counts]
        basis = "its four counts" if model.counts else "whole numbers of patients"
        basis = f"its {listing(map(measure_name, others))}" if others else basis
        claim = f"{name}: {measure_name(measure)}, from {basis}"
        read = closest if measure in kept else fit
        ours = read.tables.span(measure, read.of(others) or read.tables.everything)
        ours = ours._replace(value=_middle(fits, measure, others))
        row = Check(claim, model.source, fit.printed[measure].text, ours, "agrees")
        other = "" if measure in core else _reading(fits, measure, core)[1]
        if measure in kept:
            note = fit.note + f" It would also fit as {other}." * bool(other)
            yield row if measure in core else row._replace(note=note)
        elif is_swapped:
            note = "All would fit if the paper calls those without the event positive."
            yield row._replace(verdict="differs", note=note, problem="the classes may be swapped")
        else:
            # One wrong heading is one problem, however many models stand under it.
            failing = len(fit.printed) - len(kept)
            is_heading = other and failing == 1
            problem = f"{measure_name(measure)} may be {other}" if is_heading else _no_table(name)
            # Of many figures that fail, one will fit some other measure by chance.
            note = f"It would fit as {other}." if other and failing <= 2 else ""
            yield row._replace(verdict="differs", note=note, problem=problem)
    if model.auroc and (model.counts or {"sensitivity", "specificity"} <= {*kept}):
        yield _check_area(name, model, model.auroc, fits[-1], kept)


def _middle(fits: list[_Fit], measure: str, others: list[str]) -> float:
    return next(fit.tables.span(measure, run).value for fit in fits if (run := fit.of(others)))


def _no_table(name: str) -> str:
    return f"{name}: its figures fit no one table"


def _check_totals(name: str, model: Model, counts: Counts) -> Iterator[Check]:
    claim, problem = f"{name}: {{}}, from its four counts", _no_table(name)
    total, events = counts.patients, counts.events
    dropped = max((model.patients or 0) - total, 0)
    for what, printed, found in [
        ("patients", model.patients, total),
        ("events", model.events, events),
    ]:
        if isinstance(printed, int):
            yield counted(claim.format(what), model.source, printed, found, problem, dropped)
    if isinstance(model.events, Figure):
        everyone = total + dropped
        rate = Estimate(events / total, events / everyone, (events + dropped) / everyone)
        yield compared(claim.format("event rate"), model.source, model.events, rate, problem)


def _check_area(name: str, model: Model, auroc: Figure, fit: _Fit, kept: list[str]) -> Check:
    run = fit.of(kept) or fit.tables.everything
    least, most = (fit.tables.span(f"{end}_auroc", run) for end in ("least", "most"))
    ours = Estimate((least.value + most.value) / 2, least.low, most.high)
    claim = f"{name}: AUROC, of any curve through its sensitivity and specificity"
    return compared(claim, model.source, auroc, ours, _no_table(name))
