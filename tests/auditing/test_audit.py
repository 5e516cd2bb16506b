import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import replication as rp
from benchmarks.audit import DESIGNS, is_charged, planted, true_paper
from replication.auditing.figures import read_paper
from replication.cli import app
from replication.paths import ROOT
from replication.report.ledger import COLUMNS

FOREST = {"accuracy": "0.75", "sensitivity": "0.44", "specificity": "0.82"}
FROZEN = json.loads((Path(__file__).parent / "mlscorecheck.json").read_text())["cases"]


def audited(model, **top):
    return rp.audit({"patients": 9512, "events": 1675, "models": {"forest": model}} | top)


def differing(rows):
    return rows[rows["verdict"] == "differs"]


@pytest.mark.parametrize("cases", [FROZEN[:60], pytest.param(FROZEN[60:], marks=pytest.mark.slow)])
def test_verdicts_are_mlscorechecks(cases):
    """Of one test set they are the same. Over folds we allow more, never less."""
    assert {consistent for *_, consistent in cases} == {True, False}
    for patients, events, folds, model, consistent in cases:
        rows = audited(model, patients=patients, events=events, folds=folds)
        is_strict_fit = set(rows["verdict"]) == {"agrees"} and not rows["note"].any()
        assert is_strict_fit == consistent or (folds > 1 and is_strict_fit), (patients, model)


@pytest.mark.parametrize("tables", [40, pytest.param(1000, marks=pytest.mark.slow)])
def test_no_true_table_is_charged(tables):
    rng = np.random.default_rng(tables)
    for place in range(tables):
        paper, folds = true_paper(rng, DESIGNS[place % 4], most=3000)
        rate = f"{100 * paper['events'] / paper['patients']:.0f}%"
        told = {0: {"events": None}, 1: {"events": rate}}.get(place % 25, {"folds": folds})
        assert not is_charged(paper | told if place % 3 else paper), paper


def test_errors_planted_in_one_test_set_are_caught():
    rng = np.random.default_rng(0)
    papers = [true_paper(rng, DESIGNS[0], most=3000)[0] | {"folds": 1} for _ in range(30)]
    assert np.mean([is_charged(planted(paper, rng, 0.1)) for paper in papers]) > 0.9


@pytest.mark.parametrize(
    ("model", "reading"),
    [
        (FOREST | {"f1": "0.61"}, "macro F1"),
        (FOREST | {"f1": "0.76"}, "weighted F1"),
        (FOREST | {"accuracy": "0.63"}, "balanced accuracy"),
        (FOREST | {"sensitivity": "0.82", "specificity": "0.44"}, "without the event positive"),
        (
            {"accuracy": "0.835", "sensitivity": "0.524", "specificity": "0.87"},
            "positive predictive",
        ),
    ],
)
def test_the_reading_that_would_fit_is_named(model, reading):
    (note,) = differing(audited(model))["note"]
    assert reading in note


def test_a_generous_reading_is_noted_and_folds_of_one_rules_it_out():
    model = {"accuracy": "0.753", "sensitivity": "0.440", "specificity": "0.820", "f1": "0.389"}
    assert "mean over folds" in "".join(audited(model)["note"])
    assert differing(audited(model)).empty
    assert len(differing(audited(model, folds=1))) == 1


def test_no_count_of_ten_events_is_44_per_cent():
    assert len(differing(audited({"sensitivity": "0.44"}, events=10, folds=1))) == 1


def test_four_counts_are_checked_against_totals_and_measures():
    counts = {"tp": 635, "fp": "1,139", "fn": 533, "tn": 7302}
    rows = audited({"counts": counts, "sensitivity": "0.36", "accuracy": "0.83"}, patients=10129)
    assert rows["value"].round(2).tolist() == [9609, 1168, 0.54, 0.83]
    assert rows["verdict"].tolist() == ["cannot tell", "cannot tell", "differs", "agrees"]
    assert "positive predictive value" in rows["note"][2]


