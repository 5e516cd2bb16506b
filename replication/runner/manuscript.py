"""A finished page as a manuscript: its tables and figures numbered, and each in a file of its own.

Nothing but the page is read, so these files can hold only what passed the disclosure gate.
"""

import base64
import codecs
import re
from collections.abc import Iterator
from copy import copy, deepcopy
from html import escape
from pathlib import Path

import pandas as pd
from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from nbformat import NotebookNode

from replication.report.csv_files import write_csv
from replication.report.page import Html, link, prose
from replication.wording import capital

# A cell speaks of the notebook itself, so Word leaves it out.
PAGE_ONLY = "page-only"
_UNSEEN = {"remove-cell", "remove-output"}
_MARKDOWN = MarkdownIt("commonmark").enable("table")
_FENCE = re.compile(r"^:{3,}(?:\{[\w-]+\})?", re.MULTILINE)
_OWN_NUMBER = re.compile(r"^Table \d+(?:[:.] |$)")
_PICTURE = re.compile(r"data:\w+/(png|svg|pdf)[\w+]*;base64,(.*)", re.DOTALL)
# Excel would make a date of the first, and another number of the rest.
_MISREAD = re.compile(r"\d{1,4}([-/])\d{1,2}(\1\d{1,4})?|0\d+|\d+[eE]\d+")
_DOWNLOADS = Html('<p class="files">For a journal: ') + link("report.docx", "this report in Word")


