"""`build` and `run`: check, execute, render, and only then replace the output folder."""

import json
import shutil
from pathlib import Path

import nbformat
import pandas as pd

from replication.paths import study_names
from replication.report.answers import write_entries
from replication.report.privacy import write_csv
from replication.report.record import YOUR_DATA
from replication.runner import overview, rendering
from replication.runner.aggregates import Aggregates
from replication.runner.execution import execute
from replication.runner.jobs import Job, open_data_jobs
from replication.runner.notebooks import title_of
from replication.runner.output import FORMAT, staged
from replication.runner.pages import as_page
from replication.runner.parameters import declared
from replication.studies.open_data import open_data_sets
from replication.studies.study import find_study


def run_job(job: Job, out: Path) -> tuple[str, Path]:
    """The notebook's answer, and its report."""
    job.check()
    with staged(out, job.inputs.values()) as stage:
        with rendering.figures_for_print():
            run = job.run(stage / "private" / job.name)
        rendering.render_reports({stage / "report": _page(run)})
        _write_aggregates([run], stage / "report")
        _place_equations(run, stage)
    return run.summary["answer"], out / "report" / "index.html"


def build_book(profile: str, open_data: Path | None, out: Path) -> Path:
    studies = rendering.listed_studies()
    jobs = [Job(study, {"profile": profile}) for study in studies]
    jobs += open_data_jobs(open_data, profile) if open_data else []
    for job in jobs:
        job.check()
    with staged(out, [open_data] if open_data else []) as stage:
        fresh = {job.name: job.run(stage / "private" / job.name) for job in jobs}
        others = [name for name in rendering.listed_notebooks() if name not in studies]
        lessons = {name: _run_lesson(name, profile, stage / "private") for name in others}
        render_book(stage, fresh, lessons, profile)
    return out / "report" / "index.html"


def render_book(
    stage: Path,
    fresh: dict[str, Aggregates],
    lessons: dict[str, nbformat.NotebookNode],
    profile: str,
) -> None:
    """From executed notebooks to `report`. An open data set that was not rerun shows as stored."""
    runs = fresh | {
        name: Aggregates.read(data.stored, stored=True)
        for name, data in open_data_sets().items()
        if name not in fresh and data.stored.is_dir()
    }
    pages = {name: _page(run) for name, run in fresh.items()}
    pages |= {Path(name).name: as_page(executed) for name, executed in lessons.items()}
    fragments = overview.fragments(runs, rendering.listed_studies(), profile)
    rendering.render_book(stage, pages, fragments)
    _write_aggregates(list(runs.values()), stage / "report")


def _run_lesson(name: str, profile: str, private: Path) -> nbformat.NotebookNode:
    """A notebook that is no study. It gets the profile and a folder, if it asks for them."""
    folder = private / Path(name).name
    folder.mkdir()
    offered = {"profile": profile, "out": str(folder)}
    defaults, _ = declared(name)
    asked = {key: value for key, value in offered.items() if key in defaults}
    if "data" in defaults:  # Its results are of example patients, and none of the book's evidence.
        asked.pop("out", None)
    return execute(name, asked, folder, folder.name)


def _page(run: Aggregates) -> nbformat.NotebookNode:
    executed = nbformat.read(run.folder / "notebook.ipynb", as_version=4)
    if run.summary["cohort"] == "synthetic":
        return as_page(executed)
    if run.summary["study"] not in study_names():
        return as_page(executed, title_of(executed))
    study = find_study(run.summary["study"])
    return as_page(executed, f"The {study.title} study's methods on {run.summary['title']}")


def _place_equations(run: Aggregates, stage: Path) -> None:
    """An equation holds each predictor's rare levels and extremes, so a user's is not for sharing."""
    is_private = run.summary["cohort"] == YOUR_DATA.key
    folder = stage / "private" / "report" if is_private else stage / "report"
    folder.mkdir(exist_ok=True)
    for path in [*run.folder.glob("equation*.sql"), *run.folder.glob("calculator*.html")]:
        path.rename(folder / path.name)
    if is_private:
        shutil.copyfile(stage / "report" / "answer.json", folder / "answer.json")


def _write_aggregates(runs: list[Aggregates], report: Path) -> None:
    write_csv(pd.concat([run.results for run in runs]), report / "results.csv")
    if len(ledger := pd.concat([run.ledger for run in runs])):
        write_csv(ledger, report / "ledger.csv")
    answers = [
        answer | {key: run.summary[key] for key in ("study", "cohort")}
        for run in runs
        for answer in run.answers
    ]
    write_entries(answers, report)
    summaries = [run.summary | {"stored": run.stored} for run in runs]
    manifest = json.dumps({"format": FORMAT, "runs": summaries}, indent=2)
    (report / "manifest.json").write_text(manifest + "\n", "utf-8")
