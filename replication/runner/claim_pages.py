"""Each claim's pooled verdict in brief: for the front page, a chapter's opening and the README."""

from collections.abc import Iterator
from html import escape

import pandas as pd

from replication.evaluation.intervals import Estimate
from replication.report import page
from replication.report.audit import audit_summary
from replication.report.forests import Scale, direction_and_size
from replication.report.ledger import problems
from replication.report.published import published
from replication.studies.evidence import (
    MARGINS,
    METRICS,
    Evidence,
    PlannedClaim,
    closest,
    planned_claims,
    pooled,
)
from replication.studies.study import find_study
from replication.wording import capital, interval, metric_name

TESTS = {"published": "The paper's recipe", "fair": "The fair contest"}
_FRONT = Scale(0.075)


def opening(evidence: Evidence, study: str) -> page.Html:
    """A chapter's result on real patients."""
    if (claim := planned_claims().get(study)) is None:
        return page.Html()
    paper = published(study)
    words = [paper.get("premise", ""), *findings(evidence, claim)]
    heading = f"On real patients: “{paper['conclusion']}”"
    return page.Html(
        f'<div class="answer"><p class="verdict">{escape(heading)}</p><p class="evidence">'
        f"{escape(' '.join(words))} {page.link(_section(study), 'See the evidence').markup}.</p></div>"
    )


def claims_markdown(evidence: Evidence, studies: list[str]) -> str:
    """The README's table."""
    rows = [["Study", "Claim", "Cohorts", *TESTS.values(), "Its arithmetic"], ["---"] * 6]
    for claim in (planned_claims()[study] for study in studies if study in planned_claims()):
        paper, tests = published(claim.study), gains_by_test(evidence, claim).values()
        gains = [pooled(cohorts).average for cohorts in tests]
        rows.append(
            [
                f"`{claim.study}`",
                paper["conclusion"] + " (our question, not the paper's)" * ("premise" in paper),
                str(max(map(len, tests))),
                *(
                    f"**{capital(claim.verdict(g))}**<br>{gain_in_words(g, claim.kind)}"
                    for g in gains
                ),
                capital(problems(claim.study)) or "–",
            ]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def front(evidence: Evidence, studies: list[str]) -> page.Html:
    def line(*cells: str) -> str:
        return f'<div class="test">{"".join(f"<div>{cell}</div>" for cell in cells)}</div>'

    def lines(claim: PlannedClaim) -> Iterator[str]:
        margin = MARGINS[claim.kind]
        for test, cohorts in gains_by_test(evidence, claim).items():
            gain, new, *_ = pooled(cohorts)
            badge = page.badge(capital(claim.verdict(gain))).markup
            yield line(
                f"{test}: {interval(gain, signed=True)}"
                f"<small>{capital(direction_and_size(gain, margin))}</small>",
                _FRONT.strip(gain, margin, new).markup,
                f'<a href="{_section(claim.study)}">{badge}</a>',
            )

    rows = [("The claim", line("Machine learning's gain, pooled", "", "Verdict"), " head")]
    for study in studies:
        paper, audit = published(study), audit_summary(study)
        title = page.link(f"{study}.html", capital(find_study(study).title)).markup
        link = audit and page.link(f"{study}.html#the-audit", f"Audit: {audit}").markup
        tests, basis = line("", "", page.badge("Untested").markup), ""
        if claim := planned_claims().get(study):
            tests, cohorts = "".join(lines(claim)), evidence.gains(claim.kind, claim.fair)
            basis = f"{metric_name(METRICS[claim.kind])} in {len(cohorts)} cohorts."
        words = (
            f"<strong>{title}:</strong> {escape(paper['conclusion'])}."
            f"<small>{escape(paper.get('premise', ''))} {basis} {link}</small>"
        )
        rows.append((words, tests, ""))
    sides = '<small class="sides"><span>← Regression</span><span>Machine learning →</span></small>'
    rows.append(("", line("", _FRONT.axis().markup + sides, ""), " axis"))
    body = "".join(f'<div class="claim{c}"><div>{a}</div><div>{b}</div></div>' for a, b, c in rows)
    return page.Html(f'<div class="claims">{body}</div>')


def findings(evidence: Evidence, claim: PlannedClaim) -> Iterator[str]:
    said = {"holds": "this holds", "fails": "this fails", "cannot tell": "one cannot tell"}
    for test, cohorts in gains_by_test(evidence, claim).items():
        gain, near = pooled(cohorts).average, closest(cohorts, claim.study)
        yield (
            f"By {test.lower()}, {said[claim.verdict(gain)]}: "
            f"{direction_and_size(gain, MARGINS[claim.kind])}, with a pooled gain of "
            f"{gain_in_words(gain, claim.kind)}."
        )
        if (verdict := claim.verdict(pooled(near).average)) != claim.verdict(gain):
            yield f"In the {len(near)} cohorts closest to the paper's patients, {said[verdict]}."
    yield (
        f"In all there are {len(cohorts)} public cohorts with a median of "
        f"{cohorts['rows'].median():,.0f} rows, and most are unlike the paper's patients."
    )


def gains_by_test(evidence: Evidence, claim: PlannedClaim) -> dict[str, pd.DataFrame]:
    return {words: evidence.gains(claim.kind, getattr(claim, key)) for key, words in TESTS.items()}


def gain_in_words(gain: Estimate, kind: str) -> str:
    return f"{interval(gain, signed=True)} of {metric_name(METRICS[kind])}"


def _section(study: str) -> str:
    return f"open-data.html#claim-{study}"