class Manuscript:
    """A report's page, numbered.

    Attributes:
        page: A copy to render, with the numbers in it.
        blocks: The same content as HTML elements in their order, without code and with no folds.
        pictures: Each figure's files by their suffix, under a name such as "figure-1".
        tables: Each table's element, under a name such as "table-1".
        notice: A warning that heads the page, and each of Word's.
    """

    def __init__(self, page: NotebookNode) -> None:
        self.page = deepcopy(page)
        self.pictures: dict[str, dict[str, bytes]] = {}
        self.tables: dict[str, Tag] = {}
        self._section = ""
        self._places: dict[str, list[str]] = {}
        self._referring: dict[str, list[str]] = {}
        self._references: list[tuple[Tag, list[str]]] = []
        cells = [cell for cell in self.page.cells if not _UNSEEN & _tags(cell)]
        read = [(cell, self._read(cell)) for cell in cells]
        for paragraph, labels in self._references:
            if labels:
                text = f"{paragraph.get_text().removesuffix('.')} ({', '.join(labels)})."
                paragraph.string = re.sub(r"\) \((?=[^()]*\)\.$)", "; ", text)

        notices = (p for _, pieces in read for _, soup in pieces for p in soup.select("p.notice"))
        self.notice = next((paragraph.extract().get_text() for paragraph in notices), "")
        self.blocks: list[Tag] = []
        for cell, pieces in read:
            for output, soup in pieces:
                self._point_to_evidence(soup)
                if PAGE_ONLY not in _tags(cell):
                    self.blocks += _unfolded(copy(soup))
                if output is not None:
                    self._link_files(soup)
                    output.data = {"text/html": str(soup)}
        self.page.cells[0].source += f"\n\n{prose(self.notice, style='notice').markup}"
        self.page.cells[0].source += f"{_DOWNLOADS.markup}</p>"

    def write_files(self, folder: Path) -> None:
        """`figures` and `tables`."""
        for kind in ("figures", "tables"):
            (folder / kind).mkdir(parents=True, exist_ok=True)
        for name, files in self.pictures.items():
            for suffix, content in files.items():
                (folder / "figures" / f"{name}.{suffix}").write_bytes(content)
        for name, table in self.tables.items():
            _write_table(table, folder / "tables" / f"{name}.csv")

    def _read(self, cell: NotebookNode) -> list[tuple[NotebookNode | None, BeautifulSoup]]:
        """What the cell shows, each piece with the output that must take its numbers."""
        if cell.cell_type == "markdown":
            return [(None, self._read_prose(cell))]
        pieces = [_piece(output, cell) for output in cell.get("outputs", [])]
        self._number([soup for _, soup in pieces])
        return pieces

    def _read_prose(self, cell: NotebookNode) -> BeautifulSoup:
        """A table that is written in Markdown gets its caption as a line above it."""
        lines, text = cell.source.split("\n"), _FENCE.sub("", cell.source)
        starts = (t.map[0] for t in _MARKDOWN.parse(text) if t.type == "table_open" and t.map)
        soup = _parsed(_MARKDOWN.render(text))
        for element in soup.find_all(["h2", "h3", "table"]):
            if element.name != "table":
                self._section, self._referring = element.get_text(), {}
                element["id"] = re.sub(r"[^a-z0-9]+", "-", self._section.lower()).strip("-")
                self._places[str(element["id"])] = [f"“{self._section}”"]
            elif (start := next(starts, None)) is not None:
                lines[start] = f"\n**{self._caption(element, '')}.**\n\n{lines[start]}"
        cell.source = "\n".join(lines)
        return soup

    def _number(self, soups: list[BeautifulSoup]) -> None:
        """One cell's. A mark of evidence stands for the tables and figures that follow it there.

        A paragraph of results refers to its outcome's, as far as the next one or the next heading.
        """
        outcome = ""
        marked: list[str] = []
        wanted = "p.outcome, p.results, span[id], table, figure"
        for element in (found for soup in soups for found in soup.select(wanted)):
            if "results" in element.get_attribute_list("class"):
                self._referring[outcome] = []
                self._references.append((element, self._referring[outcome]))
            elif element.name == "p":
                outcome, marked = element.get_text(), []
            elif element.name == "span":
                marked = self._places[str(element["id"])] = [f"“{self._section}”"]
            else:
                marked.append(self._caption(element, outcome))
                self._referring.get(outcome, []).append(marked[-1])

    def _caption(self, element: Tag, outcome: str) -> str:
        """Numbers a table or a figure, and returns that label."""
        is_table = element.name == "table"
        label = f"Table {len(self.tables) + 1}" if is_table else f"Figure {len(self.pictures) + 1}"
        name = element["id"] = label.lower().replace(" ", "-")
        if is_table:
            self.tables[name] = element
            element.insert(0, caption := element.caption or Tag(name="caption"))
            # A chapter calls one table "Table 1", after its paper's.
            if (fold := element.find_parent("details")) and fold.summary:
                fold.summary.string = re.sub(r"^Table \d+", label, fold.summary.get_text())
        else:
            self.pictures[name] = _take_files(element)
            element.append(caption := element.figcaption or Tag(name="figcaption"))

        text = capital(_OWN_NUMBER.sub("", caption.get_text()) or self._section)
        text = f"{outcome}: {text}" if outcome else text
        caption.clear()
        caption.append(_parsed(f'<b class="number">{label}.</b> {escape(text)}'))
        return label

    def _point_to_evidence(self, soup: BeautifulSoup) -> None:
        """The checklist's links say where they lead, since Word and paper are read without a click."""
        for pointer in soup.select('.checklist a[href^="#"]'):
            section, *exhibits = self._places.get(str(pointer["href"])[1:], [""])
            if section:
                pointer.string = ", ".join(exhibits) or section
            else:
                pointer.replace_with("Not in this copy")
        for cell in soup.select(".checklist td"):
            seen = set()
            for pointer in cell.find_all("a"):
                if pointer.get_text() in seen:
                    pointer.previous_sibling.extract()  # type: ignore[union-attr]
                    pointer.extract()
                seen.add(pointer.get_text())

    def _link_files(self, soup: BeautifulSoup) -> None:
        for element in soup.select("table[id], figure[id]"):
            name, caption = str(element["id"]), element.find(["caption", "figcaption"])
            paths = [f"figures/{name}.{suffix}" for suffix in self.pictures.get(name, {})]
            links = [link(p, p[-3:].upper()).markup for p in paths or [f"tables/{name}.csv"]]
            if caption:
                caption.append(_parsed(f' <span class="files">{" ".join(links)}</span>'))


