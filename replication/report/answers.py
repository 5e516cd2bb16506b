"""The plain sentence that opens a chapter."""

from replication.evaluation.comparison import Comparison
from replication.report import page
from replication.report.chapter import Chapter
from replication.report.names import metric_name, model_name

_PHRASES = {
    "better": "{model} is better than {baseline}",
    "worse": "{model} is worse than {baseline}",
    "equivalent": "{model} is equivalent to {baseline}, within {margin} of {metric}",
    "cannot tell": "there are too few patients to tell whether {model} beats {baseline}",
}


def answer(
    chapter: Chapter, comparison: Comparison, subject: str, *cautions: str, **keys: object
) -> page.Html:
    """Judges `comparison`, whose scores must be recorded as recommended under `keys`."""
    metric = metric_name(comparison.metric)
    verdict = _PHRASES[comparison.verdict].format(
        model=subject,
        baseline=model_name(comparison.baseline),
        margin=f"{comparison.margin:g}",
        metric=metric,
    )
    keys = {
        "method": "recommended",
        "split": "cv",
        "landmark": None,
        "metric": comparison.metric,
    } | keys
    ours, theirs = (
        page.number(chapter.results.estimate(model=model, **keys).value)
        for model in (comparison.model, comparison.baseline)
    )
    value, low, high = (page.number(part, signed=True) for part in comparison.difference)
    about = f" for “{chapter.outcome}”" * chapter.one_of_several
    sentence = f"In {chapter.source.title}{about}, {verdict}."
    evidence = [
        f"{metric} is {ours} for {model_name(comparison.model)} against {theirs}: a difference of "
        f"{value} (95% interval {low} to {high})."
    ]
    if comparison.verdict == "better" and comparison.gain.low < comparison.margin:
        evidence.append(f"The gain may be smaller than the margin of {comparison.margin:g}.")
    evidence += filter(None, cautions)
    if chapter.synthetic:
        evidence.append("How we built the simulator decides this, so it is no test of the paper.")
    chapter.answers[chapter.outcome] = " ".join([sentence, *evidence])
    content = page.prose(sentence, style="verdict") + page.prose(*evidence, style="evidence")
    return page.Html(f'<div class="answer">{content.markup}</div>')
