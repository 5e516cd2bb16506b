"""Each paper's conclusion, and what the open data and the audit say of it."""

from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd
from pydantic import BaseModel

from replication.evaluation.intervals import Estimate
from replication.report import page
from replication.report.ledger import problems
from replication.wording import capital, interval, metric_name, number


class Trial(BaseModel):
    """A paper's conclusion, put to one cohort of real patients.

    Attributes:
        gain: Machine learning's, over the best regression.
        verdict: Whether the conclusion holds, fails, or one cannot tell.
        horizon: The limit on the days left, if that is what was scored.
    """

    title: str
    metric: str
    gain: Estimate
    margin: float
    verdict: str
    horizon: int | None = None

    @property
    def is_slight(self) -> bool:
        """Whether the verdict rests on a gain, or a loss, that is probably inside the margin."""
        is_clear = self.gain.low > 0 if self.verdict == "holds" else self.gain.high < 0
        return is_clear and abs(self.gain.value) < self.margin

    def __str__(self) -> str:
        return f"{interval(self.gain, signed=True)} of {metric_name(self.metric)}"


@dataclass(frozen=True)
class Claim:
    study: str
    title: str
    conclusion: str
    audit: str
    trials: list[Trial]
    ledger: pd.DataFrame
    # Says so, if the conclusion is not the paper's own.
    premise: str = ""

    @property
    def verdict(self) -> str:
        verdicts = [trial.verdict for trial in self.trials]
        decided = set(verdicts) - {"cannot tell"}
        if len(decided) != 1:
            return "Mixed" if decided else "Cannot tell" if verdicts else "Untested"
        word = decided.pop()
        if verdicts.count(word) < len(verdicts):
            return f"{word.title()} in {verdicts.count(word)}, cannot tell in {verdicts.count('cannot tell')}"
        barely = all(trial.is_slight for trial in self.trials)
        return f"{word.title()}, barely" if barely else word.title()


def claims_figure(claims: list[Claim]) -> page.Html:
    """HTML and not a picture, so that it has links, and can be read on a phone."""
    ends = [np.array(t.gain[1:]) / t.margin for c in claims for t in c.trials]
    limits = np.min([*ends, [-2, 2]]) - 0.5, np.max([*ends, [-2, 2]]) + 0.5
    rows = "".join(
        f'<div class="claim"><div><strong>{page.link(f"{c.study}.html", c.title).markup}:</strong> '
        f"{escape(c.conclusion)}.<small>{escape(c.premise)} {_audit_link(c)}</small></div>"
        f"<div>{''.join(_strip(trial, limits) for trial in c.trials)}</div>"
        f"<div>{page.badge(c.verdict).markup}</div></div>"
        for c in claims
    )
    head = (
        "<div>The claim</div><div>← Regression wins, or machine learning →</div><div>Verdict</div>"
    )
    return page.Html(f'<div class="claims"><div class="claim head">{head}</div>{rows}</div>')


def _audit_link(claim: Claim) -> str:
    return (
        claim.audit and page.link(f"{claim.study}.html#the-audit", f"Audit: {claim.audit}").markup
    )


def _strip(trial: Trial, limits: tuple[float, float]) -> str:
    """Gains are drawn in margins, which puts AUROC, RMSLE and R² on one axis."""

    def at(margins: float) -> float:
        return round(100 * (margins - limits[0]) / (limits[1] - limits[0]), 1)

    value, low, high = (at(part / trial.margin) for part in trial.gain)
    return (
        f"<small>{escape(trial.title)}: a gain of "
        f"{number(trial.gain.value, signed=True)} in {metric_name(trial.metric)}</small>"
        f'<svg role="img" width="100%" height="14"><title>{escape(str(trial))}</title>'
        f'<rect x="{at(-1)}%" width="{at(1) - at(-1):.1f}%" height="14"/>'
        f'<line class="zero" x1="{at(0)}%" x2="{at(0)}%" y2="14"/>'
        f'<line x1="{low}%" x2="{high}%" y1="7" y2="7"/><circle cx="{value}%" cy="7" r="3"/></svg>'
    )


def claims_markdown(claims: list[Claim]) -> str:
    """The README's table."""
    rows = [
        ["Study", "Claim", "Verdict", "Machine learning's gain on open data", "Its arithmetic"],
        ["---"] * 5,
        *(
            [
                f"`{c.study}`",
                f"{c.conclusion}<br>*{c.premise}*" if c.premise else c.conclusion,
                f"**{c.verdict}**",
                "<br>".join(f"{trial.title}: {trial}" for trial in c.trials),
                capital(problems(c.study)) or "–",
            ]
            for c in claims
        ),
    ]  # fmt: skip
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
