import pandas as pd
import pytest

from replication.report.results import select
from replication.studies.open_data import open_data_sets
from replication.studies.study import find_study

# Rows, and the scores of plain scikit-learn pipelines in five folds.
REFERENCE = {
    "sparcs_hip": (26_271, "auroc", {"logistic_splines": 0.785}),
    "diabetes130": (99_343, "auroc", {"logistic_splines": 0.660, "xgboost": 0.668}),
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
    rows = select(results, method="recommended", split="cv", metric=metric, subgroup=None)
    assert rows.set_index("model")["value"][list(expected)].to_dict() == pytest.approx(
        expected, abs=0.015
    )