@pytest.mark.parametrize(
    ("patients", "events", "published"),
    [(100, 20, []), (110, 25, []), (110, "25%", []), (90, 20, ["90"]), (100, 25, ["25"]),
     (104, 25, ["25"]), (110, 19, ["19"]), (104, "25%", ["25%"])],
)  # fmt: skip
def test_four_counts_may_lack_patients_but_not_more_events_than_that(patients, events, published):
    counts = {"tp": 10, "fp": 10, "fn": 10, "tn": 70}
    rows = audited({"counts": counts}, patients=patients, events=events)
    assert differing(rows)["published"].tolist() == published


def test_no_reading_is_offered_for_one_of_many_figures_that_fail():
    counts = {"tp": 133, "fp": 68, "fn": 89, "tn": 298}
    model = {"counts": counts, "specificity": "0.78", "accuracy": "0.71", "ppv": "0.61"}
    assert differing(audited(model, patients=606, events=222, folds=1))["note"].tolist() == [""] * 3


def test_the_command_says_what_a_brier_score_is_set_against(tmp_path):
    paper = typed(tmp_path, "{auroc: 0.72, brier: 0.20}", "patients: 606\nevents: 222")
    assert "event rate alone scores 0.232" in CliRunner().invoke(app, ["audit", str(paper)]).output


def test_a_model_with_its_own_patients_does_not_take_everyones_events():
    model = {"patients": 1000, "accuracy": "0.63", "sensitivity": "0.44", "specificity": "0.82"}
    assert differing(audited(model)).empty
    assert len(differing(audited(model | {"accuracy": "0.90"}))) == 1


@pytest.mark.parametrize(
    ("model", "verdict", "note"),
    [
        ({"auroc": "0.70", "brier": "0.13"}, "agrees", ""),
        ({"auroc": "0.70", "brier": "0.25"}, "agrees", "worse than no model"),
        ({"auroc": "0.70", "brier": "0.02"}, "differs", "can score so well"),
        ({"auroc": "0.710 (0.696–0.724)"}, "agrees", ""),
        ({"auroc": "0.710 (0.709 to 0.711)"}, "cannot tell", "under half"),
        ({"auroc": "0.7100 (95% CI 0.7095-0.7105)", "folds": 1}, "differs", "repeated fits"),
        ({"auroc": "0.70", "parameters": 200}, "", "too few"),
        (FOREST | {"auroc": "0.99"}, "differs", ""),
    ],
)
def test_risks_are_set_against_the_events(model, verdict, note):
    row = audited(model).iloc[-1]
    assert (row["verdict"], bool(row["note"])) == (verdict, bool(note))
    assert note in row["note"]


def test_the_usual_width_is_hanley_and_mcneils():
    """Their worked example: an area of 0.893 from 51 and 58 patients has an SE of 0.032."""
    rows = audited({"auroc": "0.893 (0.83–0.96)"}, patients=109, events=51)
    assert rows["value"].iloc[-1] / 2 / 1.96 == pytest.approx(0.032, abs=0.001)


def test_a_figure_lies_in_its_own_interval_and_is_the_same_in_the_text():
    rows = audited(FOREST | {"auroc": "0.69 (0.70–0.73)"}, text={"forest": {"accuracy": "0.74"}})
    assert differing(rows)["published"].tolist() == ["0.69", "0.74"]
    assert differing(audited(FOREST, text={"forest": {"accuracy": "75.3%"}})).empty


@pytest.mark.parametrize("figure", [">0.99 (1.00–1.00)", "1.00 (0.98 to >0.99)"])
def test_a_bound_is_not_taken_for_a_value_in_an_interval(figure):
    assert differing(audited({"specificity": figure})).empty


