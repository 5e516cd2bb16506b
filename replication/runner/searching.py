"""The text behind each result of the book's search. Sphinx would fetch it, which fails from disk."""

import json
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from replication.paths import BOOK


def add_excerpts(report: Path) -> None:
    """Gives the search page book/search.js, and the title and text of each place it can link to."""
    places: dict[str, list[str]] = {}
    for path in sorted(report.glob("*.html")):
        page = BeautifulSoup(path.read_text("utf-8"), "lxml")
        if (article := page.article) is None or article.h1 is None:
            continue
        for unread in article.select(".headerlink, .highlight, details.hide, .math, .offer"):
            unread.extract()
        title = _text(article.h1)
        for section in article.select("section[id]:has(> :is(h1, h2, h3))"):
            heading, *rest = section.find_all(recursive=False)
            own = [_text(part) for part in rest if part.name != "section"]
            name = title if _text(heading) in ("", title) else f"{title}: {_text(heading)}"
            places[f"{path.name}#{section['id']}"] = [name, " ".join(own)]
        for term in article.select("dt[id]"):
            name = str(term["id"]) if "sig" in term.get_attribute_list("class") else _text(term)
            meaning = term.find_next_sibling("dd")
            places[f"{path.name}#{term['id']}"] = [f"{title}: {name}", _text(meaning or term)]
    script = f"const PLACES = {json.dumps(places)};\n{(BOOK / 'search.js').read_text('utf-8')}"
    (report / "_static" / "search.js").write_text(script, "utf-8")
    search = report / "search.html"
    loader = '<script src="_static/search.js"></script></body>'
    search.write_text(search.read_text("utf-8").replace("</body>", loader), "utf-8")


def _text(element: Tag) -> str:
    for cell in element.select("th, td, p, caption"):
        cell.append(" ")
    return " ".join(element.get_text().split())
