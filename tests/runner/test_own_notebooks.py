"""`run NOTEBOOK.ipynb`: a notebook that is no study, and a user's edits to one."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import replication as rp
from replication.errors import Refusal
from replication.runner.commands import run_job
from replication.runner.downloads import copy_of
from replication.runner.jobs import job_for
from replication.runner.notebooks import find_notebook, read_notebook

NO_FILES = {"data": None, "mapping": None}


def parameters(source):
    return new_code_cell(source, metadata={"tags": ["parameters"]})


def saved(path, *cells):
    kernel = {"name": "a-kernel-of-my-own", "display_name": "Mine"}
    nbformat.write(new_notebook(cells=list(cells), metadata={"kernelspec": kernel}), path)
    return path


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read"),
        ("age,sex", "not a Jupyter notebook"),
        ("[]", "not a Jupyter notebook"),
        ("{}", "not a Jupyter notebook"),
        (new_code_cell("out = None"), "needs a cell tagged `parameters`"),
        (parameters("out = Path('x')"), "must run by itself, and fails with NameError"),
    ],
)
def test_a_faulty_notebook_is_refused(content, cause, tmp_path):
    path = tmp_path / "mine.ipynb"
    if isinstance(content, str):
        path.write_text(content)
    elif content:
        saved(path, content)
    with pytest.raises(Refusal, match=cause):
        job_for(find_notebook(str(path)), NO_FILES, None, [])


def test_the_files_that_a_notebook_names_count_unless_the_command_names_others(tmp_path):
    path = saved(tmp_path / "a.ipynb", parameters("data, mapping, out = 'a.csv', 'a.yml', None"))
    job = job_for(path, NO_FILES | {"data": tmp_path / "b.csv"}, None, [])
    assert job.files == {"data": tmp_path / "b.csv", "mapping": tmp_path / "a.yml"}


def test_a_title_is_split_from_its_text_or_supplied(tmp_path):
    def sources(cell):
        return [c.source for c in read_notebook(saved(tmp_path / "a.ipynb", cell)).cells]

    assert sources(new_markdown_cell("# Falls\nOn the ward.")) == ["# Falls", "On the ward."]
    assert sources(new_code_cell("# A comment")) == ["# Report", "# A comment"]


def test_a_copy_has_every_cell_and_no_output():
    copied = nbformat.reads(copy_of("lumbar"), 4).cells
    assert [cell.source for cell in copied] == [c.source for c in read_notebook("lumbar").cells]
    assert not any(cell.get("outputs") for cell in copied)


@pytest.mark.slow
def test_a_notebook_with_no_paper_reaches_a_report_with_the_users_own_module(tmp_path):
    rp.example_patients(300).to_csv(tmp_path / "ward.csv", index=False)
    (tmp_path / "ward.yml").write_text("{outcome: {column: died}, predictors: [age], patient: id}")
    (tmp_path / "my_models.py").write_text("from sklearn.naive_bayes import GaussianNB as Mine")
    analysis = (
        "import replication as rp\n"
        "from my_models import Mine\n"
        "from replication.studies.study import open_report\n"
        "report = open_report('falls', data, mapping)\n"
        "models = {'mine': Mine(), 'forest': None, 'xgboost': None}\n"
        "contest = rp.compare_models(report.cohort, models, folds=rp.k_folds(report.cohort, 3))\n"
        "report.scores(report.record(contest.scores, 'recommended'), 'Scores')\n"
        "report.answer(contest)\n"
        "report.save(out)"
    )
    path = saved(
        tmp_path / "report.ipynb",
        new_markdown_cell("# Falls on the ward"),
        parameters("data, mapping, out = 'ward.csv', 'ward.yml', None"),
        new_code_cell(analysis),
    )
    answer, page = run_job(job_for(path, NO_FILES, None, []), tmp_path / "out")
    text = page.read_text("utf-8")
    assert "<h1>Falls on the ward" in text
    assert answer.partition(". ")[0] in text
    assert ",mine," in (page.parent / "results.csv").read_text("utf-8")
    assert not (page.parent / "ledger.csv").exists()
    (run,) = json.loads((page.parent / "manifest.json").read_text("utf-8"))["runs"]
    assert set(run["sha256"]) == {"notebook", "data", "mapping"}
