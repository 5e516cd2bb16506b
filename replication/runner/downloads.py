"""Our notebooks as a reader takes them away: for Jupyter, outside the book."""

import re
from base64 import b64encode
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from replication.errors import Refusal, suggestion
from replication.paths import NOTEBOOKS
from replication.runner.notebooks import read_notebook
from replication.runner.pages import HEADLINE, SOLUTION, tags_of

_TERM = re.compile(r"\{term\}`([^`<]*?)(?: <[^`]*>)?`")
_LINK_TO_A_PAGE = re.compile(r"\[([^\]]*)\]\([\w-]+\.(?:md|ipynb)(?:#[\w-]*)?\)")
_BOX = re.compile(r"^:::\{\w+\} (.*)\n(?::\w+:.*\n)*((?s:.*?))\n:::$", re.MULTILINE)


def copy_of(name: str) -> str:
    """As `replication copy` writes it."""
    names = {path.stem: path.relative_to(NOTEBOOKS) for path in NOTEBOOKS.rglob("[!.]*.ipynb")}
    if name not in names:
        raise Refusal(f"There is no notebook {name!r}. {suggestion(name, sorted(names))}")
    return nbformat.writes(for_jupyter(names[name].with_suffix("").as_posix()))


def for_jupyter(name: str, solutions: bool = True) -> NotebookNode:
    """Without outputs, the book's own markup, or the checks that hold only for our seed."""
    notebook = read_notebook(name)
    notebook.cells = [cell for cell in notebook.cells if not _checks_the_prose(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            text = _LINK_TO_A_PAGE.sub(r"\1", _TERM.sub(r"\1", cell.source))
            cell.source = _BOX.sub(r"**\1**\n\n\2", text)
        else:
            cell.outputs, cell.execution_count = [], None
            if SOLUTION in tags_of(cell) and not solutions:
                cell.source = "# Your answer"
    return notebook


def offer(name: str) -> NotebookNode:
    """The line under a chapter's title. One with exercises also has a student's copy."""
    stem, whole = Path(name).name, for_jupyter(name)
    links = [_link(whole, stem, "Download this notebook")]
    if any(SOLUTION in tags_of(cell) for cell in whole.cells):
        student = for_jupyter(name, solutions=False)
        links.append(_link(student, f"{stem}-student", "Without solutions"))
    links += ["[Running it](teaching.md)", "[Glossary](glossary.md)", "[Sources](bibliography.md)"]
    return nbformat.v4.new_markdown_cell(f":::{{div}} offer\n{' · '.join(links)}\n:::")


def _link(notebook: NotebookNode, stem: str, text: str) -> str:
    # The link holds the file: a browser would show, and not save, another file on its own disk.
    content = b64encode(nbformat.writes(notebook).encode()).decode()
    address = f"data:application/x-ipynb+json;base64,{content}"
    return f'<a href="{address}" download="{stem}.ipynb">{text}</a>'


def _checks_the_prose(cell: NotebookNode) -> bool:
    return "remove-cell" in tags_of(cell) and HEADLINE not in tags_of(cell)
