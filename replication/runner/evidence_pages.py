"""What the book says of the panel as a whole. Every number comes from the stored aggregates."""

import numpy as np
import pandas as pd

from replication.evaluation.intervals import Estimate
from replication.evaluation.pooling import Pooled
from replication.plots import panel as plots
from replication.report import page
from replication.report.forests import Scale
from replication.report.published import published
from replication.runner.claim_pages import TESTS, findings, front, gain_in_words, gains_by_test
from replication.studies.evidence import (
    LARGE_ROWS,
    MARGINS,
    METRICS,
    Evidence,
    PlannedClaim,
    caught_up,
    closest,
    planned_claims,
    pooled,
)
from replication.studies.open_data import open_cohorts
from replication.studies.study import find_study
from replication.wording import capital, interval, listing, metric_name, model_name, number

CONTEST = ("machine_learning", "regression")
STEPS = [("splines", "lines"), ("interactions", "splines"), CONTEST]
SCALES = {"event": Scale(0.1), "days": Scale(0.05), "stays": Scale(0.25)}
_KINDS = {"event": "An event", "days": "A stay", "stays": "The days left"}
_EVERY_COHORT = "All cohorts"
_OVER_LINES = ("machine_learning", "lines")
_RUNGS = {
    "Straight lines, over a constant": ("lines", "constant"),
    "Curves, over straight lines": STEPS[0],
    "Interactions, over curves": STEPS[1],
    "Machine learning, over straight lines": _OVER_LINES,
    "Machine learning, over the best regression": CONTEST,
}
# Beside other studies' models, their names in a chapter would not say enough.
_NAMES = {
    "regression": "the best regression",
    "logistic_oversampled": "oversampled logistic regression",
    "logistic_full": "the protocol's full model",
    "logistic_backward": "the protocol's stepwise model",
    "logistic_lasso": "the protocol's LASSO",
}
_BANDS = {"Under 300": (0, 299), "300 to 999": (300, 999), "1,000 or more": (1000, np.inf)}
_CALIBRATED = [
    "logistic_grouped", "logistic_oversampled", "oversampled_forest", "logistic_full",
    "logistic_backward", "logistic_lasso", "regression", "machine_learning",
]  # fmt: skip


def fragments(evidence: Evidence, studies: list[str]) -> dict[str, page.Html]:
    by_claim = {f"claim-{s}": _claim(evidence, claim) for s, claim in planned_claims().items()}
    return by_claim | {
        "claims": front(evidence, studies),
        "extent": _extent(evidence),
        "ladder": _ladder(evidence),
        "size": _size(evidence),
        "curves": _curves(evidence),
        "calibration": _calibration(evidence),
        "seeds": seeds(evidence, Evidence(evidence.folder, 1)),
    }


def cohort_title(name: str) -> str:
    title = open_cohorts()[name].title.removeprefix("the ")
    return title if title[1].isupper() else capital(title)


def cohort_link(name: str) -> page.Html:
    return page.link(f"cohort-{name}.html", cohort_title(name))


def models_name(*models: str) -> str:
    """One model, or one against another."""
    return capital(" against ".join(_NAMES.get(model) or model_name(model) for model in models))


def _extent(evidence: Evidence) -> page.Html:
    own = {r.question.data.name: r for r in evidence.results}
    sources = {r.question.data.shares or name for name, r in own.items()}
    rows = pd.Series([r.found["rows"] for r in own.values()])
    predictors = pd.Series([r.patients["predictors"] for r in own.values()])
    return page.prose(
        f"Of {len(open_cohorts())} cohorts, {len(own)} were analysed. They come from {len(sources)}",
        f"independent sources, and give {rows.sum():,} rows after the largest are cut. The median",
        f"cohort has {rows.median():,.0f} rows and {predictors.median():.0f} predictors, and none",
        f"has over {predictors.max()} predictors.",
        *(f"Not analysed: {_question_title(n)}. {why}" for n, why in evidence.unanalysed.items()),
    )


def _claim(evidence: Evidence, claim: PlannedClaim) -> page.Html:
    paper, tests = published(claim.study), gains_by_test(evidence, claim)
    content = page.prose(f"“{paper['conclusion']}.”", paper.get("premise", ""), style="subheading")
    content += page.prose(*findings(evidence, claim))
    for test, pair in zip(TESTS.values(), (claim.published, claim.fair), strict=True):
        content += _pooled_table(claim, tests[test], f"{test}. {models_name(*pair)}")
    further = {pair: pooled(evidence.gains(claim.kind, pair)).average for pair in claim.further}
    content += page.prose(
        *(
            f"{models_name(*pair)}: {gain_in_words(own, claim.kind)}."
            for pair, own in further.items()
        )
    )
    return content + page.folded("The forest plot, cohort by cohort", _forest(claim, tests))


