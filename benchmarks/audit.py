"""How often `audit` charges a true table, and how often it catches a planted error.

python -m benchmarks.audit [TABLES] [SEED]
python -m benchmarks.audit freeze    # with mlscorecheck installed: its answers, for the tests
"""

import json
import sys
from collections.abc import Iterator
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from importlib.metadata import version

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import rankdata, t

import replication as rp
from replication.paths import ROOT

CALLS = ["accuracy", "sensitivity", "specificity", "ppv", "npv", "f1"]
DESIGNS = ["one test set", "stratified folds", "plain folds", "a threshold for each fold"]


def scores_of(y: np.ndarray, risk: np.ndarray, threshold: float) -> dict[str, float]:
    """Worked out apart from the library. A share of nobody is 0, as in scikit-learn."""
    call = risk >= threshold

    def share(hits: np.ndarray) -> float:
        return hits.mean() if len(hits) else 0

    def f1(y: np.ndarray, call: np.ndarray) -> float:
        return 2 * (y & call).sum() / max(y.sum() + call.sum(), 1)

    events, others = y.sum(), (~y).sum()
    wins = rankdata(risk)[y].sum() - events * (events + 1) / 2
    return {
        "accuracy": share(y == call),
        "sensitivity": share(call[y]),
        "specificity": share(~call[~y]),
        "ppv": share(y[call]),
        "npv": share(~y[~call]),
        "f1": f1(y, call),
        "f1_macro": (f1(y, call) + f1(~y, ~call)) / 2,
        "auroc": wins / (events * others) if events and others else np.nan,
        "brier": ((y - risk) ** 2).mean(),
    }


def youden(y: np.ndarray, risk: np.ndarray) -> float:
    order = np.argsort(-risk)
    gain = np.cumsum(np.where(y[order], 1 / max(y.sum(), 1), -1 / max((~y).sum(), 1)))
    return risk[order][gain.argmax()]


def delong_error(y: np.ndarray, risk: np.ndarray) -> float:
    ranks = rankdata(risk)
    parts = [(ranks[own] - rankdata(risk[own])) / (~own).sum() for own in (y, ~y)]
    return np.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))


def true_paper(rng: np.random.Generator, design: str, most: int = 20_000) -> tuple[dict, int]:
    """A model's true scores on 60 patients or more, printed in one of the usual ways."""
    n = int(np.exp(rng.uniform(np.log(60), np.log(most))))
    events = int(np.clip(n * np.exp(rng.uniform(np.log(0.02), np.log(0.7))), 10, n - 10))
    y, gap = np.arange(n) < events, rng.uniform(0.3, 3)
    risk = expit(gap * (rng.normal(size=n) + gap * (y - 0.5)) + rng.uniform(-3, 0))
    threshold = np.quantile(risk, rng.uniform(0.2, 0.98))
    k = 1 if design == "one test set" else int(rng.choice([3, 5, 10]))
    fold = rng.permutation(n) % k if design == "plain folds" else np.arange(n) % k
    parts = [(y[fold == f], risk[fold == f]) for f in range(k)]
    own = design == "a threshold for each fold"
    by_fold = pd.DataFrame([scores_of(*p, youden(*p) if own else threshold) for p in parts])
    scores = by_fold.mean()
    half = 1.96 * delong_error(y, risk) if k == 1 else t.ppf(0.975, k - 1) * by_fold["auroc"].sem()

    digits, percent = int(rng.choice([2, 3, 4], p=[0.5, 0.4, 0.1])), rng.random() < 0.3
    rule = rng.choice([ROUND_HALF_UP, ROUND_HALF_EVEN, ROUND_DOWN, "twice"], p=[0.4, 0.4, 0.1, 0.1])

    def printed(value: float) -> str:
        exact = Decimal(f"{np.clip(value, 0, 1):.12f}")
        if rule == "twice":
            exact = exact.quantize(Decimal(10) ** -(digits + 1), ROUND_HALF_UP)
        rounded = exact.quantize(Decimal(10) ** -digits, ROUND_HALF_UP if rule == "twice" else rule)
        return f"{rounded.scaleb(2):f}%" if percent else f"{rounded:f}"

    model: dict = {name: printed(value) for name, value in scores.items()}
    model["auroc_interval"] = [printed(scores["auroc"] + side * half) for side in (-1, 1)]
    return {"patients": n, "events": events, "models": {"model": model}}, k


