"""`check`: how an extract was read. It prints exact counts, for the analyst's eyes only."""

from pathlib import Path

import pandas as pd

from replication.evaluation.sample_size import sample_size
from replication.extracts.cohort import Cohort
from replication.extracts.flow import KEPT, READ, left_out
from replication.extracts.mapping import load_mapping
from replication.extracts.risks import LINEAR
from replication.extracts.values import is_flag, is_label
from replication.report import sentences
from replication.report.given_models import read_given
from replication.studies.question import read_question, target_of
from replication.studies.study import find_study
from replication.wording import column_name

_QUESTIONS = {
    "event": "To predict: the risk of an event",
    "days": "To predict: a number of days",
    "stays": "To predict: the days left, on each day of a stay",
}


def check_extract(study: str | None, data: Path, mapping: Path | None) -> str:
    is_given = not study and mapping is not None and bool(load_mapping(mapping).risk)
    read = find_study(study).read if study else read_given if is_given else read_question
    cohort = read(data, mapping)
    notes = [note.text + ("" if note.rows is None else f": {note.rows:,}") for note in cohort.notes]
    if cohort.ending is None and not is_given:
        notes += [
            sentences.sample_size(sample_size(cohort.predicting(name))) for name in cohort.outcomes
        ]
    sections = [
        [_QUESTIONS[target_of(cohort)], *_patients(cohort)],
        _columns("Outcome", cohort.outcomes, cohort.labels),
        _columns("Prediction", cohort.extras, cohort.labels) if is_given else [],
        _columns("Predictor", cohort.X.drop(columns=LINEAR, errors="ignore"), cohort.labels),
        notes,
    ]
    return "\n\n".join(
        "\n".join(lines) for lines in [*filter(None, sections), ["No problems found."]]
    )


def _patients(cohort: Cohort) -> list[str]:
    flow = cohort.flow
    lines = [f"{cohort.unit} in the file: {flow[READ]:,}"]
    lines += [f"  {reason}: {count:,}" for reason, count in left_out(flow).items()]
    lines.append(
        f"{cohort.unit} to analyse: {flow[KEPT]:,}, of {cohort.patient.nunique():,} patients"
    )
    if cohort.site is not None:
        lines.append(f"Hospitals: {cohort.site.nunique():,}")
    if cohort.date is not None and cohort.date.notna().any():
        lines.append(f"Dates: {cohort.date.min():%d %b %Y} to {cohort.date.max():%d %b %Y}")
    return lines


def _columns(heading: str, columns: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    if columns.empty:
        return []
    rows = [(heading, "Missing", "Read as")]
    for name, column in columns.items():
        title = (
            f"{labels[name]}: " if labels.get(name, column_name(name)) != column_name(name) else ""
        )
        rows.append((name, f"{column.isna().sum():,}", title + _reading(column)))
    width = max(len(name) for name, _, _ in rows)
    return [f"{name:<{width}}  {missing:>9}  {reading}" for name, missing, reading in rows]


def _reading(column: pd.Series) -> str:
    if is_label(column):
        counts = column.value_counts()
        commonest = ", ".join(f"{level} ({count:,})" for level, count in counts.head(4).items())
        more = ", ..." if len(counts) > 4 else ""
        return f"{len(counts):,} levels: {commonest}{more}"
    if is_flag(column):
        return f"yes/no: {column.sum():,.0f} yes ({column.mean():.1%})"
    return f"numbers from {column.min():g} to {column.max():g}, mean {column.mean():.4g}"
