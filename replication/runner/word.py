"""A manuscript as a Word file."""

import io
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from bs4 import Tag
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Emu, Pt
from docx.text.paragraph import Paragraph

from replication.runner.manuscript import Manuscript, grid, is_level
from replication.runner.word_styles import (
    A4,
    CODE,
    MARGIN,
    NOTE,
    TABLE_TEXT,
    add_field,
    blank_document,
    bookmark_name,
    element,
    writable,
)

_HEADINGS = {
    "h1": "Title",
    "h2": "Heading 1",
    "h3": "Heading 2",
    "h4": "Heading 3",
    "summary": "Heading 3",
}
_MINOR_HEADINGS, _NOTES = {"outcome", "subheading"}, {"footnote", "withheld"}
# In points: the text's width upright and sideways, a cell's two margins, and a level's indent.
_UPRIGHT, _SIDEWAYS = (Emu(side - 2 * MARGIN).pt for side in A4)
_PADDING, _INDENT = 8, 9
# A longer word may be broken, so that one label cannot push the numbers off the page.
_LONGEST_WORD_EMS = 12
_TALLEST_FIGURE = Pt(590)
# A table of up to so many rows is kept on one page.
_SHORT_TABLE = 25


def write_word(manuscript: Manuscript, path: Path) -> None:
    writer = _Writer(manuscript)
    blocks = _methods_first(manuscript.blocks)
    for place, block in enumerate(blocks):
        writer.turn(sideways=_lies_sideways(blocks[place:], writer.is_sideways))
        writer.add(block)
    writer.document.save(str(path))


def _methods_first(blocks: list[Tag]) -> list[Tag]:
    """A page can state its methods only after they have run. A paper gives them before the results."""
    starts = [place for place, block in enumerate(blocks) if block.name == "h2"]
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        if blocks[start].get("id") == "methods":
            return (
                blocks[: starts[0]] + blocks[start:end] + blocks[starts[0] : start] + blocks[end:]
            )
    return blocks


def _lies_sideways(blocks: list[Tag], last: bool) -> bool:
    """Of the first block. A wide table takes its headings and its note onto its page."""
    if "footnote" in blocks[0].get_attribute_list("class"):
        return last
    content = next((b for b in blocks if b.name not in (*_HEADINGS, "span")), blocks[0])
    is_table = content.name == "table" and blocks[0].name != "h1"
    return is_table and bool(rows := grid(content)) and _fit(rows).sideways


@dataclass(frozen=True)
class _Layout:
    """How a table fits: its type size, and for each part the widths of its columns by number."""

    size: float
    sideways: bool
    parts: list[dict[int, float]]


def _fit(rows: list[list[Tag]]) -> _Layout:
    """Upright if it can be, else in smaller type, else sideways, else in parts."""
    texts = [[cell.get_text().strip() for cell in column] for column in zip(*rows, strict=True)]
    words = [[word for text in column for word in text.split(" ")] for column in texts]
    least = np.array([max(map(_ems, column)) for column in words])
    least = least.clip(2, _LONGEST_WORD_EMS)
    whole = np.array([max(_ems(column[0]) / 2, *map(_ems, column[1:]), 0) for column in texts])
    # The rows' names get some room, and their indent.
    least[0] = max(least[0], min(whole[0], 9)) + 1
    whole[0] += 1

    for size, room in [(9, _UPRIGHT), (8, _UPRIGHT), (9, _SIDEWAYS), (8, _SIDEWAYS)]:
        narrow, wide = size * least + _PADDING, size * np.maximum(whole, least) + _PADDING
        if narrow.sum() <= room:
            break
    parts = [[0]]
    for column in range(1, len(narrow)):
        if narrow[[*parts[-1], column]].sum() > room:
            parts.append([0])
        parts[-1].append(column)
    widths = [dict(zip(p, _shared_out(narrow[p], wide[p], room), strict=True)) for p in parts]
    return _Layout(size, room == _SIDEWAYS, widths)


