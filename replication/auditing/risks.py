"""A model's Brier score, intervals and sample size, against its patients and events."""

from collections.abc import Iterator
from math import sqrt

from replication.auditing.calls import USUAL_FOLDS, measure_name
from replication.auditing.figures import Model
from replication.auditing.printed import Figure, overlap
from replication.auditing.rows import Check, compared
from replication.auditing.two_by_two import fold_slack
from replication.evaluation.intervals import Estimate, Z
from replication.evaluation.sample_size import cox_snell, for_event

BRIER = "Brier score, against no model's and the range that is possible"


def check_risks(name: str, model: Model) -> Iterator[Check]:
    intervals = {m: figure.interval for m, figure in model.printed.items() if figure.interval}
    if model.auroc and model.auroc_interval:
        intervals["auroc"] = model.auroc_interval
    for measure, (low, high) in intervals.items():
        claim = f"{name}: {measure_name(measure)}, inside its own interval"
        inside = Estimate((low.number + high.number) / 2, low.range()[0], high.range()[1])
        printed = model.printed[measure]
        # Rounding keeps order, so of figures that are rounded alike none can pass another.
        is_bound = printed.side or low.side or high.side
        if printed.number.digits == low.number.digits == high.number.digits and not is_bound:
            inside = inside._replace(low=float(low.number), high=float(high.number))
            printed = Figure(f"{printed.number:.12f}")
        row = compared(claim, model.source, printed, inside, claim)
        yield row._replace(published=model.printed[measure].text)
    if counts := model.counts:
        model = model.model_copy(update={"patients": counts.patients, "events": counts.events})
    if model.events is None or not model.patients:
        return
    events = sum(model.event_range) / 2
    others = model.patients - events
    if model.brier:
        yield _check_brier(name, model, model.brier)
    if model.auroc and "auroc" in intervals:
        yield _check_width(name, model, model.auroc.number, intervals["auroc"], events, others)
    if model.auroc and model.parameters and 0.5 < model.auroc.number < 1:
        rate = events / model.patients
        needed = for_event(model.parameters, rate, cox_snell(model.auroc.number, rate))
        short = f"That is too few for {model.parameters} parameters: expect overfitting."
        claim = f"{name}: patients, against Riley's minimum at its AUROC"
        note = short if model.patients < needed else ""
        yield Check(claim, model.source, str(model.patients), Estimate(needed), "", note)


def _check_brier(name: str, model: Model, brier: Figure) -> Check:
    """A pair of patients who are out of order has a weighted squared error of p(1 - p) or more.

    So the score is at least p(1 - p)(1 - AUROC). A score worse than no model's is possible.
    """
    n, (fewest, most) = model.patients or 0, model.event_range
    slack = fold_slack(model.folds or USUAL_FOLDS)
    rarer = max(min(fewest, n - most) - slack, 0) / n
    auroc = min(model.auroc.range(cut=True)[1], 1) if model.auroc else 1
    rate = (fewest + most) / 2 / n
    ours = Estimate(rate * (1 - rate), rarer * (1 - rarer) * (1 - auroc), 1)
    claim = f"{name}: {BRIER}"
    row = compared(claim, model.source, brier, ours, claim)
    commonest = min(max(0.5, fewest / n), most / n)
    if row.verdict == "differs":
        return row._replace(note="No risks with so low an AUROC can score so well.")
    if brier.range()[0] > commonest * (1 - commonest):
        return row._replace(note="It can be true, but then the risks are worse than no model.")
    return row


def _check_width(
    name: str,
    model: Model,
    auroc: float,
    limits: tuple[Figure, Figure],
    events: float,
    others: float,
) -> Check:
    """Folds can agree closely by chance, so only one test set's interval can be too narrow."""
    low, high = limits
    spread = auroc * (1 - auroc)
    # Hanley and McNeil (1982).
    of_events, of_others = auroc / (2 - auroc) - auroc**2, 2 * auroc**2 / (1 + auroc) - auroc**2
    variance = (spread + (events - 1) * of_events + (others - 1) * of_others) / (events * others)
    usual = 2 * Z * sqrt(max(variance, 0))
    # Half the width for a yes/no test that errs only in the larger group, which is very narrow.
    least = Z * sqrt(abs(2 * auroc - 1) * min(auroc, 1 - auroc) / 2 / max(events, others))
    widest = high.range(cut=True)[1] - low.range(cut=True)[0]
    claim = f"{name}: width of the AUROC's interval, from the number of events"
    digits = max(low.number.digits, high.number.digits, 0)
    width = f"{high.number - low.number:.{digits}f}"
    row = Check(claim, model.source, width, Estimate(usual), "agrees")
    if model.folds == 1 and auroc < 0.95 and not overlap((0, widest), (least, 1)):
        note = "It would fit as the spread of repeated fits, which is no confidence interval."
        return row._replace(verdict="differs", note=note, problem=claim)
    if widest < usual / 2:
        note = "It is under half the usual width. Folds that happen to agree can give that."
        return row._replace(verdict="cannot tell", note=note)
    return row
