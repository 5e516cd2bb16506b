"""Arguments in, messages out. A command's imports are lazy, so that `--help` is instant."""

import io
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from replication.errors import Refusal
from replication.garbage import collect_seldom
from replication.paths import study_names
lazy from replication.examples import example_patients
lazy from replication.runner import fetching
lazy from replication.runner.auditing import audit_file
lazy from replication.runner.checking import check_extract
lazy from replication.runner.commands import build_book, run_job
lazy from replication.runner.downloads import copy_of
lazy from replication.runner.drafting import draft_mapping, open_questions, save_draft
lazy from replication.runner.extracting import write_extract
lazy from replication.runner.files import write_new
lazy from replication.runner.jobs import job_for
lazy from replication.runner.notebooks import find_notebook
lazy from replication.runner.predicting import predict_file
lazy from replication.studies.open_data import named_cohorts
lazy from replication.studies.study import find_study

app = typer.Typer(
    help="Develop a clinical prediction model on your own patients, or replicate a study.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyOrNone = Annotated[
    str | None,
    typer.Argument(
        metavar="[STUDY]",
        callback=lambda name: None if name == "question" else name,
        help=f"One of {', '.join(study_names())}. [default: your own question]",
    ),
]
Data = Annotated[Path, typer.Option(metavar="FILE", help="Your extract.")]
MappingFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Which columns play which part (YAML).")
]
Profile = Annotated[
    str, typer.Option(metavar="quick|paper", help="paper has the papers' own settings.")
]
OutFolder = Annotated[Path, typer.Option(metavar="DIR", help="Where report/ and private/ go.")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A notebook parameter.")
]


def _use_cores(jobs: int | None) -> None:
    # joblib reads this, here and in the notebooks' kernels.
    if jobs:
        os.environ["LOKY_MAX_CPU_COUNT"] = str(jobs)


Jobs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", callback=_use_cores, help="Cores to use. [default: all]"),
]


def _use_cluster(address: str | None) -> None:
    if address:
        os.environ["REPLICATION_SCHEDULER"] = address


Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_use_cluster, help="A Dask cluster. Patient data travels to it."
    ),
]


@app.command()
def build(
    profile: Profile = "quick",
    open_data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Rerun the open data sets in this folder.")
    ] = None,
    out: OutFolder = Path("_build"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run every study on its synthetic cohort, and render the book."""
    typer.echo(f"The book is at {build_book(profile, open_data, out)}")


@app.command()
def run(
    out: OutFolder,
    study: Annotated[
        str | None,
        typer.Argument(
            metavar="[STUDY|NOTEBOOK.ipynb]",
            help=f"One of {', '.join(study_names())}, or an edited copy of a notebook. "
            "[default: your own question]",
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your extract. [default: synthetic]")
    ] = None,
    mapping: MappingFile = None,
    external: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Other patients to validate on.")
    ] = None,
    profile: Annotated[
        str | None, typer.Option(metavar="quick|paper", help="paper is thorough. [default: quick]")
    ] = None,
    settings: Assignments = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Develop and validate a model, and render its report."""
    files = {"data": data, "mapping": mapping, "external": external}
    answer, report = run_job(job_for(find_notebook(study), files, profile, settings or []), out)
    typer.echo(f"{answer}\nThe report is at {report}")


@app.command()
def validate(
    data: Data,
    out: OutFolder,
    mapping: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Names the outcome, and the predictions as `risk`."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A run, whose model makes the predictions.")
    ] = None,
    settings: Assignments = None,
    jobs: Jobs = None,
) -> None:
    """Test someone else's model on your patients, as it is, and update it."""
    files = {"data": data, "mapping": mapping, "model": model}
    answer, report = run_job(job_for("validate", files, None, settings or []), out)
    typer.echo(f"{answer}\nThe report is at {report}")


@app.command()
def copy(
    out: Annotated[Path, typer.Option(metavar="FILE.ipynb", help="A new file for it.")],
    name: Annotated[
        str, typer.Argument(metavar="[STUDY]", help="A study, a lesson, or another notebook.")
    ] = "question",
) -> None:
    """Copy a notebook, to edit and then give to `run`."""
    if out.suffix != ".ipynb":
        raise Refusal(f"The copy is a notebook, so give {out} a name that ends in .ipynb.")
    save_draft(copy_of(name), out)
    typer.echo(f"Wrote {out}. Open it in Jupyter. `replication run` takes an edited analysis.")