def _shared_out(narrow: np.ndarray, wide: np.ndarray, room: float) -> np.ndarray:
    """Numbers go on one line if all of them can, and else all of them wrap alike."""
    if wide.sum() <= room:
        return wide * min(room / wide.sum(), 1.6)
    wanted = wide - narrow
    if wide[1:].sum() + max(narrow[0], min(wide[0], room / 3)) <= room:
        return np.r_[room - wide[1:].sum(), wide[1:]]
    first = min(wanted[0], (room - narrow.sum()) / 2)
    spare = room - narrow.sum() - first
    return narrow + np.r_[first, spare * wanted[1:] / wanted[1:].sum()]


def _ems(text: str) -> float:
    """A little over its width in bold Times."""

    def width(letter: str) -> float:
        if letter >= "\u2e80" or letter in "%MWm":
            return 1
        return 0.3 if letter in " \u00a0.,()[]il" else 0.74 if letter.isupper() else 0.53

    return sum(map(width, text))


class _Writer:
    def __init__(self, manuscript: Manuscript) -> None:
        self.pictures = manuscript.pictures
        titles = [block.get_text() for block in manuscript.blocks if block.name == "h1"]
        self.document = blank_document("".join(titles[:1]))
        self._section = self.document.sections[0]
        if manuscript.notice:
            self._section.header.paragraphs[0].add_run(writable(manuscript.notice)).bold = True
        self._bookmarks = count()
        self._waiting: list[str] = []
        self._style_ids = {style.name: style.style_id for style in self.document.styles}

    def add(self, block: Tag) -> None:
        classes = block.get_attribute_list("class")
        if block.has_attr("id"):
            self._waiting.append(str(block["id"]))
        if block.name == "table":
            self._table(block)
            return
        if block.name == "span" and not block.get_text():
            return
        if block.name == "figure":
            self._figure(block)
        elif block.name in ("ol", "ul"):
            for item in block.find_all("li", recursive=False):
                style = "List Number" if block.name == "ol" else "List Bullet"
                self._write(item, self._paragraph(style))
        elif block.name == "pre":
            if text := block.get_text().rstrip():
                self._paragraph(CODE).add_run(writable(text))
        elif block.get_text().strip():
            style = _HEADINGS.get(block.name, NOTE if _NOTES & set(classes) else "Normal")
            paragraph = self._paragraph("Heading 2" if _MINOR_HEADINGS & set(classes) else style)
            self._write(block, paragraph, bold="verdict" in classes)

    def _paragraph(self, style: str) -> Any:
        """It takes the bookmarks of the anchors before it."""
        paragraph = self.document.add_paragraph()
        # By its id, since looking a style up by name takes a millisecond.
        paragraph._p.style = self._style_ids[style]
        for anchor, number in zip(self._waiting, self._bookmarks, strict=False):
            paragraph._p.append(element("bookmarkStart", id=number, name=bookmark_name(anchor)))
            paragraph._p.append(element("bookmarkEnd", id=number))
        self._waiting = []
        return paragraph

    def _write(
        self, node: Tag, paragraph: Any, bold: bool = False, italic: bool = False
    ) -> list[Any]:
        """The text inside an element. Returns its runs."""
        runs = []
        for child in node.children:
            if not isinstance(child, Tag):
                text = writable(re.sub(r"[ \t\r\n]+", " ", child.text))
                text = text.replace("(n = ", "(n\u00a0=\u00a0")
                runs.append(run := paragraph.add_run(text if paragraph.runs else text.lstrip()))
                run.bold, run.italic = bold or None, italic or None
            elif "number" in child.get_attribute_list("class"):
                kind, number = child.get_text().rstrip(".").split()
                paragraph.add_run(f"{kind} ").bold = True
                add_field(paragraph, f"SEQ {kind} \\* ARABIC", number, bold=True)
                paragraph.add_run(".").bold = True
            else:
                strong, slanted = child.name in ("b", "strong"), child.name in ("i", "em")
                runs += (inner := self._write(child, paragraph, bold or strong, italic or slanted))
                if (target := str(child.get("href", ""))).startswith("#"):
                    moved = [run.element for run in inner]
                    name = bookmark_name(target[1:])
                    paragraph._p.append(element("hyperlink", *moved, anchor=name))
                if child.name in ("p", "br", "li"):
                    paragraph.add_run(" ")
        return runs

    def _figure(self, figure: Tag) -> None:
        if png := self.pictures.get(str(figure.get("id")), {}).get("png"):
            paragraph = self._paragraph("Normal")
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            paragraph.paragraph_format.keep_with_next = True
            paragraph.paragraph_format.space_before = Pt(8)
            paragraph.paragraph_format.space_after = 0
            picture = paragraph.add_run().add_picture(io.BytesIO(png))
            scale = min(1, Pt(_UPRIGHT) / picture.width, _TALLEST_FIGURE / picture.height)
            picture.width, picture.height = int(scale * picture.width), int(scale * picture.height)
            picture._inline.attrib.update({"distL": "0", "distR": "0"})
            described = figure.img.get("alt", "") if figure.img else ""
            picture._inline.docPr.set("descr", writable(str(described)))
        if figure.figcaption:
            caption = self._paragraph("Caption")
            caption.paragraph_format.space_after = Pt(14)
            self._write(figure.figcaption, caption)

    def _table(self, table: Tag) -> None:
        if not (rows := grid(table)):
            return
        layout = _fit(rows)
        is_words = (
            not table.parent or not table.find_parent("div") or table.find_parent(class_="words")
        )
        for place, widths in enumerate(layout.parts):
            caption = self._paragraph("Caption")
            caption.paragraph_format.keep_with_next = True
            if place:
                number = table.find(class_="number")
                caption.add_run(f"{number.get_text().rstrip('.')}, continued" if number else "")
            elif table.caption:
                self._write(table.caption, caption)
            self._part(rows, widths, layout.size, bool(is_words), len(table.select("thead tr")))
        following = (table.find_parent("div") or table).find_next_sibling()
        if not following or "footnote" not in following.get_attribute_list("class"):
            self._paragraph(TABLE_TEXT)

    def _part(
        self, rows: list[list[Tag]], widths: dict[int, float], size: float, words: bool, heads: int
    ) -> None:
        """Ruled as journals rule them: above, below, and under the headings."""
        rule = {"val": "single", "sz": 6, "color": "000000"}
        table = self.document.add_table(len(rows), len(widths))
        table.autofit = False
        margins = [element(side, w=10 * _PADDING, type="dxa") for side in ("left", "right")]
        (layout,) = table._tbl.tblPr.xpath("w:tblLayout")
        layout.addprevious(element("tblBorders", element("top", **rule), element("bottom", **rule)))
        layout.addnext(element("tblCellMar", *margins))
        for column, width in zip(table.columns, widths.values(), strict=True):
            column.width = Pt(width)

        for place, (line, cells) in enumerate(zip(table._tbl.tr_lst, rows, strict=True)):
            is_head = place < heads
            line.get_or_add_trPr().extend(map(element, ["cantSplit", "tblHeader"][: 1 + is_head]))
            # A variable stays with its first level, and the last row with the note under it.
            below = rows[place + 1][0] if place + 1 < len(rows) else None
            leads = below is None or (is_level(below) and not is_level(cells[0]))
            for box, (column, width) in zip(line.tc_lst, widths.items(), strict=True):
                box.width = Pt(width)
                paragraph = Paragraph(box.p_lst[0], table)
                paragraph._p.style = self._style_ids[TABLE_TEXT]
                look = paragraph.paragraph_format
                if is_head or leads or len(rows) <= _SHORT_TABLE:
                    look.keep_with_next = True
                if is_level(cells[column]):
                    look.left_indent = Pt(_INDENT)
                if column and not words:
                    look.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if place == heads - 1:
                    box.tcPr.append(element("tcBorders", element("bottom", **rule)))
                    box.tcPr.append(element("vAlign", val="bottom"))
                for run in self._write(cells[column], paragraph, bold=is_head):
                    if size != 9:
                        run.font.size = Pt(size)

    @property
    def is_sideways(self) -> bool:
        return bool(self._section.orientation == WD_ORIENT.LANDSCAPE)

    def turn(self, sideways: bool) -> None:
        """Starts a page that lies the other way, if need be."""
        if sideways != self.is_sideways:
            section = self._section = self.document.add_section()
            section.orientation = WD_ORIENT.LANDSCAPE if sideways else WD_ORIENT.PORTRAIT
            section.page_width, section.page_height = A4[::-1] if sideways else A4
