"""What a report gives a journal: Word, the files of figures and tables, and a page that prints."""

import csv
import getpass
import io
import re
import socket
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

import replication as rp
from replication.report import page
from replication.report.checklist import checklist
from replication.runner.manuscript import Manuscript
from replication.runner.pages import as_page
from replication.runner.rendering import builders, figures_for_print, render_reports
from replication.runner.word import write_word

ESTIMATE = "−0.812 (−0.790\u00a0to\u00a00.830)"


def cell(*pieces, tags=()):
    outputs = [new_output("display_data", {"text/html": piece.markup}) for piece in pieces]
    return new_code_cell("secret_code()", outputs=outputs, metadata={"tags": list(tags)})


def table(caption, columns=2, rows=2):
    headings = ["Model", *(f"Measure {n}" for n in range(columns))]
    lines = [[f"Row {n}", *[ESTIMATE] * columns] for n in range(rows)]
    return page.table(pd.DataFrame(lines, columns=headings), caption, "A note.")


def report_of(*cells):
    parts = [new_markdown_cell(c) if isinstance(c, str) else c for c in ["# Any", *cells]]
    return as_page(new_notebook(cells=parts), "Predicting death")


def written(folder, *cells):
    manuscript = Manuscript(report_of(*cells))
    manuscript.write_files(folder)
    write_word(manuscript, folder / "report.docx")
    return docx.Document(folder / "report.docx")


def texts(document, style):
    return [p.text for p in document.paragraphs if p.style.name == style]


def lines_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


@pytest.fixture(scope="module")
def cells():
    with figures_for_print():
        bars = page.figure(rp.plots.importance(pd.Series({"Age": 1.0}), "Share"), "Each share.")
    evidence = {"flow": "evidence-flow", "methods": "methods", "subgroups": "gone"}
    return [
        "## The patients",
        cell(page.folded("Table 1", table("Table 1: the cohort"))),
        cell(table("Never seen"), tags=["remove-cell"]),
        cell(page.anchor("evidence-flow"), table("The flow"), bars),
        new_markdown_cell("Edit `learners`.", metadata={"tags": ["page-only"]}),
        "## Appraisal\n\nIn *brief*:\n\n| Domain | Concern |\n|---|---|\n| Outcome | Low |",
        cell(page.folded("Every measure", table("Wide", columns=12, rows=60))),
        "## Methods\n\nWe counted.",
        "## Checklist",
        cell(checklist(evidence)),
    ]


CAPTIONS = [
    "Table 1. The cohort",
    "Table 2. The flow",
    "Figure 1. Each share.",
    "Table 3. Appraisal",
    "Table 4. Wide",
    "Table 5. TRIPOD+AI checklist",
]


def test_word_has_the_page_in_a_papers_order_without_its_code(cells, tmp_path):
    document = written(tmp_path, *cells)
    assert texts(document, "Title") == ["Predicting death"]
    assert texts(document, "Heading 1") == ["Methods", "The patients", "Appraisal", "Checklist"]
    assert [c for c in texts(document, "Caption") if "continued" not in c] == CAPTIONS
    assert not re.search("secret_code|learners|Never seen|CSV", document.element.xml)
    assert [c.text for c in document.tables[0].rows[1].cells] == ["Row 0", ESTIMATE, ESTIMATE]
    for own in document.tables:
        assert [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in own.rows[:2]] == [True, False]
    assert len(document.inline_shapes) == 1
    assert "PAGE" in document.sections[-1].footer._element.xml


def test_the_files_are_numbered_as_the_captions_are(cells, tmp_path):
    written(tmp_path, *cells)
    assert {p.name for p in tmp_path.glob("tables/*")} == {f"table-{n}.csv" for n in range(1, 6)}
    assert lines_of(tmp_path / "tables/table-3.csv") == [["Domain", "Concern"], ["Outcome", "Low"]]
    assert {p.name for p in tmp_path.glob("figures/*")} == {"figure-1.pdf", "figure-1.png"}
    with Image.open(tmp_path / "figures/figure-1.png") as png:
        assert (round(png.info["dpi"][0]), png.width) == (300, 2250)
    vector = (tmp_path / "figures/figure-1.pdf").read_bytes()
    assert b"/FontFile2" in vector
    assert not re.search(rb"/Subtype /(Image|Type3)|CreationDate|Matplotlib", vector)