@app.command()
def sample(out: OutFile, study: StudyOrNone = None) -> None:
    """Write made-up patients, or a study's synthetic extract as an example of its layout."""
    extract = find_study(study).simulate(0)[0] if study else example_patients(1500)
    write_new({out: extract})
    typer.echo(f"Wrote {len(extract):,} synthetic rows to {out}")


@app.command()
def init(
    data: Data,
    study: StudyOrNone = None,
    outcome: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="What to predict. Repeat it for several events."),
    ] = None,
    days_left: Annotated[
        bool, typer.Option("--days-left", help="Predict the days left, as each stay goes on.")
    ] = False,
    events: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A table of the stays' time-stamped tests. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for it. [default: print it]")
    ] = None,
) -> None:
    """Draft a mapping for an extract."""
    draft = draft_mapping(study, data, outcome, days_left, events or [])
    if out is None:
        typer.echo(draft)
        return
    save_draft(draft, out)
    typer.echo(f"Wrote a draft to {out}. Read and correct it, then run `replication check`.")
    if questions := open_questions(draft):
        typer.echo("\n  ".join(["It asks you to replace each CHOOSE:", *questions]))


@app.command()
def check(data: Data, study: StudyOrNone = None, mapping: MappingFile = None) -> None:
    """Show how an extract is read, and every problem with it, before a run."""
    typer.echo(check_extract(study, data, mapping))


@app.command()
def predict(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a run.")],
    data: Data,
    out: OutFile,
    mapping: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Only if this file writes dates, decimals or missing values otherwise.",
        ),
    ] = None,
) -> None:
    """Score new patients with a run's model."""
    typer.echo(predict_file(folder, data, mapping, out))


@app.command()
def audit(
    figures: Annotated[Path, typer.Argument(metavar="FILE.yml", help="A paper's figures.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file for every check.")
    ] = None,
) -> None:
    """See whether the figures that a paper prints can all be true."""
    typer.echo(audit_file(figures, out))


@app.command()
def extract(
    database: Annotated[str, typer.Argument(metavar="nis|nsqip|hcai")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: OutFile,
    codes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own code lists (YAML).")
    ] = None,
    teaching: Annotated[
        Path | None, typer.Option(metavar="FILE", help="hcai: HCAI's financial file.")
    ] = None,
    from_discharge: Annotated[
        bool, typer.Option("--from-discharge", help="hcai: count windows from discharge.")
    ] = False,
    follow_up_end: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="hcai: the last day of follow-up.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Turn a source database's files into a study's table, and show the cohort flow."""
    typer.echo(write_extract(database, files, out, codes, teaching, from_discharge, follow_up_end))


@app.command()
def fetch(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to fill, or to finish.")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[COHORT]...", help="[default: all]")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Get every file from here, by its name.")
    ] = None,
) -> None:
    """Download the open cohorts. No other command uses the internet."""
    cohorts = named_cohorts(names or [])
    problems = fetching.fetch(cohorts, out, mirror, typer.echo)
    typer.echo(f"{len(cohorts) - len(problems)} of {len(cohorts)} cohorts are ready in {out}.")
    for name, problem in problems.items():
        typer.echo(f"{name}: {problem}", err=True)
    # A cohort that has no address is no failure of the command.
    if any(data.name in problems and not data.source.by_hand for data in cohorts):
        raise typer.Exit(1)


def main() -> None:
    collect_seldom()
    run_app(app)


def run_app(app: typer.Typer) -> None:
    # PYTHONIOENCODING or PYTHONUTF8=0 can put the output in a code page that lacks − and ≥.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # `kill` and a closed terminal clean up as Ctrl-C does. A run under `nohup` carries on.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, _hang_up)
    try:
        with _folders_for_libraries():
            app()
    except (Refusal, OSError) as error:
        sys.exit(f"Error: {error}")
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # What DuckDB raises in place of KeyboardInterrupt.
            raise
        sys.exit(128 + signal.SIGINT)


def _hang_up(number: int, frame: object) -> None:
    # Both the terminal and its shell send this signal, and the second must not stop the clean-up.
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


@contextmanager
def _folders_for_libraries() -> Iterator[None]:
    """For a user with no home folder to write in, where Jupyter and others keep their own files."""
    if _has_writable_home():
        yield
        return
    with tempfile.TemporaryDirectory() as folder:
        for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME"):
            os.environ.setdefault(name, folder)
        yield


def _has_writable_home() -> bool:
    try:
        return os.access(Path.home(), os.W_OK)
    except RuntimeError:
        return False
