"""`build` and `run`: check, execute, render, and only then replace the output folder.

The models and studies are imported only where needed, so that a run's kernel starts at once.
"""

import json
import re
import shutil
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import nbformat
import pandas as pd

from replication.paths import NOTEBOOKS, study_names
from replication.report.csv_files import write_csv, write_entries
from replication.report.gate_words import SHARED
from replication.runner import rendering
from replication.runner.aggregates import Aggregates
from replication.runner.execution import execute
from replication.runner.jobs import Job, open_data_jobs
from replication.runner.notebooks import title_of
from replication.runner.output import FORMAT, staged
from replication.runner.pages import as_page, opened_with, through_the_gate
from replication.runner.parameters import declared
lazy from replication.runner import claim_pages, cohort_pages, overview
lazy from replication.studies.evidence import Evidence
lazy from replication.studies.open_data import open_data_sets
lazy from replication.studies.study import find_study


def run_job(job: Job, out: Path) -> tuple[str, Path]:
    """The notebook's answer, and its report for sharing."""
    job.check()
    with staged(out, job.inputs.values()) as stage, rendering.builders(2) as ready:
        with rendering.figures_for_print():
            run = job.run(stage / "private" / job.name, partial(rendering.prepare, ready))
        shared, executed = _shared_part(run), _executed(run)
        # A user's notebook could print anything, whatever its cohort.
        is_gated = shared is not run or isinstance(job.notebook, Path)
        reports = {
            stage / "private" / "report": (run, executed),
            stage / "report": (shared, through_the_gate(executed) if is_gated else executed),
        }
        rendering.render_reports({folder: _page(*own) for folder, own in reports.items()}, ready)
        for folder, (own, _) in reports.items():
            _write_aggregates([own], folder)
            for path in [*own.folder.glob("equation*.sql"), *own.folder.glob("calculator*.html")]:
                shutil.copyfile(path, folder / path.name)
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
    pages = {name: _page(run, _executed(run)) for name, run in fresh.items()}
    pages |= {Path(name).name: as_page(executed) for name, executed in lessons.items()}
    evidence, studies = Evidence(), rendering.listed_studies()
    for study in studies:
        pages[study] = opened_with(claim_pages.opening(evidence, study), pages[study])
    fragments = overview.fragments(runs, evidence, studies, profile)
    rendering.render_book(stage, pages, fragments, cohort_pages.pages(evidence, runs))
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


def _shared_part(run: Aggregates) -> Aggregates:
    """What passed the gate, with how the run was made. Synthetic and open data have no gate."""
    if not (run.folder / SHARED).is_dir():
        return run
    passed = Aggregates.read(run.folder / SHARED)
    ours = _settings()
    settings = {name: value for name, value in run.summary["parameters"].items() if name in ours}
    made = {key: run.summary[key] for key in ("study", "sha256", "versions")}
    return replace(passed, summary=passed.summary | made | {"parameters": settings})


@cache
def _settings() -> set[str]:
    """The parameters of our notebooks. One that a user has added might name a patient."""
    return {name for path in NOTEBOOKS.glob("*.ipynb") for name in declared(path.stem)[0]}


def _executed(run: Aggregates) -> nbformat.NotebookNode:
    return nbformat.read(run.folder / "notebook.ipynb", as_version=4)


def _page(run: Aggregates, executed: nbformat.NotebookNode) -> nbformat.NotebookNode:
    if run.summary["cohort"] == "synthetic":
        return as_page(executed)
    if heading := run.summary.get("heading"):
        # It holds the user's own words, which must not become Markdown.
        return as_page(executed, re.sub(r"([^\w\s]|_)", _escaped, heading))
    if run.summary["study"] not in study_names():
        return as_page(executed, title_of(executed))
    study = find_study(run.summary["study"])
    return as_page(executed, f"The {study.title} study's methods on {run.summary['title']}")


def _escaped(mark: re.Match[str]) -> str:
    return f"&#{ord(mark[0])};"


def _write_aggregates(runs: list[Aggregates], report: Path) -> None:
    write_csv(pd.concat([run.results for run in runs]), report / "results.csv")
    if any(len(run.ledger) or run.summary["study"] in study_names() for run in runs):
        write_csv(pd.concat([run.ledger for run in runs]), report / "ledger.csv")
    answers = [
        answer | {key: run.summary[key] for key in ("study", "cohort")}
        for run in runs
        for answer in run.answers
    ]
    write_entries(answers, report)
    summaries = [run.summary | {"stored": run.stored} for run in runs]
    manifest = json.dumps({"format": FORMAT, "runs": summaries}, indent=2)
    (report / "manifest.json").write_text(manifest + "\n", "utf-8")