def test_a_percentage_may_be_of_an_unstated_number_of_known_values():
    rows = {"a": "5000 (50)", "b": {"count": 5000, "percent": 50, "missing": 0}, "c": "5000 (45)"}
    found = rp.audit({"patients": 10576, "tables": {"Table 1": {"rows": rows}}})
    assert found["verdict"].tolist() == ["cannot tell", "differs", "differs"]


@pytest.mark.parametrize(
    ("table", "published"),
    [
        ({"rows": {"a": "821 (28)", "b": "821 (7.8%)", "c": "821 (7.7)"}}, ["28%"]),
        ({"rows": {"a": {"count": 5000, "percent": "50", "missing": 576}}}, []),
        ({"rows": {"a": 10577}}, ["10576"]),
        ({"groups": {"sex": {"F": "5,000 (50)", "M": "5,000 (50)", "Unknown": 576}}}, []),
        ({"groups": {"sex": {"F": "5,000 (50)", "M": "5,000 (50)", "N/A": "576 (5)"}}}, []),
        ({"groups": {"sex": {"F": "5,000 (50)", "M": "5,000 (50)", "Withheld": 576}}}, []),
        ({"groups": {"sex": {"F": "5,000 (100)", "M": 5576}}}, ["100%"]),
        ({"groups": {"sex": {"F": 5000, "M": 5000}}}, []),
        ({"groups": {"sex": {"F": 5000, "M": 5000, "Missing": 0}}}, ["10576"]),
        ({"groups": {"sex": {"F": 5000, "M": 6000}}}, ["10576"]),
        ({"groups": {"x": {"a": "3525 (33.4)", "b": "3525 (33.3)", "c": "3526 (33.3)"}}}, []),
        ({"mean": "8.5", "groups": {"x": {"a": [576, "20.1"], "b": [10000, "7.0"]}}}, ["8.5"]),
    ],
)
def test_a_descriptive_table(table, published):
    rows = rp.audit({"patients": 10576, "tables": {"Table 1": table}})
    assert differing(rows)["published"].tolist() == published


@pytest.mark.parametrize(
    ("formula", "verdicts"),
    [
        ({"printed": 9512, "equals": "10576 - 1064"}, ["agrees"]),
        ({"printed": 9511, "equals": "10576 - 1064"}, ["differs"]),
        ({"printed": "0.9", "equals": "10 * abs(0.70 - 0.8)"}, ["agrees"]),
        ({"printed": "0.8", "equals": "10 * abs(0.700 - 0.800)"}, ["differs"]),
        ({"printed": 140, "equals": "2 * 70. + 0.2 * -3."}, ["agrees"]),
        ({"printed": "0.34", "at_least": "sum(n) / 100", "where": {"n": [30, 40]}}, ["differs"]),
        ({"printed": "0.34", "at_most": "mean(n) / 100", "where": {"n": [30, 40]}}, ["agrees"]),
        ({"printed": ["30%", "50%"], "equals": "n / 100", "where": {"n": [30, 40]}}, ["agrees", "differs"]),
    ],
)  # fmt: skip
def test_a_formula_allows_for_rounding_but_not_in_counts(formula, verdicts):
    assert rp.audit({"formulas": {"it": formula}})["verdict"].tolist() == verdicts


def typed(tmp_path, model, top="patients: 9512\nevents: 1675"):
    (tmp_path / "paper.yml").write_text(f"{top}\nmodels:\n  forest: {model}\n", "utf-8")
    return tmp_path / "paper.yml"


@pytest.mark.parametrize(
    "text", ["0.70", ".70", "70%", "70 %", "70", '"0,70"', "0·70", "0.70 ± 0.01", "70% (68–72)"]
)
def test_a_figure_keeps_its_rounding_however_it_is_typed(text, tmp_path):
    model = read_paper(typed(tmp_path, f"{{AUC: {text}, f1: N/A}}", "patients:\u00a09,512")).models
    assert model["forest"].auroc.range() == pytest.approx((0.695, 0.705))


