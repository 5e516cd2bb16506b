"""Commands that rewrite what the repository stores. The Makefile calls them."""

import json
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Annotated

import nbformat
import typer

from replication.cli import run_app
from replication.errors import Refusal
from replication.paths import DATA, NOTEBOOKS, ROOT, study_names
from replication.runner import reproducing, stored
from replication.runner.execution import execute
from replication.runner.pages import with_headlines_only
from replication.studies.evidence import Evidence
from replication.studies.study import find_study

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Names = Annotated[list[str] | None, typer.Argument(help="All of them, if none is named.")]


@app.command()
def headlines(studies: Names = None) -> None:
    """Rerun the notebooks, and keep only the outputs that nbval checks."""
    for name in studies or study_names():
        path = NOTEBOOKS / f"{name}.ipynb"
        with tempfile.TemporaryDirectory() as folder:
            executed = execute(name, {}, Path(folder), label=name)
        nbformat.write(with_headlines_only(executed), path)


@app.command()
def store(built: Path) -> None:
    """Keep the aggregates of a `paper` build, and put its headline in the README."""
    stored.store(built)
    _refresh_readme()


@app.command()
def evidence(
    open_data: Path,
    cohorts: Names = None,
    seed: Annotated[list[int] | None, typer.Option(help="[default: 0 and 1]")] = None,
    out: Path = Path("_evidence"),
    store: Annotated[bool, typer.Option("--store", help="Keep it, and check nothing.")] = False,
) -> None:
    """Repeat the panel's analysis, and fail if it does not bear out the stored evidence."""
    departures = []
    for own in seed or [0, 1]:
        fresh = reproducing.rerun(open_data, out, cohorts or [], own)
        if store:
            reproducing.store(fresh)
            _refresh_readme()
            continue
        departures += [f"Seed {own}: {line}" for line in reproducing.departures(fresh)]
        skipped = fresh.unanalysed.keys() | Evidence(seed=own).unanalysed.keys()
        checked = [result for result in fresh.results if result.question.name not in skipped]
        typer.echo(f"Seed {own}: {len(checked)} analyses were compared with the stored ones.")
        if skipped and not cohorts:
            typer.echo(
                f"Not rerun or not stored, and so not checked: {', '.join(sorted(skipped))}."
            )
    if departures:
        raise Refusal(f"{len(departures)} stored results no longer hold.", *departures)
    typer.echo("It is stored." if store else "What was compared bears out the stored evidence.")


@app.command()
def verify(built: Path) -> None:
    """Fail if a `paper` build does not bear out the stored results."""
    if departures := list(stored.departures(built)):
        raise Refusal(f"{len(departures)} stored results no longer hold.", *departures)
    typer.echo("What was rerun bears out the stored results.")
    if skipped := stored.not_rerun(built):
        typer.echo(f"Not rerun, and so not checked: {', '.join(skipped)}. Set OPEN_DATA.")


@app.command()
def simulators(studies: Names = None) -> None:
    """Refit each simulator to its paper's figures."""
    for study in studies or study_names():
        simulator = import_module(find_study(study).simulate.__module__)
        if hasattr(simulator, "fit_parameters"):
            text = json.dumps(simulator.fit_parameters(), indent=2)
            (DATA / "simulators" / f"{study}.json").write_text(text + "\n", "utf-8")


def _refresh_readme() -> None:
    readme = ROOT / "README.md"
    readme.write_text(stored.with_headline(readme.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    run_app(app)
