"""Sentences and tables made from the results."""

import pandas as pd

from replication.evaluation.bootstrap import compare_test
from replication.evaluation.comparison import Comparison, difference_rows
from replication.extracts.values import name_key
from replication.report import page, tables
from replication.report.chapter import Chapter
from replication.report.names import model_name, split_name
from replication.studies.craniotomy.variables import COMORBIDITIES


def ensemble(rows: pd.DataFrame, members: list[str], weights: list[float]) -> page.Html:
    parts = [
        f"{model_name(name)} ({weight:.2f})" for name, weight in zip(members, weights, strict=True)
    ]
    note = "Intervals are by t over the folds, and otherwise by resampling patients."
    table = tables.scores(
        rows, "The ensemble", note, by="split", name=split_name, heading="Patients"
    )
    return page.prose(f"The members and their weights are {page.listing(parts)}.") + table


def external_verdict(verdicts: dict[str, Comparison]) -> page.Html:
    if "external" not in verdicts:
        return page.Html()
    outside = verdicts["external"]
    difference = page.interval(outside.difference, signed=True)
    return page.prose(f"In the external cohort the difference is {difference}: {outside.verdict}.")


def scales(rows: pd.DataFrame) -> page.Html:
    note = (
        "The typical stay is right if its mean log error is 0, the bed-days if observed ÷ expected "
        "is 1, and the interval if it covers 0.90. Observed ÷ typical shows how far adding up "
        "typical stays would miss the bed-days."
    )
    return tables.scores(
        rows,
        "Each prediction on its own scale",
        note,
        by="split",
        name=split_name,
        heading="Patients",
    )


def named(chapter: Chapter, names: str) -> list[str]:
    """The predictors in a list separated by commas."""
    keys = set(map(name_key, names.split(",")))
    return [name for name in chapter.cohort.X if name_key(name) in keys]


def remaining(chapter: Chapter, dropped: list[str]) -> list[str]:
    """The other predictors, or none if nothing is dropped. A flag takes its summaries with it."""
    summaries = ["any_comorbidity", "comorbidities"] if COMORBIDITIES.keys() & set(dropped) else []
    return [name for name in chapter.cohort.X if dropped and name not in [*dropped, *summaries]]


def losses(
    chapter: Chapter, whole: pd.DataFrame, without: dict[tuple[str, ...], pd.DataFrame]
) -> page.Html:
    sentences = []
    for dropped, predictions in without.items():
        both = pd.concat([whole, predictions.assign(model=f"ensemble_without_{'_'.join(dropped)}")])
        (loss,) = compare_test(both, "ensemble", "rmsle", chapter.settings.margin)
        chapter.record(difference_rows([loss]), "recommended", "test")
        names = page.listing([f"“{chapter.label(name)}”" for name in dropped])
        also = " (and the summaries that count them)" * (
            len(remaining(chapter, list(dropped))) + len(dropped) < chapter.cohort.X.shape[1]
        )
        change = page.interval(loss.difference, signed=True)
        sentences.append(f"Without {names}{also}, RMSLE changes by {change}: {loss.verdict}.")
    unasked = "To try without some predictors, name them in “complications” or “sensitive”."
    return page.prose(*sentences or [unasked])
