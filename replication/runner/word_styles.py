"""A blank Word document in a manuscript's style, and the parts of Word that python-docx lacks."""

import re
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

A4, MARGIN = (Mm(210), Mm(297)), Mm(23)
TABLE_TEXT, NOTE, CODE = "Table Text", "Note", "Printed Output"
_FONT = "Times New Roman"
# Size, space before and space after, in points, and whether it is bold.
_STYLES = {
    "Normal": (11, 0, 8, False),
    "Title": (18, 0, 12, True),
    "Heading 1": (14, 16, 6, True),
    "Heading 2": (12, 12, 4, True),
    "Heading 3": (11, 10, 4, True),
    "Caption": (10, 8, 6, False),
    "Footer": (9, 0, 0, False),
    TABLE_TEXT: (9, 1.5, 1.5, False),
    NOTE: (9, 4, 10, False),
    CODE: (9, 0, 8, False),
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def blank_document(title: str) -> Any:
    """On A4, with numbered pages, and with no author, machine or template in its properties."""
    document = docx.Document()
    _set_styles(document)
    section = document.sections[0]
    section.page_width, section.page_height = A4
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = MARGIN
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    add_field(footer, "PAGE", "1")

    properties = document.core_properties
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.title = writable(title)[:255]
    properties.created = properties.modified = datetime.now(UTC).replace(hour=0, minute=0, second=0)
    relations = document.part.package.rels
    for key, relation in list(relations.items()):
        if relation.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT and "core" not in relation.reltype:
            del relations[key]
    # Otherwise Word opens it in compatibility mode.
    for setting in document.settings.element.xpath(
        "//w:compatSetting[@w:name='compatibilityMode']"
    ):
        setting.set(qn("w:val"), "15")
    return document


def element(name: str, /, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(v) for key, v in attributes.items()})
    made.extend(children)
    return made


def add_field(paragraph: Any, instruction: str, shown: str, bold: bool = False) -> None:
    """A number that Word keeps up to date."""
    code = element("instrText")
    code.text = instruction
    begin, separate, end = (element("fldChar", fldCharType=k) for k in ("begin", "separate", "end"))
    for part in (begin, code, separate, None, end):
        run = paragraph.add_run(shown if part is None else "")
        run.bold = bold or None
        if part is not None:
            run.element.append(part)


def bookmark_name(anchor: str) -> str:
    return re.sub(r"\W", "_", anchor, flags=re.ASCII)[:40]


def writable(text: str) -> str:
    """A user's label may hold a control character, which no XML can."""
    return _NOT_IN_XML.sub("", text)


def _set_styles(document: Any) -> None:
    styles = document.styles
    for name in (TABLE_TEXT, NOTE, CODE):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for name, (size, before, after, bold) in _STYLES.items():
        style = styles[name]
        # The template's theme fonts, rules and letter spacing would override ours.
        for unwanted in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            unwanted.getparent().remove(unwanted)
        font, layout = style.font, style.paragraph_format
        font.name = "Courier New" if name == CODE else _FONT
        font.size, font.bold, font.color.rgb = Pt(size), bold, RGBColor(0, 0, 0)
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.line_spacing = 1.15 if name == "Normal" else 1
    for language in styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), "en-GB")
