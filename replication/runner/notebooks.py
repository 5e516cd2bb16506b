"""Finding and reading a notebook: one of ours by its name, or a user's own by its path."""

from pathlib import Path

import nbformat

from replication.errors import Refusal, suggestion
from replication.paths import NOTEBOOKS, study_names

QUESTION = "question"
Notebook = str | Path


def find_notebook(given: str | None) -> Notebook:
    """What the command line names. With no name, it is the user's own question."""
    if given is None:
        return QUESTION
    if given.lower().endswith(".ipynb"):
        return Path(given)
    if given not in (names := [QUESTION, *study_names()]):
        raise Refusal(f"There is no study {given!r}. {suggestion(given, names)}")
    return given


def read_notebook(notebook: Notebook) -> nbformat.NotebookNode:
    if isinstance(notebook, str):
        return nbformat.read(NOTEBOOKS / f"{notebook}.ipynb", as_version=4)
    try:
        content = nbformat.reads(notebook.read_text("utf-8-sig"), as_version=4)
    except OSError as error:
        raise Refusal(f"Cannot read {notebook}: {error.strerror}.") from None
    except ValueError, AttributeError, nbformat.ValidationError:
        raise Refusal(f"{notebook} is not a Jupyter notebook.") from None
    return _with_title_cell(content)


def title_of(notebook: nbformat.NotebookNode) -> str:
    return notebook.cells[0].source.removeprefix("# ")


def _with_title_cell(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """A page starts with a cell that holds its title alone, since the answer goes next."""
    title, cells = "# Report", notebook.cells
    if cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# "):
        title, _, cells[0].source = cells[0].source.partition("\n")
    cells = [nbformat.v4.new_markdown_cell(title), *(cell for cell in cells if cell.source.strip())]
    return nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata)
