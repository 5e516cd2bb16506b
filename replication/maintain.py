"""Commands that rewrite what the repository stores. The Makefile calls them."""

import json
import shutil
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Annotated

import nbformat
import typer

from replication.paths import DATA, NOTEBOOKS
from replication.runner.execution import execute
from replication.runner.jobs import AGGREGATES, open_data_jobs
from replication.runner.pages import with_headlines_only
from replication.studies.study import study_names

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
Names = Annotated[list[str] | None, typer.Argument(help="All of them, if none is named.")]


@app.command()
def headlines(studies: Names = None) -> None:
    """Rerun the notebooks, and keep only the outputs that nbval checks."""
    for study in studies or study_names():
        path = NOTEBOOKS / f"{study}.ipynb"
        with tempfile.TemporaryDirectory() as folder:
            executed = execute(study, {}, Path(folder), label=study)
        nbformat.write(with_headlines_only(executed), path)


@app.command()
def stored(open_data: Path, names: Names = None, profile: str = "quick") -> None:
    """Rerun the open data sets, and store their aggregates."""
    for job in open_data_jobs(open_data, profile):
        if not names or job.name in names:
            with tempfile.TemporaryDirectory() as folder:
                job.run(Path(folder))
                (DATA / "stored" / job.name).mkdir(exist_ok=True)
                for name in AGGREGATES:
                    shutil.copyfile(Path(folder, name), DATA / "stored" / job.name / name)


@app.command()
def simulators(studies: Names = None) -> None:
    """Refit each simulator to its paper's figures."""
    for study in studies or study_names():
        parameters = import_module(f"replication.studies.{study}.simulator").fit_parameters()
        if not parameters:
            continue
        text = json.dumps(parameters, indent=2)
        (DATA / "simulators" / f"{study}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    app()
