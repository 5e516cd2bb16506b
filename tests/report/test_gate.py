"""What the disclosure gate lets through, and what it keeps in the whole report."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from statsmodels.stats.proportion import proportion_confint

import replication as rp
from replication.extracts.screening import MIN_EVENTS
from replication.report import page
from replication.report.answers import equation_files
from replication.report.exhibits import Report
from replication.report.gate import Gate
from replication.report.gate_words import WITHHELD
from replication.report.record import YOUR_DATA
from replication.report.settings import Settings
from replication.runner.pages import through_the_gate


def report_on(cohort):
    return Report("question", YOUR_DATA, cohort, Settings())


def lines(markup):
    """Each line of a table, by its heading."""
    rows = [line.strip().split("\t") for line in repr(page.Html(markup)).splitlines()]
    return {heading: cells for heading, *cells in rows}


def by_age(cohort):
    columns = {"position": cohort.position, "patient": cohort.patient, "y": cohort.y}
    return pd.DataFrame(columns).assign(model="m", prediction=cohort.X["age"] / 150)


@pytest.mark.parametrize("seed", range(15))
def test_every_count_is_rounded_and_totals_add_up(seed, patients, cohort_of, exhibits):
    rng = np.random.default_rng(seed)
    patients = patients[: rng.integers(300, 600)].copy()
    for column, value in [("aid", "Exoskeleton"), ("aid", None), ("weight", None), ("stay", -1)]:
        patients.loc[rng.choice(len(patients), rng.integers(1, 11), replace=False), column] = value
    patients["rare"] = rng.random(len(patients)) < 0.04
    report = report_on(cohort_of(patients, predictors=["age", "aid", "weight", "rare"]))
    report.flow()
    report.table_one("Table 1")
    flow, table = (lines(own.shared) for own in exhibits)

    assert "Exoskeleton" in exhibits[1].markup
    assert not {"Exoskeleton", "Missing", "All other levels"} & table.keys()
    assert "Negative stay" not in flow
    assert flow["Rows in the file"] == flow["Analysed"]
    sizes = [int(re.search(r"n = (\d+)", heading)[1]) for heading in table["Variable"][:3]]
    assert int(flow["Analysed"][0]) == sizes[0] == sizes[1] + sizes[2]
    for level in ("Cane", "None", "Rare"):
        cells = [re.fullmatch(r"(\d+) \((.*)%\)", cell) for cell in table[level][:3]]
        for cell, size in zip(cells, sizes, strict=True):
            if cell:
                assert int(cell[1]) % 5 == 0
                assert int(cell[1]) > 10
                assert cell[2] == f"{100 * int(cell[1]) / size:.1f}"
        assert not all(cells) or int(cells[0][1]) == int(cells[1][1]) + int(cells[2][1])


def test_one_missing_value_hides_no_neighbour(patients, cohort_of, exhibits):
    patients.loc[0, "unit"] = None
    cohort = cohort_of(patients, predictors=["age", "unit"], subgroups=["unit"])
    report = report_on(cohort)
    report.table_one("Table 1")
    report.subgroups(rp.score_subgroups(by_age(cohort), cohort, "auroc", resamples=20))
    shared = lines("".join(own.shared for own in exhibits))
    for unit in ("North", "South", "West"):
        assert "hidden" not in shared[unit] + shared[f"Unit: {unit}"]
    assert "Missing" not in shared
    assert "Unit: Missing" not in shared


def test_patients_are_counted_and_not_rows(patients, cohort_of, exhibits):
    patients.loc[:59, ["id", "aid"]] = 1000, "Exoskeleton"
    patients.loc[60:89, ["id", "stay"]] = 1001, -1
    patients["frail"] = patients["id"] == 1000
    report = report_on(cohort_of(patients, predictors=["age", "aid", "frail"]))
    report.flow()
    report.table_one("Table 1")
    shared = lines("".join(own.shared for own in exhibits))
    assert "Negative stay" not in shared
    assert shared["Frail"][:3] == ["hidden"] * 3
    assert "Exoskeleton" not in shared


@pytest.mark.parametrize("spelling", ["St Marys", "St Mary's"])
def test_a_column_that_names_hospitals_is_not_listed(spelling, patients, cohort_of, exhibits):
    names = {"North": "St Marys", "South": "Northside", "West": "Royal"}
    patients["owner"] = patients["unit"].map(names)
    patients.loc[patients.index[patients["unit"] == "North"][:2], "owner"] = ["Royal", spelling]
    cohort = cohort_of(patients, predictors=["age", "owner"], subgroups=["owner"], site="unit")
    report = report_on(cohort)
    report.table_one("Table 1")
    report.subgroups(rp.score_subgroups(by_age(cohort), cohort, "auroc", resamples=20))
    report.say("Northside does best.")
    report.scores(rp.score_hospitals(by_age(cohort), cohort, "auroc", 20), "Each", by="subgroup")
    assert "Northside" in exhibits[0].markup
    assert not re.search("Mary|Northside|Royal|Hospital 1", "".join(own.shared for own in exhibits))


def test_dates_are_no_subgroups(patients, cohort_of, exhibits):
    patients["seen"] = np.resize(["2024-03-01", "2024-03-08"], len(patients))
    cohort = cohort_of(patients, subgroups=["seen"])
    report_on(cohort).subgroups(rp.score_subgroups(by_age(cohort), cohort, "auroc", resamples=20))
    assert "2024" in exhibits[-1].markup
    assert "2024" not in exhibits[-1].shared


def test_a_share_and_its_interval_come_from_rounded_counts(patients, cohort_of):
    gate = Gate(cohort_of(patients), 11)

    def shared(found, missed, false_alarms):
        y = np.repeat([1, 1, 0, 0], [found, missed, false_alarms, 200])
        risk = np.repeat([0.9, 0.1, 0.9, 0.1], [found, missed, false_alarms, 200])
        rows = rp.score(pd.DataFrame({"y": y, "prediction": risk}), ["sensitivity:0.5", "ppv:0.5"])
        return gate.scores(rows)[["value", "low", "high"]].to_numpy()

    wilson = proportion_confint(40, 60, method="wilson")
    assert shared(38, 22, 30)[0] == pytest.approx([40 / 60, *wilson], abs=0.003)
    assert np.array_equal(shared(38, 22, 30), shared(42, 19, 28))
    sensitivity, ppv = shared(38, 22, 3)
    assert np.isnan(ppv).all()
    assert not np.isnan(sensitivity).any()


def test_an_unknown_score_is_hidden(patients, cohort_of):
    rows = pd.DataFrame({"model": "m", "metric": ["oldest", "auroc"], "value": [103, 0.712345]})
    shown = Gate(cohort_of(patients), 11).scores(rows)
    assert shown["value"].tolist() == pytest.approx([np.nan, 0.712], nan_ok=True)


@pytest.mark.parametrize(
    ("whole", "shared"),
    [
        ("It has 1,234 patients (n = 58).", "It has 1,235 patients (n = 60)."),
        ("It has 3 patients. AUROC is 0.712.", f"AUROC is 0.712. {WITHHELD}"),
        ("Of 1 patient.", WITHHELD),
        ("There are 12 patients.", WITHHELD),
        ("Deaths: 4.", WITHHELD),
        ("Patient P123 died.", WITHHELD),
        ("It was 33.3% of them.", WITHHELD),
        ("The share is 0.133333.", WITHHELD),
        ("They came on 2024-03-01.", WITHHELD),
        ("They came on 1 March 2024.", WITHHELD),
        ("They came on 12.03.21.", WITHHELD),
        ("One had an Exoskeleton.", WITHHELD),
        ("It misses in 2 of the 12 hospitals, over 20 refits (95% interval), by day 3.", None),
        ("Right risks have an intercept of 0 and a slope of 1 (Riley et al., 2020).", None),
        ("It predicts “Dth30”.", None),
        ("Three patients were left out.", WITHHELD),
        ("It is missing for 2% of patients.", WITHHELD),
        ("In this group 3 patients died.", WITHHELD),
        ("Hoist is the best aid.", WITHHELD),
        (
            "It counts 28-day deaths in a 302-patient cohort.",
            "It counts 28-day deaths in a 300-patient cohort.",
        ),
        ("A patient could contribute more than one record.", None),
        ("By day 3 it holds 95% of stays, with one row a patient.", None),
        ("It uses “Two admissions” and “Score 30d”.", None),
    ],
)
def test_a_sentence_passes_if_each_number_is_known(whole, shared, patients, cohort_of):
    patients.loc[:2, "aid"] = "Exoskeleton"
    patients.loc[3, "aid"] = "hoist"
    cohort = cohort_of(
        patients, predictors=["age", "aid", "score_30d"], derive={"score_30d": "weight"}
    )
    gate = Gate(cohort, 11, ["Dth30", "Two admissions"])
    assert " ".join(gate.sentences(whole)) == (shared or whole)


def test_a_figure_passes_only_if_known_plots_drew_all_of_it(patients, cohort_of):
    cohort = cohort_of(patients)
    gate, risks = Gate(cohort, 11), by_age(cohort)
    assert gate.passes_figure(rp.plots.roc(risks))
    assert not gate.passes_figure(rp.plots.calibration(risks))
    few = pd.concat([risks[risks["y"] == 0], risks[risks["y"] == 1][:8]])
    assert not gate.passes_figure(rp.plots.roc(few))
    for is_first in (True, False):
        ax = rp.plots.panels() if is_first else rp.plots.roc(risks)
        ax.scatter(risks["prediction"], risks["y"])
        assert not gate.passes_figure(rp.plots.roc(risks, ax) if is_first else ax)
    titled = rp.plots.roc(risks)
    titled.set_title("From 2024-03-01")
    assert not gate.passes_figure(titled)


@pytest.mark.parametrize(("survivors", "is_shared"), [(4, False), (24, True)])
def test_no_coefficient_or_score_gives_a_cell_back(survivors, is_shared):
    died = [0] * survivors + [1] * (60 - survivors) + [1, 0, 0] * 80
    frame = pd.DataFrame({"dialysis": [1] * 60 + [0] * 240, "died": died})
    frame["age"] = np.random.default_rng(0).integers(20, 90, 300)
    for predictors in (["dialysis"], ["dialysis", "age"]):
        cohort = rp.Cohort.from_frame(frame, outcome="died", predictors=predictors)
        learners = {"forest": None, "xgboost": rp.models.boosted_trees(depths=[1])}
        result = rp.compare_models(cohort, learners, folds=rp.k_folds(cohort, 2), keep="lines")
        gate, ratios = Gate(cohort, 11), rp.effect_ratios(result.model.estimator, cohort)
        assert bool(equation_files(result.model, "Death", {}, gate)) == is_shared
        assert ("odds_ratio:dialysis" in set(gate.scores(ratios)["metric"])) == is_shared
        # With one flag alone, the scores are functions of the four cells.
        assert gate.scores(result.scores)["hidden"].all() == (
            not is_shared and len(predictors) == 1
        )


@pytest.mark.parametrize(("survivors", "is_withheld"), [(4, True), (24, False)])
def test_a_nearly_empty_report_says_why(survivors, is_withheld, exhibits):
    died = [0] * survivors + [1] * (60 - survivors) + [1, 0, 0] * 80
    frame = pd.DataFrame({"dialysis": [1] * 60 + [0] * 240, "died": died})
    report = report_on(rp.Cohort.from_frame(frame, outcome="died", predictors=["dialysis"]))
    report.provenance()
    (opening,) = exhibits
    assert opening.shared.count("Nearly every score") == is_withheld
    assert opening.markup.count("Nearly every score") == is_withheld
    # It comes from the width of an interval, and so from the same cells.
    needed = pd.DataFrame({"model": "given", "metric": ["patients_needed:auroc"], "value": 4321})
    assert report.gate.scores(needed)["hidden"].all() == is_withheld


def test_a_shared_equation_holds_nobodys_value(patients, cohort_of):
    patients.loc[0, "weight"] = 131.37
    cohort = cohort_of(patients, predictors=["age", "weight"])
    learners = {"forest": None, "xgboost": rp.models.boosted_trees(depths=[1])}
    final = rp.compare_models(cohort, learners, folds=rp.k_folds(cohort, 2), keep="lines").model
    spread = final.rules.seen["weight"].spread
    assert spread.low % 1 == spread.high % 1 == 0
    files = equation_files(final, "Stay", {}, Gate(cohort, 11))
    assert len(files) == 2
    assert "131.37" not in "".join(files.values())


def test_only_stamped_outputs_reach_the_shared_page():
    def shown(markup, **stamp):
        data, metadata = {"text/html": markup}, {"text/html": stamp}
        return nbformat.v4.new_output("display_data", data, metadata=metadata)

    outputs = [
        nbformat.v4.new_output("stream", text="Ada Lovelace"),
        shown("<table>Ada Lovelace</table>"),
        shown("<p>Ada Lovelace</p>", shared="<p>Somebody</p>"),
        shown("<p>Everybody</p>", shared=True),
    ]
    cells = [
        nbformat.v4.new_markdown_cell("# My own model"),
        nbformat.v4.new_markdown_cell("We left out 3 patients."),
        nbformat.v4.new_code_cell("drop('Ada Lovelace')", outputs=outputs),
    ]
    text = nbformat.writes(through_the_gate(nbformat.v4.new_notebook(cells=cells)))
    assert not re.search("Lovelace|3 patients", text)
    assert all(part in text for part in ("My own model", "Somebody", "Everybody", WITHHELD))


@pytest.mark.parametrize("seed", range(5))
def test_no_curve_gives_the_exact_event_rate(seed):
    rng = np.random.default_rng(seed)
    events, others = 5 * rng.integers(10, 40, 2)
    more = rng.choice([-2, -1, 1, 2])
    y = np.repeat([1, 0], [events + more, others - more])
    risks = pd.DataFrame({"y": y, "prediction": rng.beta(2 + y, 3)})
    everyone = rp.plots.decision_curves(risks).lines[1]
    (threshold, benefit), guessing = (
        everyone.get_xydata()[0],
        rp.plots.precision_recall(risks).lines,
    )
    rounded = events / (events + others)
    assert benefit * (1 - threshold) + threshold == pytest.approx(rounded)
    assert guessing[0].get_ydata()[-1] == pytest.approx(rounded, abs=1e-3)
    pyplot.close("all")


def test_a_few_excluded_rows_leave_no_trace(patients, cohort_of, exhibits):
    for young in (0, 3):
        frame = patients.assign(age=patients["age"].mask(patients.index < young, 12))
        report_on(cohort_of(frame, where="age >= 18")).flow()
    nobody, few = exhibits
    assert nobody.markup != few.markup
    assert lines(nobody.shared).keys() == lines(few.shared).keys()


def test_an_equation_tells_neither_the_longest_stay_nor_the_shortest():
    X = pd.DataFrame({"age": np.arange(100.0)})
    limits = [
        rp.models.PenalisedDaysRegression().fit(X, np.r_[ends, [5] * 98]).equation_.limits
        for ends in ([0, 8], [1, 9], [2, 11])
    ]
    assert limits[0] == limits[1] == limits[2]


def test_a_published_analysis_takes_whole_patients_and_says_so(patients, cohort_of, exhibits):
    report = report_on(cohort := cohort_of(patients))
    assert report.sample_of(cohort, len(cohort)) is cohort
    assert not exhibits

    sample = report.sample_of(cohort, 203)
    assert 195 < len(sample) <= 203
    assert cohort.patient.isin(sample.patient).sum() == len(sample)
    assert sample.flow["Not drawn"] == len(cohort) - len(sample)
    (said,) = exhibits
    assert f"takes {len(sample)} rows at random" in said.markup
    assert f"takes {5 * round(len(sample) / 5)} rows at random" in said.shared
    assert WITHHELD not in said.shared


def test_a_sample_of_a_rare_outcome_grows_until_it_has_enough_events(exhibits):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(60, 9, 20_000), "died": rng.random(20_000) < 0.005})
    cohort = rp.Cohort.from_frame(frame, outcome="died", predictors=["age"])
    sample = report_on(cohort).sample_of(cohort, 1000)
    assert MIN_EVENTS <= sample.y.sum() < cohort.y.sum()
    assert len(exhibits) == 1


def test_an_effect_that_is_rare_in_the_sample_is_not_shared(exhibits):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"rare": rng.random(8000) < 0.01, "died": rng.random(8000) < 0.4})
    cohort = rp.Cohort.from_frame(
        frame.assign(age=rng.normal(60, 9, 8000)), outcome="died", predictors=["age", "rare"]
    )
    report, rows = (
        report_on(cohort),
        pd.DataFrame({"metric": ["odds_ratio:rare"], "value": 1.2, "low": 0.8, "high": 1.9}),
    )
    assert report.gate.scores(rows)["value"].notna().any()
    report.sample_of(cohort, 1000)
    assert not report.gate.scores(rows)["value"].notna().any()
