"""Everything that is particular to Jupyter Book 1."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import IO, Any, cast

import nbformat
import yaml

from replication.errors import Refusal
from replication.garbage import SELDOM
from replication.paths import BOOK, ROOT, study_names
from replication.report.page import FOR_PRINT, Html
from replication.runner import downloads
from replication.runner.searching import add_excerpts
lazy from replication.runner.manuscript import Manuscript
lazy from replication.runner.word import write_word

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
# Loading takes over half of a report's build, so a builder that is sent an empty line loads, and then
# waits to be told its folder.
_BUILDER = f"""
{SELDOM}
import os
folder = input()
import myst_nb.sphinx_ext, sphinx.builders.html, sphinx_book_theme, jupyter_book.sphinx
from jupyter_book.cli.main import main
os.chdir(folder or input())
main(["build", "-q", "-W", "--keep-going", "."])
"""
Builder = subprocess.Popen[str]


def book_contents() -> dict[str, Any]:
    return yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))


def listed_notebooks() -> list[str]:
    """In the order of the contents, by their paths under `notebooks/`."""
    files = [entry["file"] for part in book_contents()["parts"] for entry in part["chapters"]]
    return [file.removeprefix("notebooks/") for file in files if file.startswith("notebooks/")]


def listed_studies() -> list[str]:
    return [name for name in listed_notebooks() if name in study_names()]


def render_book(
    stage: Path,
    pages: dict[str, nbformat.NotebookNode],
    fragments: dict[str, Html],
    cohorts: dict[str, tuple[str, Html]],
) -> None:
    """The prose pages and the chapters.

    The `cohorts`, each a title and its content, go under the list of cohorts, and so does a chapter
    that is not in the contents.
    """
    texts = {path.name: path.read_text("utf-8") for path in BOOK.glob("*.md")}
    for name, (title, content) in cohorts.items():
        texts[f"{name}.md"] = f"# {title}\n\n```{{raw}} html\n:file: generated/{name}.html\n```\n"
        fragments = fragments | {name: content}
    texts |= {f"generated/{name}.html": fragment.markup for name, fragment in fragments.items()}

    for name in listed_notebooks():
        pages[Path(name).name].cells.insert(1, downloads.offer(name))

    contents = book_contents()
    entries = [entry for part in contents["parts"] for entry in part["chapters"]]
    contents["root"] = Path(contents["root"]).name
    for entry in entries:
        entry["file"] = Path(entry["file"]).name
    listed = {entry["file"] for entry in entries}
    if others := [{"file": name} for name in [*cohorts, *pages] if name not in listed]:
        next(entry for entry in entries if entry["file"] == "cohorts")["sections"] = others
    # Only the book loads this extension, so that a report does not wait for it.
    config = _config()
    config["sphinx"]["config"]["extensions"].append("replication.runner.reference")
    with builders(1) as (builder,):
        _render(builder, stage / "report", contents, config, pages, texts)
    add_excerpts(stage / "report")


@contextmanager
def builders(count: int) -> Iterator[list[Builder]]:
    """Processes that wait to render one page or book each."""
    command, pipe = [sys.executable, "-P", "-X", "utf8", "-c", _BUILDER], subprocess.PIPE
    with ExitStack() as stack:
        started = []
        for _ in range(count):
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace"
            )
            started.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield started


def prepare(waiting: list[Builder]) -> None:
    """Has them load their libraries. Late in a notebook there is a spare core for that."""
    for builder in waiting:
        # One that has died is reported when it is to render.
        with suppress(OSError):
            os.write(cast(IO[str], builder.stdin).fileno(), b"\n")


@contextmanager
def figures_for_print() -> Iterator[None]:
    """A notebook that is run inside the block draws each figure as a vector, and at 300 dpi."""
    os.environ[FOR_PRINT] = "1"
    try:
        yield
    finally:
        os.environ.pop(FOR_PRINT, None)


def render_reports(pages: dict[Path, nbformat.NotebookNode], ready: list[Builder]) -> None:
    """Fills each folder from its page alone: index.html, report.docx, `figures` and `tables`."""
    contents = {"format": "jb-book", "root": "index"}
    manuscripts = {folder: Manuscript(page) for folder, page in pages.items()}
    # Each build is a process of its own, and this one writes the other files meanwhile.
    with ThreadPoolExecutor() as pool:
        builds = [
            pool.submit(_render, builder, folder, contents, _config(), {"index": own.page}, {})
            for builder, (folder, own) in zip(ready, manuscripts.items(), strict=True)
        ]
        for folder, manuscript in manuscripts.items():
            manuscript.write_files(folder)
            write_word(manuscript, folder / "report.docx")
        for build in builds:
            build.result()


def _config() -> dict[str, Any]:
    return yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))


def _render(
    builder: Builder,
    report: Path,
    contents: dict[str, Any],
    config: dict[str, Any],
    pages: dict[str, nbformat.NotebookNode],
    texts: dict[str, str],
) -> None:
    """Fills `report` from the notebooks in `pages` and the other source files in `texts`."""
    texts = texts | {f"{name}.ipynb": nbformat.writes(page) for name, page in pages.items()}
    texts["_toc.yml"] = yaml.safe_dump(contents)
    texts["_config.yml"] = yaml.safe_dump(config)
    texts |= {f"_static/{n}": (BOOK / n).read_text("utf-8") for n in ("book.css", "tables.js")}
    # Built apart from the output folder: Sphinx's long paths below it could pass Windows' limit.
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        for name, text in texts.items():
            (source / name).parent.mkdir(exist_ok=True)
            (source / name).write_text(text, "utf-8")
        _build(builder, source)
        # Copied, not moved, so that the files get the permissions of the output folder.
        unused = shutil.ignore_patterns("_sources", "reports")
        built = source / "_build/html"
        shutil.copytree(
            built, report, ignore=unused, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
    # Added last: Jupyter Book would load any script among its sources on every page.
    mathjax = distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)
    shutil.copyfile(str(mathjax), report / "_static" / "mathjax.js")


def _build(builder: Builder, source: Path) -> None:
    _, errors = builder.communicate(f"{source}\n")
    if builder.returncode:
        cause = errors.partition("Traceback")[0].strip() or errors.strip().rpartition("\n")[2]
        raise Refusal(f"Jupyter Book could not render the pages:\n{cause}")