@pytest.mark.parametrize(
    ("model", "top", "message"),
    [
        ("{sensitivty: 0.4}", "patients: 90", "models.forest.*Did you mean 'sensitivity'"),
        ("{accuracy: 0,75}", "patients: 90", "a comma splits"),
        ("{accuracy: 75, ppv: 0.9}", "patients: 90", "Write % after"),
        ("{Accuracy: 75, Precision: 0.9 (0.5–1.3)}", "patients: 90", "Write % after"),
        ("{auroc: 0.7 (0.6, 0.8)}", "patients: 90", "a comma splits"),
        (
            "{}",
            "patients: 9\ntables: {T: {groups: {a: {b: [1,200, 4.0]}}}}",
            "line 2.*splits 1,200",
        ),
        ("{}", "patients: 9\ntables: {T: {groups: {a: {b: [9, 4,5]}}}}", "splits 4,5"),
        ("{}", "patients: 9\ntables: {T: {rows: {a: 1,200 (12.0)}}}", "splits 1,200"),
        ("{accuracy: 175}", "patients: 90", "neither from 0 to 1"),
        ("{accuracy: high}", "patients: 90", "'high' is not a figure"),
        ("{accuracy: nan}", "patients: 90", "'nan' is not a figure"),
        ("{accuracy: >0.9}", "patients: 90", "in quotes"),
        ("{recall: 0.4, sensitivity: 0.5}", "patients: 90", "comes twice"),
        ("{accuracy: 0.7}", "events: 9", "give `patients`"),
        ("{accuracy: 0.7}", "patients: 9.512", "not a count"),
        ("{accuracy: 0.7}", "patients: 90\nevents: 0.18", "not a count"),
        ("{accuracy: 0.7, events: 90}", "patients: 90", "fewer than `patients`"),
        ("{counts: {tp: 0, fn: 0, fp: 1, tn: 2}}", "", "with the event"),
        ("{auroc: 0.7}", "patients: 90", "nothing to check"),
        ("0.7", "patients: 90", "with keys"),
        ("{f1: 0.7}", "patients: 90\ntext: {forrest: {f1: 0.7}}", "Did you mean 'forest'"),
        ("{}", "patients: 9\nformulas: {a: {printed: 1, equals: 2 ** 9}}", "only \\+ - "),
        ("{}", "patients: 9\nformulas: {a: {printed: 1, equals: 1 / 0.0}}", "may be 0"),
        ("{}", "patients: 9\nformulas: {a: {printed: 1, equals: b}}", "has no 'b'"),
    ],
)
def test_what_cannot_be_read_is_refused(model, top, message, tmp_path):
    with pytest.raises(rp.Refusal, match=message):
        rp.audit(typed(tmp_path, model, top))


def test_the_command_prints_the_problem_and_writes_the_ledgers_columns(tmp_path):
    paper = typed(tmp_path, "{accuracy: 0.75, sensitivity: 0.44, specificity: 0.82, f1: 0.61}")
    result = CliRunner().invoke(app, ["audit", str(paper), "--out", str(tmp_path / "out.csv")])
    assert "2 checks find 1 problem" in result.output
    rows = pd.read_csv(tmp_path / "out.csv")
    assert list(rows) == COLUMNS
    assert rows["verdict"].tolist() == ["agrees", "differs"]
    assert "macro F1" in rows["claim"].iloc[1]


def test_the_manuals_examples_give_what_it_says(tmp_path):
    manual = (ROOT / "book" / "audit.md").read_text("utf-8")
    short, full = tmp_path / "short.yml", tmp_path / "full.yml"
    for path, text in zip((short, full), re.findall("(?s)```yaml\n(.*?)```", manual), strict=True):
        path.write_text(text, "utf-8")
    shown = re.search("(?s)checks.csv\n(.*?)```", manual)[1]
    assert CliRunner().invoke(app, ["audit", str(short)]).output.startswith(shown)
    assert differing(rp.audit(full))["note"].tolist() == [
        "It would fit as positive predictive value."
    ]
