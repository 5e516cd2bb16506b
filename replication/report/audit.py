"""The audit of a paper. Its words are in `data/audits/`, and its notebook computes the numbers."""

from html import escape
from typing import Any, Literal

import yaml
from pydantic import BaseModel, TypeAdapter

from replication.paths import DATA
from replication.report import page
from replication.report.ledger import problems
from replication.report.published import published
from replication.wording import capital


class Finding(BaseModel):
    """`text` has {fields} for what is computed. `bearing` and `why` are our judgement."""

    title: str
    text: str
    bearing: Literal["weakens it", "strengthens it", "leaves it standing"]
    why: str


def findings_of(study: str) -> list[Finding]:
    path = DATA / "audits" / f"{study}.yml"
    listed = yaml.safe_load(path.read_text("utf-8")) if path.exists() else []
    return TypeAdapter(list[Finding]).validate_python(listed)


def audit_summary(study: str) -> str:
    """Such as "7 findings, 2 against its case", or nothing if the study has no audit."""
    findings = findings_of(study)
    weakening = sum(finding.bearing == "weakens it" for finding in findings)
    return f"{len(findings)} findings, {weakening or 'none'} against its case" if findings else ""


def audit(study: str, computed: dict[str, Any]) -> page.Html:
    """The findings, with their fields filled from `computed` and from the paper's own figures."""
    paper = published(study)

    def filled(text: str) -> str:
        return escape(text.format(paper=paper, **computed))

    items = "".join(
        f"<li><p><strong>{filled(finding.title)}.</strong> {filled(finding.text)}</p>"
        f"<p>{page.badge(capital(finding.bearing)).markup} {filled(finding.why)}</p></li>"
        for finding in findings_of(study)
    )
    found = problems(study)
    opening = page.prose(
        _what_is_weighed(paper),
        f"We have {audit_summary(study)}.",
        found and f"Its arithmetic, which the ledger checks, shows {found}.",
        found and "Tables are numbered here as in the paper.",
    )
    return opening + page.Html(f'<ol class="audit">{items}</ol>')


def _what_is_weighed(paper: dict[str, Any]) -> str:
    """With a `premise`, the `conclusion` that the book tests is not the paper's own."""
    if "premise" in paper and "own_conclusion" not in paper:
        return f"Each finding is weighed against a claim of our own: “{paper['conclusion']}”."
    own = paper.get("own_conclusion", paper["conclusion"])
    return f"Each finding is weighed against the paper's conclusion, in our words: “{own}”."