def test_the_checklist_says_where_its_evidence_is(cells, tmp_path):
    document = written(tmp_path, *cells)
    where = {row.cells[0].text.split(".")[0]: row.cells[1].text for row in document.tables[-1].rows}
    assert where["20a"] == "Table 2, Figure 1"
    assert where["11"] == "“Methods”"
    assert where["14"] == "Not in this copy"
    targets = set(document.element.xpath("//w:hyperlink/@w:anchor"))
    assert len(targets) == 2
    assert targets <= set(document.element.xpath("//w:bookmarkStart/@w:name"))


def test_word_names_no_author_or_machine(cells, tmp_path):
    document = written(tmp_path, *cells)
    assert document.core_properties.author == document.core_properties.last_modified_by == ""
    with zipfile.ZipFile(tmp_path / "report.docx") as archive:
        (name,) = [name for name in archive.namelist() if name.startswith("docProps")]
        values = re.findall(r">([^<]+)<", archive.read(name).decode())
    assert not {getpass.getuser(), socket.gethostname()} & set(values)
    assert "python-docx" not in " ".join(values)


@pytest.mark.parametrize(("columns", "sideways", "parts"), [(5, 0, 1), (8, 1, 1), (20, 1, 3)])
def test_a_wide_table_fits_the_sheet_and_loses_no_column(columns, sideways, parts, tmp_path):
    document = written(tmp_path, cell(table("Wide", columns)), "More words.")
    sheet = document.sections[sideways]
    assert (sheet.page_width > sheet.page_height) == sideways
    assert document.sections[-1].page_width < document.sections[-1].page_height
    assert len(document.tables) == parts
    headings = []
    for part in document.tables:
        room = sheet.page_width - sheet.left_margin - sheet.right_margin
        assert sum(column.width for column in part.columns) <= 1.001 * room
        assert part.cell(1, 0).text == "Row 0"
        headings += [box.text for box in part.rows[0].cells[1:]]
    assert headings == [f"Measure {n}" for n in range(columns)]


@pytest.mark.parametrize(
    ("shown", "saved"),
    [
        ("=1+1", "'=1+1"),
        ("@home", "'@home"),
        ("−0.25", "-0.25"),
        ("12,345", "12345"),
        ("+0.012 (−0.003\u00a0to\u00a0+0.020)", "0.012 (−0.003 to +0.020)"),
        ("1-2", "'1-2"),
        ("3/4", "'3/4"),
        ("007", "'007"),
        ('Déjà, "vu"', 'Déjà, "vu"'),
    ],
)
def test_a_csv_opens_in_excel_as_it_was_shown(shown, saved, tmp_path):
    frame = pd.DataFrame([["Grade", shown], ["  1-2", ""]], columns=["", shown])
    written(tmp_path, cell(page.table(frame, "Grades")))
    path = tmp_path / "tables/table-1.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert lines_of(path) == [["", saved], ["Grade", saved], ["Grade: 1-2", ""]]


def test_any_label_stays_text_in_word_and_on_the_page(tmp_path):
    rng = np.random.default_rng(0)
    pieces = ["<b>", "</table>", "&amp;", "*", "$x$", "年", "\x07", "a b", "W" * 80, "{{", '"']
    for _ in range(5):
        labels = ["".join(rng.choice(pieces, 3)) for _ in range(3)]
        shown = cell(page.table(pd.DataFrame([labels], columns=labels), labels[0]))
        document = written(tmp_path, shown)
        expected = [label.replace("\x07", "") for label in labels]
        assert [box.text for box in document.tables[0].rows[1].cells] == expected
        markup = Manuscript(report_of(shown)).page.cells[1].outputs[0].data["text/html"]
        assert (markup.count("</table>"), markup.count("<b>")) == (1, 0)


