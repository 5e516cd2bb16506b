"""The whole book, opened from disk in a browser."""

from importlib import import_module
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from replication.paths import study_names
from replication.runner.rendering import book_contents

NAMES = [
    Path(entry["file"]).name for part in book_contents()["parts"] for entry in part["chapters"]
]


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


@pytest.mark.parametrize("name", ["index", *NAMES])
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
        if link.netloc == "doi.org" and name in study_names():
            continue
        assert link.scheme == "file", link
        target = Path(unquote(link.path)).read_text("utf-8")
        assert not link.fragment or f'id="{unquote(link.fragment)}"' in target, link

    tab.set_viewport_size({"width": 375, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_formula_is_drawn(book, tab):
    tab.goto((book / "methods.html").as_uri())
    assert tab.locator("div.math svg").first.bounding_box()["width"] > 100


def test_search_finds_a_lesson(book, tab):
    tab.goto((book / "search.html").as_uri() + "?q=censoring")
    tab.locator("ul.search a", has_text="Stays that have not ended").first.click()
    tab.wait_for_url("**/open-stays.html*")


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
    assert tab.locator(".claim [class^=badge-]").count() == len(study_names())


@pytest.mark.parametrize("study", study_names())
def test_solutions_are_executed_and_folded(study, book, tab):
    tab.goto((book / f"{study}.html").as_uri())
    if not tab.locator("#exercises").count():
        pytest.skip("this study has no exercises")
    outputs = tab.locator("#exercises .cell_output").all()
    assert len(outputs) >= 2
    assert not any(output.is_visible() for output in outputs)
    tab.get_by_text("Show the solution").first.click()
    assert outputs[0].inner_text().strip()
