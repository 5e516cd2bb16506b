import nbformat
import pytest

from replication.errors import Refusal
from replication.paths import NOTEBOOKS, study_names
from replication.runner import execution
from replication.runner.pages import HEADLINE, as_page, for_real_data
from replication.runner.parameters import parse_settings
from replication.runner.rendering import listed_notebooks


@pytest.mark.parametrize("study", ["question", *study_names()])
def test_only_headline_cells_keep_outputs_and_nbval_has_some_to_check(study):
    path = NOTEBOOKS / f"{study}.ipynb"
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    checked = [HEADLINE in cell.metadata.get("tags", []) for cell in code]
    assert any(checked)
    assert [bool(cell.outputs) for cell in code] == checked
    assert [bool(cell.execution_count) for cell in code] == checked
    assert sum(len(str(cell.outputs)) for cell in code) < 5000


def test_settings_take_the_notebooks_types():
    settings = parse_settings("arthroplasty", ["seed=007", "margin=0.02", "grid_search=yes"])
    assert settings == {"seed": 7, "margin": 0.02, "grid_search": True}


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("margn=1", "Did you mean 'margin'"),
        ("seed=x", "valid integer"),
        ("seed", "NAME=VALUE"),
        ("out=x", "no parameter"),
    ],
)
def test_a_faulty_setting_is_refused(assignment, cause):
    with pytest.raises(Refusal, match=cause):
        parse_settings("arthroplasty", [assignment])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [("1 / 0", "failed with ZeroDivisionError"), ("import os; os._exit(1)", "process died")],
)
def test_a_failed_study_names_its_cause(source, cause, tmp_path):
    notebook = nbformat.read(NOTEBOOKS / "lumbar.ipynb", 4)
    notebook.cells = [nbformat.v4.new_code_cell(source)]
    nbformat.write(notebook, tmp_path / "broken.ipynb")
    with pytest.raises(Refusal, match=cause):
        execution.execute(tmp_path / "broken.ipynb", {}, tmp_path, "broken")


def test_a_run_on_real_data_executes_no_audit_and_no_exercise():
    kept = for_real_data(nbformat.read(NOTEBOOKS / "lumbar.ipynb", 4)).cells
    assert HEADLINE in kept[-1].metadata["tags"]
    assert not any("report.audit(" in cell.source for cell in kept)


def test_every_notebook_is_in_the_contents():
    found = {
        path.relative_to(NOTEBOOKS).with_suffix("").as_posix()
        for path in NOTEBOOKS.rglob("*.ipynb")
    }
    assert {name for name in found if "checkpoint" not in name} == set(listed_notebooks())


@pytest.mark.parametrize("study", study_names())
def test_a_report_on_real_data_folds_or_removes_each_cells_code(study):
    page = as_page(for_real_data(nbformat.read(NOTEBOOKS / f"{study}.ipynb", 4)), "A title")
    for cell in page.cells:
        hiding = [tag for tag in cell.metadata.get("tags", []) if tag.endswith("-input")]
        assert len(hiding) == (cell.cell_type == "code")


def test_code_that_shows_nothing_shares_the_next_fold():
    said = nbformat.v4.new_output("stream", text="2")
    cells = [
        nbformat.v4.new_markdown_cell("# Any"),
        nbformat.v4.new_code_cell("a = 1"),
        nbformat.v4.new_code_cell("print(a + 1)", outputs=[said]),
        nbformat.v4.new_code_cell("b = 3"),
    ]
    page = as_page(nbformat.v4.new_notebook(cells=cells), "A title")
    assert [cell.source for cell in page.cells[1:]] == ["a = 1\n\nprint(a + 1)", "b = 3"]
