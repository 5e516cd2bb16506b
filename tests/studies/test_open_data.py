import pandas as pd
import pytest

import replication as rp
from replication.evaluation.coefficients import pooled_coefficients
from replication.models import ProtocolLogistic
from replication.report.published import published
from replication.report.results import select
from replication.studies.open_data import open_data_sets
from replication.studies.study import find_study

# Rows, and the scores of plain scikit-learn pipelines in five folds.
REFERENCE = {
    "sparcs_hip": (26_271, "auroc", {"splines": 0.785}),
    "diabetes130": (99_343, "auroc", {"splines": 0.660, "xgboost": 0.668}),
    "gusto": (40_830, "auroc", {"splines": 0.819, "xgboost": 0.825}),
    "support2": (4_312, "auroc", {"splines": 0.85, "xgboost": 0.86}),
    "vitaldb": (6_361, "rmsle", {"ensemble": 0.585, "ridge": 0.645}),
}


@pytest.mark.parametrize("name", REFERENCE)
def test_the_mapping_finds_the_known_cohort(name, open_data):
    data = open_data_sets()[name]
    assert (
        len(find_study(data.study).read(open_data / data.file, data.mapping)) == REFERENCE[name][0]
    )


@pytest.mark.parametrize("name", REFERENCE)
def test_stored_results_lie_near_the_reference(name):
    _, metric, expected = REFERENCE[name]
    results = pd.read_csv(open_data_sets()[name].stored / "results.csv")
    rows = select(
        results,
        method="published" if metric == "rmsle" else "recommended",
        split="cv",
        metric=metric,
        subgroup=None,
    )
    assert rows.set_index("model")["value"][list(expected)].to_dict() == pytest.approx(
        expected, abs=0.015
    )


def test_a_chapter_on_an_open_cohort_gives_its_caveats_and_its_source(tmp_path, exhibits):
    rp.example_patients().to_csv(tmp_path / "rows.csv")
    (tmp_path / "mapping.yml").write_text(
        "{outcome: {column: died}, predictors: [age], patient: id}"
    )
    find_study("tripod").open(tmp_path / "rows.csv", tmp_path / "mapping.yml", "gusto").provenance()
    data, (shown,) = open_data_sets()["gusto"], map(repr, exhibits)
    assert all(part in shown for part in (data.about, data.credit, data.source.terms))


def test_the_published_gusto_fit_is_reproduced_to_its_last_digit(open_data):
    data = open_data_sets()["gusto"]
    cohort = find_study("tripod").read(open_data / data.file, data.mapping)
    X, printed = cohort.X, published("tripod")["gusto"]["coefficients"]
    terms = pd.get_dummies(X, prefix_sep=" = ", dtype=float)
    terms["sysbp up to 120"] = X["sysbp"].clip(upper=120)
    terms["pulse above 50"] = (X["pulse"] - 50).clip(lower=0)
    model = ProtocolLogistic("none", knots=0).fit(terms[list(printed)[1:]], cohort.y)
    assert pooled_coefficients(model, cohort)["value"].round(4).to_dict() == printed
