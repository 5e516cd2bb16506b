"""Pieces of a page. All text is escaped here, so that a user's labels can never become markup."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

import pandas as pd
lazy from matplotlib import pyplot

from replication.wording import capital, number
lazy from replication.plots.style import figure_of
lazy from replication.report import pictures

HIDDEN = "hidden"
# With this in the environment, a figure also carries the files that a journal asks for.
FOR_PRINT = "REPLICATION_FOR_PRINT"
_DOI = re.compile(r"doi:(10\.[\w./-]*\w)")
_INTERVAL = re.compile(r" (\(\S+\u00a0to\u00a0\S+\))$")


@dataclass(frozen=True)
class Html:
    markup: str = ""

    def __add__(self, other: Html) -> Html:
        return Html(self.markup + other.markup)

    def __repr__(self) -> str:
        """The text alone, for a terminal."""
        lines = re.sub(r"</(?:p|tr|caption|summary)>", "\n", self.markup)
        return unescape(re.sub(r"<[^>]*>", "", re.sub(r"</t[hd]>", "\t", lines))).strip()

    def _repr_html_(self) -> str | None:
        return self.markup or None


def prose(*sentences: str, style: str = "finding") -> Html:
    text = " ".join(filter(None, sentences))
    return Html(f'<p class="{style}">{escape(text)}</p>') if text else Html()


def paragraphs(headed: Iterable[tuple[str, str]]) -> Html:
    """Each text after its heading, which is run in."""
    return Html("".join(f"<p><b>{escape(head)}.</b> {escape(text)}</p>" for head, text in headed))


def table(frame: pd.DataFrame, caption: str, note: str = "", words: bool = False) -> Html:
    """`frame` holds text. Its first column heads the rows. Numbers align right, and `words` left."""

    def cell(text: str | Html, tag: str) -> str:
        if isinstance(text, Html):
            return f"<{tag}>{text.markup}</{tag}>"
        indent = ' class="level"' if text.startswith("  ") else ""
        markup = _INTERVAL.sub(r" <small>\1</small>", escape(text.strip()))
        return f"<{tag}{indent}>{markup}</{tag}>"

    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{cell(cells[0], 'th')}{''.join(cell(text, tag) for text in cells[1:])}</tr>"

    body = "".join(row(cells, "td") for cells in frame.fillna("").to_numpy().tolist())
    head = row(list(map(str, frame.columns)), "th")
    classes = "result words" if words else "result"
    return Html(
        f'<div class="{classes}" tabindex="0"><table><caption>{escape(caption)}</caption>'
        f"<thead>{head}</thead><tbody>{body}</tbody></table></div>"
    ) + prose(note, style="footnote")


def numbers(frame: pd.DataFrame, caption: str, note: str = "", digits: int = 3) -> Html:
    return table(_capitalised(frame.map(number, digits=digits)), caption, note)


def _capitalised(frame: pd.DataFrame) -> pd.DataFrame:
    headed = frame.rename(index=str, columns=str).rename(index=capital, columns=capital)
    return headed.reset_index(names="")


def figure(axes: Any, *caption: str) -> Html:
    """The figure of one or more Axes, which is then closed. The first sentence is its alt text."""
    drawing, words = figure_of(axes), " ".join(filter(None, caption))
    title = words.partition(". ")[0]
    try:
        if reason := pictures.why_empty(drawing):
            left_out = f"The figure “{title.rstrip('.')}” is left out: {reason}."
            return prose(left_out, style="footnote")
        sources = pictures.sources(drawing, for_print=FOR_PRINT in os.environ)
    finally:
        pyplot.close(drawing)
    attributes = " ".join(f'{name}="{source}"' for name, source in sources.items())
    return Html(
        f'<figure class="result"><img class="result" {attributes} alt="{escape(title)}">'
        f"<figcaption>{escape(words)}</figcaption></figure>"
    )


def heading(text: str) -> Html:
    return Html(f"<h2>{escape(text)}</h2>")


def link(target: str, text: str) -> Html:
    return Html(f'<a href="{escape(target)}">{escape(text)}</a>')


def with_doi_links(text: str) -> Html:
    return Html(_DOI.sub(r'<a href="https://doi.org/\1">\g<0></a>', escape(text)))


def badge(verdict: str) -> Html:
    """The style sheet colours it by its first word."""
    word = re.split(r"\W", verdict.lower())[0]
    return Html(f'<span class="badge-{word}">{escape(verdict)}</span>')


def anchor(name: str) -> Html:
    return Html(f'<span id="{escape(name)}"></span>')


def folded(summary: str, content: Html) -> Html:
    return Html(
        f'<details class="more"><summary>{escape(summary)}</summary>{content.markup}</details>'
    )