def test_a_users_own_output_is_kept_with_its_columns_in_line(tmp_path):
    index = pd.MultiIndex.from_tuples([("a", "x"), ("a", "y")])
    frame = page.Html(pd.DataFrame({"n": [1, 2]}, index).to_html())
    own = cell(frame, page.Html("Loose words"), page.Html(pd.DataFrame().to_html()))
    own.outputs.append(new_output("stream", text="Printed\n"))
    document = written(tmp_path, "## Mine", own)
    assert lines_of(tmp_path / "tables/table-1.csv")[1:] == [["a", "x", "1"], ["", "y", "2"]]
    assert {"Table 1. Mine", "Loose words", "Printed"} <= {p.text for p in document.paragraphs}


def test_each_of_several_outcomes_is_named_in_its_captions(tmp_path):
    names = [page.prose(name, style="outcome") for name in ("Death", "Stroke")]
    document = written(tmp_path, cell(names[0], table("Scores"), names[1], table("Scores")))
    assert texts(document, "Caption") == ["Table 1. Death: Scores", "Table 2. Stroke: Scores"]


@pytest.fixture(scope="module")
def folders(cells, tmp_path_factory):
    whole, shared = (tmp_path_factory.mktemp(name) for name in ("whole", "shared"))
    with builders(2) as ready:
        render_reports(
            {whole: report_of(*cells), shared: report_of(cell(table("Only this")))}, ready
        )
    return whole, shared


@pytest.mark.slow
def test_each_folder_is_made_from_its_own_page(folders):
    whole, shared = folders
    assert [path.name for path in shared.glob("[tf]*/*")] == ["table-1.csv"]
    assert texts(docx.Document(shared / "report.docx"), "Caption") == ["Table 1. Only this"]
    markup = (whole / "index.html").read_text("utf-8")
    assert re.findall(r">((?:Table|Figure) \d\.)<", markup) == [
        c[: c.index(".") + 1] for c in CAPTIONS
    ]
    assert "application/pdf" not in markup
    files = re.findall(r'href="((?:tables/|figures/|report)[^"]*)"', markup)
    assert len(files) == 7
    assert all((whole / name).is_file() for name in files)


@pytest.mark.slow
@pytest.mark.parametrize("font", ["serif", "monospace"])
def test_a_printed_page_keeps_every_table_whole_and_dark(font, folders, browser):
    # As wide as the text on A4.
    tab = browser.new_page(viewport={"width": 700, "height": 900}, color_scheme="dark")
    tab.goto((folders[0] / "index.html").as_uri())
    tab.add_style_tag(content=f"* {{ font-family: {font} !important; }}")
    tab.evaluate("document.documentElement.dataset.theme = 'dark'")
    tab.emulate_media(media="print")
    tab.wait_for_function("document.querySelector('details.more').open")

    tables = tab.locator("article table").all()
    assert len(tables) == 5
    for own in tables:
        last = own.locator("td").last
        box = last.bounding_box()
        assert last.is_visible()
        assert box["x"] + box["width"] <= 700
        ink = last.evaluate("cell => getComputedStyle(cell).color")
        assert max(map(int, re.findall(r"\d+", ink)[:3])) < 80

    tab.emulate_media(media="screen")
    tab.wait_for_function("!document.querySelector('details.more').open")
    assert tab.evaluate("document.documentElement.dataset.theme") == "dark"
    tab.close()


def test_each_outcomes_results_refer_to_its_own_tables(tmp_path):
    def about(outcome, piece):
        return [page.prose(outcome, style="outcome"), piece]

    said = page.prose("It was 0.8 (0.7 to 0.9).", style="finding results")
    document = written(
        tmp_path,
        cell(*about("Death", said), *about("Stroke", said)),
        cell(*about("Death", table("One")), *about("Stroke", table("Two") + table("Three"))),
        "## Another section",
        cell(*about("Death", table("Four"))),
    )
    assert [text for text in texts(document, "Normal") if text] == [
        "It was 0.8 (0.7 to 0.9; Table 1).",
        "It was 0.8 (0.7 to 0.9; Table 2, Table 3).",
    ]


def test_a_notice_heads_the_page_and_every_sheet_of_word(tmp_path):
    notice = cell(page.prose("Do not share it.", style="notice"), tags=["page-only"])
    document = written(tmp_path, cell(table("Wide", columns=12)), notice)
    assert {own.header.paragraphs[0].text for own in document.sections} == {"Do not share it."}
    assert "Do not share it." in Manuscript(report_of(notice)).page.cells[0].source
