"""What a notebook leaves in its folder: aggregates for either report, and rows that stay private."""

import json
from pathlib import Path

import pandas as pd

from replication.report.answers import write_equations
from replication.report.csv_files import write_csv, write_entries
from replication.report.gate import Whole
from replication.report.gate_words import SHARED
from replication.report.results import COLUMNS
from replication.report.stored_models import store_models
lazy from replication.report.record import Record


def save(report: Record, folder: Path, predictions: dict[str, pd.DataFrame]) -> None:
    _save_aggregates(report, folder, Whole())
    if report.gate:
        _save_aggregates(report, folder / SHARED, report.gate)
    if answers := list(report.answers.values()):
        store_models(folder, [(own.contest.model, own.contest.cohort.X) for own in answers])
        held_out = pd.concat([answer.held_out for answer in answers], ignore_index=True)
        predictions = {"recommended": held_out} | predictions
    for method, frame in predictions.items():
        kept = frame.drop(columns=["patient", "position"], errors="ignore")
        kept.to_parquet(folder / f"predictions-{method}.parquet")
    if report.cohort.site_key:
        key = pd.DataFrame(report.cohort.site_key.items(), columns=["hospital", "label"])
        write_csv(key, folder / "hospitals.csv")


def _save_aggregates(report: Record, folder: Path, view: Whole) -> None:
    answers = list(report.answers.values())
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_csv(view.scores(report.results.frame)[COLUMNS], folder / "results.csv")
    write_csv(view.ledger(report.ledger.frame), folder / "ledger.csv")
    trials = [
        own.model_copy(update={"gain": view.gain(own.gain)}) for own in report.trials.values()
    ]
    summary = {
        "cohort": report.origin.key,
        "title": report.origin.title,
        "heading": " ".join(view.sentences(report.heading or "")),
        "answer": " ".join(str(answer.as_seen(view)) for answer in answers),
        "rows": view.count(len(report.cohort)),
        "trials": [trial.model_dump() for trial in trials],
    }
    (folder / "summary.json").write_text(json.dumps(summary, indent=2), "utf-8")
    write_entries([answer.entry(view) for answer in answers], folder)
    write_equations(answers, report.names, folder, view)
