"""From an executed notebook to what is published or committed."""

from itertools import groupby

import nbformat
from nbformat import NotebookNode

from replication.paths import NOTEBOOKS
from replication.report import page
from replication.report.gate_words import SHARED, WITHHELD, Words

HEADLINE = "nbval-check-output"
# A cell's output opens the page.
ANSWER = "answer"
# A cell speaks of the simulated cohort or audits the paper, so a report on real data drops it.
SYNTHETIC_ONLY = "synthetic-only"
# A cell solves an exercise, so it is folded with its output, and is no part of such a report.
SOLUTION = "solution"


def for_real_data(notebook: NotebookNode) -> NotebookNode:
    return _notebook(
        [c for c in notebook.cells if not {SYNTHETIC_ONLY, SOLUTION} & set(tags_of(c))]
    )


def through_the_gate(executed: NotebookNode) -> NotebookNode:
    """Only what the gate stamped as the notebook ran. Code stays behind: it may name patients."""
    ours = {c.source for path in NOTEBOOKS.glob("*.ipynb") for c in nbformat.read(path, 4).cells}
    cells = []
    for cell in executed.cells:
        if cell.cell_type == "code":
            shown = [_shared_markup(output) for output in cell.outputs]
            outputs = [_html(markup) for markup, _ in groupby(shown) if markup]
            tags = {"tags": sorted({*tags_of(cell), "remove-input"})}
            if outputs:
                cells.append(nbformat.v4.new_code_cell("...", outputs=outputs, metadata=tags))
        elif cell.cell_type == "markdown":
            # The cohort is not at hand here, so an author's own text can hold no count at all.
            is_safe = cell.source in ours or WITHHELD not in Words().shared(
                [cell.source], _no_count
            )
            text = cell.source if is_safe else WITHHELD
            cells.append(nbformat.v4.new_markdown_cell(text, metadata={"tags": tags_of(cell)}))
    return _notebook(cells)


def _no_count(rows: int, patients: int | None) -> None:
    return None


def _shared_markup(output: NotebookNode) -> str:
    if output.get("name") == "stderr" or _is_blank(output):
        return ""
    shared = output.get("metadata", {}).get("text/html", {}).get(SHARED)
    if shared is None:
        return page.prose(WITHHELD, style="withheld").markup
    return output.data["text/html"] if shared is True else shared


def _html(markup: str) -> NotebookNode:
    return nbformat.v4.new_output("display_data", {"text/html": markup})


def as_page(executed: NotebookNode, title: str | None = None) -> NotebookNode:
    """A chapter of the book or, given a `title`, a report on real data with its code folded."""
    dropped = {"injected-parameters", *(["parameters", "imports"] if title else [])}
    cells = [_cleaned(cell) for cell in executed.cells if not dropped & set(tags_of(cell))]
    opening, paragraph = [], ""
    for cell in cells:
        if cell.cell_type != "code":
            paragraph = cell.source.rpartition("\n\n")[2]
            continue
        # A plot that is shown bare has no caption, so the words that introduce it describe it.
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            cell.metadata["mystnb"] = {"image": {"alt": paragraph}}
        # Warnings name paths of the machine that ran the study.
        cell.outputs = [o for o in cell.outputs if o.get("name") != "stderr" and not _is_blank(o)]
        if ANSWER in tags_of(cell):
            opening += cell.outputs
            cell.outputs = []
        for tag in {"parameters", "imports"} & set(tags_of(cell)):
            cell.metadata["tags"] = ["hide-input"]
            cell.metadata["mystnb"] = {"code_prompt_show": f"Show the {tag}"}
        if SOLUTION in tags_of(cell):
            cell.metadata["tags"] = ["hide-cell"]
            prompts = {
                "code_prompt_show": "Show the solution",
                "code_prompt_hide": "Hide the solution",
            }
            cell.metadata["mystnb"] = prompts
        if title and not {"remove-input", "hide-input"} & set(tags_of(cell)):
            cell.metadata["tags"] = [*tags_of(cell), "hide-input"]
    if title:
        cells = _with_fewer_folds(cells)
        cells[0].source = f"# {title}"
    if opening:
        hidden = {"tags": ["remove-input"]}
        cells.insert(1, nbformat.v4.new_code_cell(ANSWER, outputs=opening, metadata=hidden))
    return _notebook(cells)


def _with_fewer_folds(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Folded code that shows nothing joins the next fold, so that empty ones do not pile up."""
    kept: list[NotebookNode] = []
    for cell in cells:
        if kept and tags_of(kept[-1]) == tags_of(cell) == ["hide-input"] and not kept[-1].outputs:
            cell.source = f"{kept.pop().source}\n\n{cell.source}"
        kept.append(cell)
    return kept


def opened_with(real: page.Html, chapter: NotebookNode) -> NotebookNode:
    """The result on real patients goes first, and the synthetic answer is folded beneath it."""
    title, second, *rest = chapter.cells
    if not real.markup:
        return chapter
    if second.source == ANSWER:
        markup = "".join(output.get("data", {}).get("text/html", "") for output in second.outputs)
        real += page.folded("This page's own answer, on synthetic patients", page.Html(markup))
    else:
        rest.insert(0, second)
    hidden = {"tags": ["remove-input"]}
    first = nbformat.v4.new_code_cell(ANSWER, outputs=[_html(real.markup)], metadata=hidden)
    return _notebook([title, first, *rest])


def with_headlines_only(executed: NotebookNode) -> NotebookNode:
    cells = [
        _cleaned(cell) for cell in executed.cells if "injected-parameters" not in tags_of(cell)
    ]
    for count, cell in enumerate((c for c in cells if c.cell_type == "code"), start=1):
        # nbval takes a cell without a count for one that was never run, and skips its outputs.
        cell.execution_count = count if HEADLINE in tags_of(cell) else None
        cell.outputs = cell.outputs if HEADLINE in tags_of(cell) else []
    return _notebook(cells)


def tags_of(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def _is_blank(output: NotebookNode) -> bool:
    return "data" in output and not any(output.data.values())


def _cleaned(cell: NotebookNode) -> NotebookNode:
    """A copy without papermill's timings."""
    return nbformat.from_dict(
        {**cell, "metadata": {"tags": tags_of(cell)} if tags_of(cell) else {}}
    )


def _notebook(cells: list[NotebookNode]) -> NotebookNode:
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "python3"},
    }
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)