def planted(paper: dict, rng: np.random.Generator, error: float) -> dict:
    """One of the measures of a call, moved up or down."""
    model, name = dict(paper["models"]["model"]), rng.choice(CALLS)
    scale = 100 if "%" in model[name] else 1
    text = model[name].rstrip("%")
    moves = [m for m in (-error, error) if 0 <= float(text) / scale + m <= 1]
    moved = float(text) + scale * rng.choice(moves)
    model[name] = f"{abs(moved):.{len(text.partition('.')[2])}f}" + "%" * (scale > 1)
    return paper | {"models": {"model": model}}


def is_charged(paper: dict) -> bool:
    return bool((rp.audit(paper)["verdict"] == "differs").any())


def noticed(paper: dict) -> dict[str, bool]:
    rows = rp.audit(paper)
    caught = (rows["verdict"] == "differs").any()
    return {"caught": caught, "or noted": caught or rows["note"].str.startswith("It fits").any()}


def trials(tables: int, seed: int) -> Iterator[dict]:
    rng = np.random.default_rng(seed)
    for place in range(tables):
        design = DESIGNS[place % len(DESIGNS)]
        paper, folds = true_paper(rng, design)
        told = bool(rng.integers(2))
        paper |= {"folds": folds} if told else {}
        error = float(rng.choice([0.02, 0.05, 0.1]))
        yield {
            "design": design,
            "folds given": told,
            "events": "under 100" if paper["events"] < 100 else "100 or more",
            "false charge": is_charged(paper),
            "error": error,
            **noticed(planted(paper, rng, error)),
        }


def main(tables: int = 2000, seed: int = 0) -> None:
    found = pd.DataFrame(trials(tables, seed))
    print(found.groupby("design")["false charge"].agg(["size", "sum"]))
    exact = (found["design"] == DESIGNS[0]) & found["folds given"]
    found["read as"] = np.where(exact, "folds: 1", "perhaps folds")
    print(found.pivot_table(["caught", "or noted"], ["read as", "events"], "error").round(2))


def freeze() -> None:
    """Half the cases have one figure moved by a few of its last digit, where verdicts are close."""
    from mlscorecheck.check import binary

    rng, cases = np.random.default_rng(0), []
    theirs = dict(zip(CALLS, ["acc", "sens", "spec", "ppv", "npv", "f1p"], strict=True))
    for place in range(500):
        folds, digits = 5 if place % 5 == 0 else 1, int(rng.choice([2, 3, 4]))
        events, others = int(rng.integers(20, 300)), int(rng.integers(30, 1500))
        y = np.arange(events + others) < events
        risk = expit(rng.normal(size=len(y)) + 1.5 * y - 1)
        scores = pd.DataFrame([scores_of(y[f::folds], risk[f::folds], 0.5) for f in range(folds)])
        # Its test of a mean over folds takes only the measures that are linear in the counts.
        names = CALLS[:3] if folds > 1 else rng.choice(CALLS, rng.integers(3, 7), replace=False)
        printed = scores.mean()[names].round(digits)
        printed[rng.choice(names)] -= place % 2 * rng.integers(1, 4 * folds) * 10.0**-digits
        given = {"scores": printed.rename(theirs).to_dict(), "eps": 0.5 * 10.0**-digits}
        sizes = {"p": events, "n": others}
        if folds == 1:
            found = binary.check_1_testset_no_kfold(testset=sizes, **given)
        else:
            parts = [{"p": int(y[f::5].sum()), "n": int((~y[f::5]).sum())} for f in range(5)]
            found = binary.check_1_dataset_known_folds_mos(
                dataset=sizes, folding={"folds": parts}, verbosity=0, timeout=120, **given
            )
        model = {name: f"{value:.{digits}f}" for name, value in printed.items()}
        cases.append([len(y), events, folds, model, not found["inconsistency"]])
    lines = ",\n".join(map(json.dumps, cases))
    (ROOT / "tests" / "auditing" / "mlscorecheck.json").write_text(
        f'{{"version": "{version("mlscorecheck")}", "cases": [\n{lines}\n]}}\n'
    )


if __name__ == "__main__":
    freeze() if sys.argv[1:] == ["freeze"] else main(*map(int, sys.argv[1:]))
