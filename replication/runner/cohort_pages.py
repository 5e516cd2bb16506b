"""A short page for each open cohort, and the list of them all, from the stored aggregates."""

import pandas as pd

from replication.plots import panel as plots
from replication.report import page
from replication.report.forests import direction_and_size
from replication.runner.aggregates import Aggregates
from replication.runner.evidence_pages import (
    CONTEST,
    SCALES,
    STEPS,
    cohort_link,
    cohort_title,
    models_name,
)
from replication.studies.evidence import MARGINS, METRICS, Evidence, Result, planned_claims
from replication.studies.open_data import OpenData, open_cohorts
from replication.studies.study import find_study
from replication.wording import capital, days, interval, listing, metric_name


def pages(evidence: Evidence, runs: dict[str, Aggregates]) -> dict[str, tuple[str, page.Html]]:
    """Each page's title and content, by its name. `runs` has the chapters that were run on any."""
    return {
        f"cohort-{name}": (cohort_title(name), _page(data, evidence, runs.get(name)))
        for name, data in open_cohorts().items()
    }


def listing_of(evidence: Evidence) -> page.Html:
    rows = [
        [
            cohort_link(own.question.data.name),
            own.patients["outcome"],
            f"{own.patients['rows']:,}",
            f"{own.patients['events']:,}" if own.kind == "event" else "",
            str(own.patients["predictors"]),
            own.found["verdict"],
        ]
        for own in evidence.results
    ]
    columns = ["Cohort", "Outcome", "Rows", "Events", "Predictors", "The contest's verdict"]
    return page.table(pd.DataFrame(rows, columns=columns), "The open cohorts", words=True)


def _page(data: OpenData, evidence: Evidence, run: Aggregates | None) -> page.Html:
    results = [own for own in evidence.results if own.question.data.name == data.name]
    content = page.prose(data.about)
    for question in data.questions:
        if reason := evidence.unanalysed.get(question.name):
            content += page.prose("It could not be analysed.", reason, style="withheld")
    for own in results:
        content += page.heading(own.patients["outcome"]) + _result(own)
    if run is not None:
        content += page.heading(f"The {find_study(data.study).title} chapter, on every row")
        content += page.prose(run.summary["answer"])
        if not run.stored:
            content += page.link(f"{data.name}.html", "Read the whole chapter on these patients.")
    if results:
        content += page.heading("The patients") + _patients(results[0])
    return content + page.heading("Source and terms") + _source(data)


def _result(own: Result) -> page.Html:
    found, kind = own.found, own.kind
    scale, margin, metric = SCALES[kind], MARGINS[kind], metric_name(METRICS[kind])
    gain, is_sample = own.gain(CONTEST), found["rows"] < own.patients["rows"]
    content = page.prose(
        f"In the fair contest {direction_and_size(gain, margin)}: machine learning's gain is",
        f"{interval(gain, signed=True)} of {metric}. The verdict is “{found['verdict']}”.",
        "Neither side is clearly better than no model." * (found["verdict"] == "no useful model"),
        style="answer",
    )
    claims = [claim for claim in planned_claims().values() if claim.kind == kind]
    pairs = [*STEPS, *(pair for c in claims for pair in (c.fair, c.published, *c.further))]
    rows = [
        [
            models_name(*pair),
            scale.strip(own.gain(pair), margin),
            interval(own.gain(pair), signed=True),
        ]
        for pair in dict.fromkeys(pairs)
    ]
    unit = "stays" if kind == "stays" else "rows"
    notes = [
        f"From {'a random sample of' if is_sample else 'all'} {found['rows']:,} {unit}, in five folds",
        f"dealt {'twice' if found['deals'] > 1 else 'once'}, with 95% intervals. A positive gain",
        "favours the first model, and the grey band is the margin.",
    ]
    if found["limit"]:
        notes.append(
            f"The days left are counted up to {days(found['limit'])}. The daily models are scored "
            "on other days than the rest, so compare them only with each other."
        )
    content += page.table(
        pd.DataFrame([*rows, ["", scale.axis(), ""]], columns=["Comparison", "", "Gain"]),
        f"Gains in {metric}",
        " ".join(notes),
    )
    if kind == "event" and not own.question.data.sampled_by_outcome:
        content += page.figure(
            plots.calibration_by_tenths(pd.DataFrame(found["tenths"])),
            "Observed against predicted risk, by tenths of the held-out risks.",
            "Right risks lie on the dotted line.",
        )
    return content + page.folded("Every model's scores", _scores(own))


def _scores(own: Result) -> page.Html:
    metric = metric_name(METRICS[own.kind])
    table = {model: {metric: interval(own.score(model))} for model in own.found["by_fold"]}
    if not own.question.data.sampled_by_outcome:
        for row in pd.DataFrame(own.found.get("calibration")).fillna(float("nan")).itertuples():
            table[row.model][capital(metric_name(row.metric))] = interval(row, 2)
    frame = pd.DataFrame(table).T.rename(index=models_name)
    return page.table(frame.reset_index(names="Model"), "Held-out scores, with 95% intervals")


def _patients(own: Result) -> page.Html:
    left_out = [f"{reason}: {rows:,}" for reason, rows in own.patients["left_out"].items()]
    note = "Values are a count (%), a mean (SD) or a median [quartiles]."
    table = pd.DataFrame(own.patients["table"])
    # A level that the mapping does not name is as the file has it.
    lines = table["Variable"].str.replace("_", " ")
    table["Variable"] = lines.str.replace(r"^  [a-z](?=[a-z])", lambda m: m[0].upper(), regex=True)
    return page.table(
        table,
        f"All {own.patients['rows']:,} {'stays, on their first day' if own.kind == 'stays' else 'rows'}",
        note + (f" Rows left out. {'. '.join(left_out)}." if left_out else ""),
    )


def _source(data: OpenData) -> page.Html:
    source, items = data.source, [table.item for table in data.tables.values() if table.item]
    rows = {
        "Credit": page.with_doi_links(data.credit),
        "From": source.by_hand or source.address or f"The Python package {source.package}",
        "Table": listing(items),
        "Terms": source.terms,
        "Our copy": "It was not compared with the original."
        if source.first_hand
        else "It is a package's, and was not compared with the original.",
        "Shares a source": f"It is one of several from {data.shares}." if data.shares else "",
        "To get it": "" if source.by_hand else f"replication fetch {data.name} --out DIR",
        "Mapping": f"data/mappings/{data.mapping.name}",
    }
    frame = pd.DataFrame([row for row in rows.items() if row[1]], columns=["Item", "Detail"])
    return page.table(frame, "Where the rows come from", words=True)
