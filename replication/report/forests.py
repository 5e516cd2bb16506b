"""Forest plots as HTML, and not as pictures, so that they have links and can be read on a phone."""

from dataclasses import dataclass
from html import escape

import numpy as np

from replication.evaluation.intervals import Estimate
from replication.report.page import Html
from replication.wording import interval, number


@dataclass(frozen=True)
class Scale:
    """An axis of gains, from minus `reach` to plus it. An arrow marks whatever goes further."""

    reach: float

    def axis(self) -> Html:
        ticks = "".join(
            f'<line class="zero" x1="{self._at(tick)}" x2="{self._at(tick)}" y2="4"/>'
            f'<text x="{self._at(tick)}" y="15">{number(tick, 2, signed=True) if tick else 0}</text>'
            for tick in self.reach * np.array([-0.8, -0.4, 0, 0.4, 0.8])
        )
        return _drawing("The axis of gains", 18, f'<line class="zero" x2="100%"/>{ticks}')

    def strip(self, gain: Estimate, margin: float, new: Estimate | None = None) -> Html:
        """A gain with its interval. If it is pooled, `new` has the prediction interval."""
        marks = (
            f'<rect x="{self._at(-margin)}" width="{100 * margin / self.reach:.1f}%" height="16"/>'
            '<line class="zero" x1="50%" x2="50%" y2="16"/>'
        )
        if new is not None and np.isfinite(new.low):
            marks += self._span(new, "new")
        marks += self._span(gain, "gain" if new is None else "pooled")
        if abs(gain.value) <= self.reach:
            marks += f'<circle cx="{self._at(gain.value)}" cy="8" r="{3 if new is None else 4}"/>'
        return _drawing(interval(gain, signed=True), 16, marks)

    def _span(self, estimate: Estimate, style: str) -> str:
        _, low, high = estimate
        ends = f'x1="{self._at(low)}" x2="{self._at(high)}"'
        arrows = [("0", "M0,8 l6,-4 v8 z")] * bool(low < -self.reach)
        arrows += [("100%", "M0,8 l-6,-4 v8 z")] * bool(high > self.reach)
        return f'<line class="{style}" {ends} y1="8" y2="8"/>' + "".join(
            f'<svg x="{place}"><path class="{style}" d="{shape}"/></svg>' for place, shape in arrows
        )

    def _at(self, value: float) -> str:
        return f"{50 + 50 * np.clip(value / self.reach, -1, 1):.1f}%"


def _drawing(title: str, height: int, marks: str) -> Html:
    return Html(
        f'<svg class="forest" role="img" width="100%" height="{height}">'
        f"<title>{escape(title)}</title>{marks}</svg>"
    )


def direction_and_size(gain: Estimate, margin: float) -> str:
    """A gain in words. "Probably" marks an interval that leaves the size open."""
    is_inside = -margin < gain.low and gain.high < margin
    if not (gain.low > 0 or gain.high < 0):
        return "the two are level, within the margin" if is_inside else "neither is clearly ahead"
    is_sure = is_inside or gain.low > margin or gain.high < -margin
    leader = "machine learning" if gain.value > 0 else "regression"
    size = "less" if abs(gain.value) < margin else "more"
    return f"{leader} is ahead, {'' if is_sure else 'probably '}by {size} than the margin"
