import nbformat
import numpy as np
import pandas as pd
import pytest

import replication as rp
from replication.evaluation.description import pooled_levels
from replication.paths import NOTEBOOKS
from replication.report.published import published
from replication.report.settings import named_predictors
from replication.studies.craniotomy import STUDY

CELLS = [
    cell
    for cell in nbformat.read(NOTEBOOKS / "craniotomy.ipynb", as_version=4).cells
    if cell.cell_type == "code"
]


def run(cells, names=None, **parameters):
    """The notebook's names, once these cells have run without a kernel."""
    names = names or {}
    for cell in cells:
        exec(cell.source, names)
        if "parameters" in cell.metadata.get("tags", []):
            names.update(parameters)
    return names


def files_of(frame, mapping, folder):
    frame.to_csv(folder / "data.csv", index=False)
    (folder / "mapping.yml").write_text(f"outcome: {{column: stay}}\n{mapping}")
    return {"data": folder / "data.csv", "mapping": folder / "mapping.yml"}


@pytest.mark.slow
def test_the_cohorts_have_the_papers_counts_and_mean_stays():
    report = STUDY.open(None, None, seed=3)
    cohort = report.cohort
    assert (len(cohort), len(report.external)) == (41_221, 4_592)
    assert cohort.excluded == {"Outcome missing": 1}
    assert report.external.y.mean() == pytest.approx(6.5, abs=0.35)
    for name, levels in published("craniotomy")["table1"]["groups"].items():
        if name in ("pregnant", "any_comorbidity", "comorbidities"):
            continue
        found = cohort.y.groupby(pooled_levels(cohort.X[name], None, 1)).agg(["size", "mean"])
        for level, (count, *stay) in levels.items():
            assert found["size"].get(level, 0) == count
            if stay and count > 100:
                assert found["mean"][level] == pytest.approx(
                    stay[0], abs=0.05 + 4 * stay[1] / np.sqrt(count)
                )


@pytest.mark.parametrize("parameter", ["sensitive", "complications"])
def test_a_misspelt_column_is_refused_before_any_fit(parameter, patients, tmp_path):
    files = files_of(patients, "predictors: [age, smoker]\npatient: id", tmp_path)
    with pytest.raises(rp.Refusal, match=f"'{parameter}' names 'smokr'.*Did you mean 'smoker'"):
        run(CELLS[:3], **files, **{parameter: "age, smokr"})
    assert run(CELLS[:3], **files)["doubtful"] == [[], []]


def test_only_the_default_may_name_columns_that_a_file_lacks():
    predictors, default = ["Weight loss", "age"], ["pneumonia", "weight_loss"]
    assert named_predictors("p", "pneumonia, weight_loss", predictors, default) == ["Weight loss"]
    assert named_predictors("p", " AGE,", predictors, default) == ["age"]
    assert named_predictors("p", "", predictors, default) == []
    with pytest.raises(rp.Refusal, match="pneumonia"):
        named_predictors("p", "pneumonia, age", predictors, default)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:n_components > n_samples")
@pytest.mark.parametrize(
    ("mapping", "stays"),
    [
        pytest.param("predictors: [age]", [2, 3] + [0, 0, 0, 0, 1, 0] * 20, id="day cases"),
        pytest.param("predictors: [unit]\nsite: unit", np.arange(122) % 7, id="only the hospital"),
    ],
)
def test_an_awkward_cohort_gets_an_answer(mapping, stays, patients, tmp_path):
    frame = patients[["age", "unit"]].head(len(stays)).assign(stay=stays)
    names = run(CELLS, **files_of(frame, mapping, tmp_path), out=tmp_path / "out")
    assert names["contest"].verdict in ("no useful model", "no worthwhile gain", "cannot tell")
    results = pd.read_csv(tmp_path / "out" / "results.csv")
    ratios = results.query("metric == 'observed_to_expected' and subgroup.notna()")
    assert len(ratios) == (3 if "site" in mapping else 0)
