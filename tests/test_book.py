"""The whole book, opened from disk in a browser."""

import re
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest

from replication.paths import NOTEBOOKS, study_names
from replication.runner.pages import SOLUTION, tags_of
from replication.runner.rendering import book_contents, listed_notebooks
from replication.studies.open_data import open_cohorts

NAMES = [
    Path(entry["file"]).name for part in book_contents()["parts"] for entry in part["chapters"]
]
WITH_EXERCISES = [*study_names(), *sorted(p.stem for p in NOTEBOOKS.glob("lessons/*.ipynb"))]


@pytest.fixture
def tab(browser):
    """Fails the test if a page asks the network for anything, lacks a file or has a script error."""
    tab, faults = browser.new_page(), []
    tab.route("http*://**", lambda route: route.abort())
    tab.on("requestfailed", lambda request: faults.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error.message))
    yield tab
    tab.close()
    assert not faults


@pytest.mark.parametrize("name", ["index", *NAMES, "cohort-nhds_preterm", "cohort-gusto"])
def test_a_page_is_whole(name, book, tab):
    tab.goto((book / f"{name}.html").as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")

    for image in tab.locator("article img").all():
        assert image.evaluate("i => i.naturalWidth")
        assert len(image.get_attribute("alt").split()) > 3

    tab.wait_for_function(
        "[...document.querySelectorAll('.math')].every(m => m.querySelector('svg'))"
    )
    assert not tab.locator("[data-mjx-error]").count()
    assert "$$" not in tab.inner_text("article")

    for link in map(urlsplit, set(tab.evaluate("[...document.links].map(a => a.href)"))):
        if link.netloc == "doi.org" or link.scheme == "data":
            continue
        assert link.scheme == "file", link
        target = Path(unquote(link.path)).read_text("utf-8")
        assert not link.fragment or f'id="{unquote(link.fragment)}"' in target, link

    tab.set_viewport_size({"width": 375, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    # Figures are drawn about 750 px wide, with labels of 12 px.
    for figure in tab.locator("article :is(img.result, .cell_output img)").all():
        assert figure.bounding_box()["width"] >= 600


@pytest.mark.parametrize("font", ["inherit", "DejaVu Sans, Verdana"])
@pytest.mark.parametrize(("media", "width"), [("screen", 1280), ("print", 700)])
@pytest.mark.parametrize("name", [*study_names(), "ledger", "open-data", "cohort-gusto", "speed"])
def test_every_table_is_seen_whole(name, media, width, font, book, tab):
    tab.set_viewport_size({"width": width, "height": 900})
    tab.goto((book / f"{name}.html").as_uri())
    tab.add_style_tag(content=f"article * {{ font-family: {font} !important; }}")
    tab.evaluate("document.documentElement.dataset.theme = 'dark'")
    tab.emulate_media(media=media)
    if media == "screen":
        tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        tab.evaluate("dispatchEvent(new Event('resize'))")
    tab.wait_for_function("!document.querySelector('details.more:not([open])')")

    edge = tab.locator("article").evaluate("article => article.getBoundingClientRect().right")
    cells = tab.locator("article table tr:last-child > :last-child").evaluate_all(
        "cells => cells.map(c => [c.getBoundingClientRect().right, getComputedStyle(c).color])"
    )
    assert cells
    assert all(0 < right <= edge + 1 for right, _ in cells)
    if media == "print":
        assert {ink for _, ink in cells} == {"rgb(0, 0, 0)"}


def test_the_ledgers_headings_stay_in_view(book, tab):
    tab.goto((book / "ledger.html").as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    table = tab.locator("article table:has(tr:nth-child(30))").first
    table.locator("tr:nth-child(28)").evaluate(
        "row => row.scrollIntoView({block: 'center', behavior: 'instant'})"
    )
    assert 0 <= table.locator("thead").bounding_box()["y"] < 100


@pytest.mark.parametrize("name", [n for n in listed_notebooks() if Path(n).name in WITH_EXERCISES])
def test_a_notebook_downloads_with_its_solutions_or_without(name, book, tab):
    tab.goto((book / f"{Path(name).name}.html").as_uri())
    solutions = []
    for link in ("Download this notebook", "Without solutions"):
        with tab.expect_download() as download:
            tab.get_by_text(link).click()
        cells = nbformat.read(download.value.path(), 4).cells
        assert not any(cell.get("outputs") for cell in cells)
        assert not re.search(r"\{term\}|:::|\.md\b", " ".join(cell.source for cell in cells))
        solutions.append([cell.source for cell in cells if SOLUTION in tags_of(cell)])
    teachers, students = solutions
    assert len(teachers) == len(students) >= 2
    assert set(students) == {"# Your answer"}
    assert not set(teachers) & set(students)


@pytest.mark.parametrize("name", ["bibliography", "cohort-vitaldb", "cohort-ist"])
def test_every_doi_is_a_link(name, book, tab):
    tab.goto((book / f"{name}.html").as_uri())
    linked = tab.locator("article a[href^='https://doi.org/10.']").count()
    assert linked == tab.text_content("article").count("doi:") > 0


# The protocol has no DOI.
@pytest.mark.parametrize("study", [name for name in study_names() if name != "tripod"])
def test_a_chapter_links_to_its_paper_the_glossary_and_the_sources(study, book, tab):
    tab.goto((book / f"{study}.html").as_uri())
    for target in ("https://doi.org/10.", "glossary.html", "bibliography.html"):
        assert tab.locator(f"article a[href^='{target}']").count()


def test_a_real_cohorts_page_has_its_caveats_its_source_and_plain_names(book, tab):
    tab.goto((book / "cohort-vitaldb.html").as_uri())
    text, data = tab.text_content("article"), open_cohorts()["vitaldb"]
    assert all(part in text for part in (data.about, data.credit, data.source.terms))
    assert "Emergency" in text
    assert "Emop" not in text


def test_a_formula_is_drawn(book, tab):
    tab.goto((book / "methods.html").as_uri())
    assert tab.locator("div.math svg").first.bounding_box()["width"] > 100


def test_search_finds_a_lesson(book, tab):
    tab.goto((book / "search.html").as_uri() + "?q=censoring")
    tab.locator("ul.search a", has_text="Stays that have not ended").first.click()
    tab.wait_for_url("**/open-stays.html*")


def test_a_search_result_names_its_place_and_quotes_it(book, tab):
    tab.goto((book / "search.html").as_uri() + "?q=calibration")
    tab.get_by_text("Search finished").wait_for()
    titles = tab.locator("ul.search a").all_inner_texts()
    assert "Glossary: Calibration" in titles
    assert len(set(titles)) == len(titles) == tab.locator("ul.search p.context").count()
    assert "Whether the risks are right" in tab.inner_text("ul.search")


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("reference", "replication"),
        ("reference-models", "replication.models"),
        ("reference-plots", "replication.plots"),
    ],
)
def test_the_reference_has_every_public_name(name, module, book, tab):
    tab.goto((book / f"{name}.html").as_uri())
    described = tab.evaluate("[...document.querySelectorAll('dt.sig')].map(term => term.id)")
    public = set(import_module(module).__all__) - {"models", "plots"}
    assert {f"{module}.{name}" for name in public} <= set(described)


def test_the_front_page_judges_every_claim(book, tab):
    tab.goto((book / "index.html").as_uri())
    assert tab.locator(".claim a [class^=badge-]").count() == 2 * len(study_names())


@pytest.mark.parametrize("study", study_names())
def test_a_chapter_opens_with_the_front_pages_result(study, book, tab):
    tab.goto((book / "index.html").as_uri())
    lines = tab.locator(f".test:has(a[href$='claim-{study}']) svg > title").all_text_contents()
    tab.goto((book / f"{study}.html").as_uri())
    (opening,) = tab.locator("article .answer:visible").all_text_contents()
    assert len(lines) == 2
    assert all(gain in opening for gain in lines)


@pytest.mark.parametrize("name", WITH_EXERCISES)
def test_solutions_are_executed_and_folded(name, book, tab):
    tab.goto((book / f"{name}.html").as_uri())
    outputs = tab.locator("#exercises .cell_output").all()
    assert len(outputs) >= 2
    assert not any(output.is_visible() for output in outputs)
    tab.get_by_text("Show the solution").first.click()
    assert outputs[0].inner_text().strip()