def _pooled_table(claim: PlannedClaim, cohorts: pd.DataFrame, caption: str) -> page.Html:
    scale, margin, rows = SCALES[claim.kind], MARGINS[claim.kind], []
    for subset, (count, found) in _subsets(claim, cohorts).items():
        gain, new = found.average, found.new
        cells = [scale.strip(gain, margin, new), interval(gain, signed=True), _range(new)]
        cells.append(page.badge(capital(claim.verdict(gain))))
        too_few = ["", "–", "–", "Too few"]
        rows.append(
            [subset, f"{count} ({found.groups})", *(cells if found.groups > 1 else too_few)]
        )
    rows.append(["", "", scale.axis(), "", "", ""])
    gain_in = f"Gain in {metric_name(METRICS[claim.kind])}"
    columns = ["Pooled over", "Cohorts (sources)", "", gain_in, "A further source", "Verdict"]
    return page.table(pd.DataFrame(rows, columns=columns), caption)


def _subsets(claim: PlannedClaim, cohorts: pd.DataFrame) -> dict[str, tuple[int, Pooled]]:
    parts = {
        _EVERY_COHORT: cohorts,
        "The closest patients": closest(cohorts, claim.study),
        f"Over {LARGE_ROWS:,} rows": cohorts[cohorts["rows"] > LARGE_ROWS],
    }
    found = {name: (len(part), pooled(part)) for name, part in parts.items()}
    return found | {"All, weighted equally": (len(cohorts), pooled(cohorts, equal=True))}


def _forest(claim: PlannedClaim, tests: dict[str, pd.DataFrame]) -> page.Html:
    scale, margin = SCALES[claim.kind], MARGINS[claim.kind]
    by_size = [own.sort_values("rows", ascending=False, kind="stable") for own in tests.values()]
    near, rows = set(closest(by_size[0], claim.study)["cohort"]), []
    for pair in zip(*(own.itertuples() for own in by_size), strict=True):
        name = pair[0].cohort
        row = [cohort_link(name) + page.Html("\u00a0★" * (name in near)), f"{pair[0].rows:,}"]
        for own in pair:
            gain = Estimate(own.value, own.low, own.high)
            row += [scale.strip(gain, margin), number(gain.value, signed=True)]
        rows.append(row)
    total: list[str | page.Html] = ["Pooled", ""]
    axes: list[str | page.Html] = ["", ""]
    columns = ["Cohort", "Rows"]
    for test, cohorts in tests.items():
        gain, new, *_ = pooled(cohorts)
        total += [scale.strip(gain, margin, new), number(gain.value, signed=True)]
        axes += [scale.axis(), ""]
        columns += [test, "Gain"]
    return page.table(
        pd.DataFrame([*rows, total, axes], columns=columns),
        f"Machine learning's gain in {metric_name(METRICS[claim.kind])}, with its 95% interval",
        "A star marks the cohorts closest to the paper's patients.",
    )


def _ladder(evidence: Evidence) -> page.Html:
    # A rung that adds nothing has no error either, and by precision it would outweigh all others.
    means = {
        f"{words}, {metric_name(METRICS[kind])}": {
            step: interval(pooled(evidence.gains(kind, pair), equal=True).average, signed=True)
            for step, pair in _RUNGS.items()
        }
        for kind, words in _KINDS.items()
    }
    content = page.table(
        pd.DataFrame(means).reset_index(names="Step"), "The mean gain of each step"
    )
    wins = [own for own in evidence.results if own.gain(_OVER_LINES).low > 0]
    fair = [own.gain(CONTEST) for own in evidence.results]
    content += page.prose(
        f"Taken one at a time, machine learning clearly beats straight lines in {len(wins)} of",
        f"{len(fair)} analyses. It clearly beats the best regression in",
        f"{sum(gain.low > 0 for gain in fair) or 'none'}, and clearly loses to it in",
        f"{sum(gain.high < 0 for gain in fair) or 'none'}. With no true difference, up to one",
        "analysis in forty would do each by chance.",
    )
    rows = [
        [cohort_link(own.question.data.name), metric_name(METRICS[own.kind])]
        + [interval(own.gain(pair), signed=True) for pair in (_OVER_LINES, *STEPS)]
        for own in wins
    ]
    columns = [
        "Cohort",
        "Measure",
        "Its gain",
        "Curves",
        "Interactions",
        "Over the best regression",
    ]
    caption = "Where machine learning clearly beats straight lines"
    return content + page.table(pd.DataFrame(rows, columns=columns), caption) if rows else content


def _size(evidence: Evidence) -> page.Html:
    pairs = {
        "Untuned XGBoost against logistic regression": planned_claims()["lumbar"].published,
        "The fair contest": CONTEST,
    }
    gains = {title: evidence.gains("event", pair) for title, pair in pairs.items()}
    rows = []
    for band, limits in _BANDS.items():
        parts = [own[own["events"].between(*limits)] for own in gains.values()]
        cells = [interval(pooled(part).average, signed=True) for part in parts]
        rows.append([band, str(len(parts[0])), *cells])
    return page.figure(
        plots.gain_by_events(gains, MARGINS["event"]),
        "Machine learning's gain in each cohort, against its number of events.",
        "Lines are 95% intervals, and the grey band is the margin.",
    ) + page.table(
        pd.DataFrame(rows, columns=["Events", "Cohorts", *gains]),
        "The pooled gain in AUROC, by size",
    )