def grid(table: Tag) -> list[list[Tag]]:
    """The cells by row and column. What a merged cell covers is filled with empty ones."""
    placed: dict[tuple[int, int], Tag] = {}
    rows = table.find_all("tr")
    for row, line in enumerate(rows):
        column = 0
        for cell in line.find_all(["th", "td"], recursive=False):
            while (row, column) in placed:
                column += 1
            down, across = (range(int(str(cell.get(span, "1")))) for span in ("rowspan", "colspan"))
            placed |= {(row + r, column + c): Tag(name="td") for r in down for c in across}
            placed[row, column] = cell
    columns = range(1 + max((column for _, column in placed), default=0))
    return [[placed.get((r, c)) or Tag(name="td") for c in columns] for r in range(len(rows))]


def is_level(cell: Tag) -> bool:
    """Whether a row is indented under the last one that is not."""
    return "level" in cell.get_attribute_list("class")


def _piece(output: NotebookNode, cell: NotebookNode) -> tuple[NotebookNode | None, BeautifulSoup]:
    data = output.get("data", {})
    if "text/html" in data:
        return output, _parsed(data["text/html"])
    if "image/png" in data:
        about = escape(cell.metadata.get("mystnb", {}).get("image", {}).get("alt", ""))
        image = (
            f'<img class="result" src="data:image/png;base64,{data["image/png"]}" alt="{about}">'
        )
        return output, _parsed(f'<figure class="result">{image}</figure>')
    if "text/markdown" in data:
        return None, _parsed(_MARKDOWN.render(data["text/markdown"]))
    return None, _parsed(f"<pre>{escape(output.get('text') or data.get('text/plain', ''))}</pre>")


def _unfolded(parent: Tag) -> Iterator[Tag]:
    for child in list(parent.children):
        if not isinstance(child, Tag):
            if child.text.strip():
                yield child.wrap(Tag(name="p"))
        elif child.name in ("details", "div", "blockquote"):
            yield from _unfolded(child)
        elif child.name == "summary":
            # A lone table or figure has its caption to name it.
            if len(parent.select("table, figure")) != 1 and not _OWN_NUMBER.match(child.get_text()):
                yield child
        elif child.name not in ("style", "script"):
            yield child


def _take_files(figure: Tag) -> dict[str, bytes]:
    """The page keeps only the picture that it shows."""
    image = figure.img or Tag(name="img")
    sources = [image.get("src"), *(image.attrs.pop(f"data-{k}", "") for k in ("raster", "vector"))]
    found = [_PICTURE.fullmatch(str(source)) for source in sources]
    return {match[1]: base64.b64decode(match[2]) for match in found if match}


def _write_table(table: Tag, path: Path) -> None:
    """A level is named with its variable, since a spreadsheet has no indent."""
    rows, variable = [], ""
    for first, *others in grid(table):
        name = first.get_text()
        name, variable = (f"{variable}: {name}", variable) if is_level(first) else (name, name)
        rows.append([_for_excel(text) for text in [name, *(cell.get_text() for cell in others)]])
    header, *body = rows or [[""]]
    write_csv(pd.DataFrame(body, columns=header, dtype="str"), path)
    # Without this mark Excel does not take the file for UTF-8.
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())


def _for_excel(text: str) -> str:
    """A number becomes one that Excel can add up, and other text stays text."""
    text = re.sub(r"^\+(?=\d)", "", " ".join(text.split()))
    if _MISREAD.fullmatch(text):
        return f"'{text}"
    if re.fullmatch(r"−?\d{1,3}(,\d{3})*(\.\d+)?", text):
        return text.replace("−", "-").replace(",", "")
    return text


def _parsed(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "html.parser")


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))
