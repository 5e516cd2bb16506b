"""Showing things under a notebook's cell: each whole, and as the disclosure gate lets it out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd
lazy from IPython.display import display

from replication.report import page
from replication.report.gate import Gate, Whole
from replication.report.gate_words import SHARED, WITHHELD
from replication.report.tables import scores_table
lazy from replication.plots.style import drawings_of


@dataclass(frozen=True, repr=False)
class Exhibit(page.Html):
    """A notebook shows its `markup`. The shared report is made of `shared` alone."""

    shared: str = ""

    def _repr_html_(self) -> Any:
        return self.markup, {SHARED: self.shared == self.markup or self.shared}


class Display:
    """Each method shows something at once, so it works inside an `if` or a loop too."""

    def __init__(self, gate: Gate | None = None) -> None:
        self.gate = gate
        # The names of the plots that have been shown, for the methods to describe.
        self.drawn: set[str] = set()
        self._open_folds: list[list[Exhibit]] = []

    def show(self, content: page.Html, shared: page.Html | None = None) -> None:
        """Unless there is a `shared` version, it stays in the whole report."""
        shared = (shared or self._withheld()) if self.gate else content
        exhibit = Exhibit(content.markup, shared.markup)
        if not content.markup:
            return
        if self._open_folds:
            self._open_folds[-1].append(exhibit)
        else:
            display(exhibit)

    def show_each(self, build: Callable[[Whole], page.Html]) -> None:
        """What `build` makes of the whole view, and of the gate's."""
        self.show(build(Whole()), build(self.gate) if self.gate else None)

    def _withheld(self, kind: str = "", caption: str = "") -> page.Html:
        name = caption.partition(". ")[0].removesuffix(".")
        if self.gate and name and self.gate.sentences(name) == [name]:
            return page.prose(f"In the whole report only: the {kind} “{name}”.", style="withheld")
        return page.prose(WITHHELD, style="withheld")

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        """Whatever is shown inside the block appears only once the reader clicks on `summary`."""
        self._open_folds.append([])
        try:
            yield
        finally:
            inside = self._open_folds.pop()
        if inside:
            whole, shared = (
                page.Html("".join(m)) for m in zip(*map(_versions, inside), strict=True)
            )
            self.show(
                page.folded(summary, whole),
                page.folded(" ".join((self.gate or Whole()).sentences(summary)), shared),
            )

    def say(self, *sentences: str, style: str = "finding") -> None:
        """A paragraph. Empty sentences are skipped."""
        self.show_each(lambda view: page.prose(*view.sentences(*sentences), style=style))

    def footnote(self, *sentences: str) -> None:
        self.say(*sentences, style="footnote")

    def table(self, frame: pd.DataFrame, caption: str, note: str = "") -> None:
        """A table of text, whose first column heads the rows. The gate cannot judge it."""
        self.show(page.table(frame, caption, note), self._withheld("table", caption))

    def numbers(self, frame: pd.DataFrame, caption: str, note: str = "", digits: int = 3) -> None:
        """A table of numbers, whose index heads the rows. The gate cannot judge it."""
        content = page.numbers(frame, caption, note, digits)
        self.show(content, self._withheld("table", caption))

    def scores(
        self,
        rows: pd.DataFrame,
        caption: str,
        note: str = "With 95% intervals.",
        digits: int = 3,
        by: str = "model",
    ) -> None:
        """Rows as from `score` or `record`: a line for each value of `by`, a column for each metric."""

        def build(view: Whole) -> page.Html:
            shown = view.scores(rows, digits)
            if shown.empty or shown.get("hidden", pd.Series(False)).all():
                return self._withheld("table", caption) if len(rows) else page.Html()
            title, remarks = " ".join(view.sentences(caption)), view.sentences(note)
            return scores_table(shown, title, " ".join(remarks + view.remarks(shown)), digits, by)

        self.show_each(build)

    def figure(self, axes: Any, *caption: str, shared: Any = None) -> None:
        """The figure that one or more Axes are on. `shared` is another, for the gate to judge."""
        self.drawn |= {plot for plot, _ in drawings_of(axes) if plot}
        passes = self.gate and self.gate.passes_figure(axes if shared is None else shared)
        whole = page.figure(axes, *caption)
        if self.gate is None:
            self.show(whole)
        elif not passes:
            self.show(whole, self._withheld("figure", " ".join(caption)))
        else:
            words = self.gate.sentences(*caption)
            same = shared is None and " ".join(words) == " ".join(filter(None, caption))
            self.show(
                whole, whole if same else page.figure(axes if shared is None else shared, *words)
            )


def _versions(exhibit: Exhibit) -> tuple[str, str]:
    return exhibit.markup, exhibit.shared