def _curves(evidence: Evidence) -> page.Html:
    if not evidence.curves:
        return page.Html()
    rows, again = [], Evidence(evidence.folder, 1).curves

    def level_from(curve: pd.DataFrame | None) -> str:
        if curve is None:
            return "Not run"
        size = caught_up(curve)
        return f"{size:,} rows, {curve['events'][size]:,.0f} events" if size else "Not yet"

    for name, curve in evidence.curves.items():
        sizes = [level_from(curve), level_from(again.get(name)), f"{curve.index[-1]:,}"]
        rows.append([cohort_link(name), *sizes, interval(curve.iloc[-1], signed=True)])
    columns = ["Cohort", "Caught up from", "With the second seed", "Most rows", "Gain there"]
    return page.figure(
        plots.gain_by_rows(
            {cohort_title(n): c for n, c in evidence.curves.items()}, MARGINS["event"]
        ),
        "The gain of tuned XGBoost over the best regression, as both learn from more rows.",
        "The blue band is a 95% interval, and the grey one is the margin.",
    ) + page.table(pd.DataFrame(rows, columns=columns), "Where trees catch up")


def _calibration(evidence: Evidence) -> page.Html:
    rows, slopes, missed = [], {}, {}
    for model in _CALIBRATED:
        intercept = evidence.calibration(model, "calibration_intercept")
        level, slope = pooled(intercept), pooled(evidence.calibration(model, "calibration_slope"))
        missed[model] = ((intercept["low"] > 0) | (intercept["high"] < 0)).sum()
        slopes[model] = interval(slope.average, 2)
        cells = [interval(level.average, 2, signed=True), f"{missed[model]} of {len(intercept)}"]
        rows.append([models_name(model), *cells, slopes[model], _range(slope.new, 2, False)])
    columns = ["Model", "Intercept", "Clearly not 0", "Slope", "Slope in a further source"]
    return page.prose(
        "With oversampling, logistic regression's risks are clearly too high or too low in",
        f"{missed['logistic_oversampled']} of {len(intercept)} cohorts. Without it they are in",
        f"{missed['logistic_grouped'] or 'none'}. The pooled slope is {slopes['logistic_full']} with",
        f"all variables, {slopes['logistic_backward']} after stepwise selection, and",
        f"{slopes['logistic_lasso']} with the LASSO.",
    ) + page.table(pd.DataFrame(rows, columns=columns), "Calibration, pooled over the cohorts")


def seeds(first: Evidence, second: Evidence) -> page.Html:
    """Both seeds are pooled over the cohorts that the second has reached."""
    rows, changes, verdicts = [], [], 0
    for claim in planned_claims().values():
        title, before = capital(find_study(claim.study).title), gains_by_test(first, claim)
        for test, again in gains_by_test(second, claim).items():
            same = before[test][before[test]["cohort"].isin(again["cohort"])]
            both = (_subsets(claim, own).items() for own in (same, again))
            for (subset, (count, one)), (_, (_, other)) in zip(*both, strict=True):
                if one.groups < 2:
                    continue
                verdicts += 1
                was, now = claim.verdict(one.average), claim.verdict(other.average)
                if was != now:
                    where = f"{title}, {test.lower()}, {subset.lower()}"
                    changes.append(f"{where}: “{was}” becomes “{now}”.")
                if subset == _EVERY_COHORT:
                    gains = [interval(own.average, signed=True) for own in (one, other)]
                    cells = [str(count), gains[0], capital(was), gains[1], capital(now)]
                    rows.append([f"{title}: {test.lower()}", *cells])
    if not rows:
        return page.prose("No second seed has been run.")
    lacking = [_question_title(name) for name in second.unanalysed if name not in first.unanalysed]
    columns = ["Claim", "Cohorts", "Seed 0", "Verdict", "Seed 1", "Verdict"]
    return page.prose(
        f"The second seed was not run on {listing(lacking)}, so here both leave those out."
        if lacking
        else "The second seed was run on every cohort.",
        f"Of the {verdicts} pooled verdicts, those of subsets included, it changes",
        f"{len(changes) or 'none'}.",
        *changes,
    ) + page.table(pd.DataFrame(rows, columns=columns), "The pooled gains under two seeds")


def _range(new: Estimate, digits: int = 3, signed: bool = True) -> page.Html:
    ends = "\u00a0to\u00a0".join(number(end, digits, signed) for end in new[1:])
    return page.Html("–" if np.isnan(new.low) else f"<small>{ends}</small>")


def _question_title(name: str) -> str:
    data = next(d for d in open_cohorts().values() if name in (q.name for q in d.questions))
    return data.title + " (second outcome)" * (name != data.name)
