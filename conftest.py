"""The slow tier's notebooks. nbval executes each once, and the book is made of those outputs."""

import os
import tempfile
from pathlib import Path

import nbformat
import pytest
from nbval.plugin import IPyNbCell

from replication.paths import NOTEBOOKS

PROFILE = "quick"


class Executions:
    """What nbval's kernels showed and saved, laid out as `build` would have it."""

    def __init__(self, stage):
        self.stage = stage
        self.notebooks = {}

    def folder(self, name):
        return self.stage / "private" / Path(name).name

    def keep(self, item):
        name = item.path.relative_to(NOTEBOOKS).with_suffix("").as_posix()
        if "parameters" in item.cell.metadata.get("tags", []):
            kernel, assignment = item.parent.kernel, f"out = {str(self.folder(name))!r}"
            kernel.await_reply(kernel.execute_cell_input(assignment), timeout=60)
        item.cell.outputs = item.test_outputs or []
        if item.cell is [cell for cell in item.parent.nb.cells if cell.cell_type == "code"][-1]:
            self.notebooks[name] = item.parent.nb


EXECUTIONS = pytest.StashKey[Executions]()


@pytest.fixture(scope="session")
def book(request):
    """The rendered book: the folder that BOOK names, or from nbval's outputs, or built afresh."""
    # So that other tests do not wait for them. pytest would resolve a conftest's lazy imports at once.
    from replication.runner.commands import build_book, render_book
    from replication.runner.jobs import Job
    from replication.runner.rendering import listed_notebooks, listed_studies

    if built := os.environ.get("BOOK"):
        return Path(built).resolve()
    done = _executions(request.config)
    if set(listed_notebooks()) - done.notebooks.keys():
        return build_book(PROFILE, None, done.stage / "built").parent

    lessons, runs = dict(done.notebooks), {}
    for study in listed_studies():
        nbformat.write(lessons.pop(study), done.folder(study) / "notebook.ipynb")
        runs[study] = Job(study, {"profile": PROFILE}).collect(done.folder(study))
    render_book(done.stage, runs, lessons, PROFILE)
    return done.stage / "report"


# First, so that `-m` sees the marks.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        fixtures = getattr(item, "fixturenames", [])
        if isinstance(item, IPyNbCell) or "book" in fixtures or "open_data" in fixtures:
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: not isinstance(item, IPyNbCell))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    finally:
        # Also after a failure: a headline that has moved should not cost a second execution.
        if isinstance(item, IPyNbCell) and item.path.is_relative_to(NOTEBOOKS):
            _executions(item.config).keep(item)


def _executions(config):
    if EXECUTIONS not in config.stash:
        stage = tempfile.TemporaryDirectory()
        config.add_cleanup(stage.cleanup)
        config.stash[EXECUTIONS] = Executions(Path(stage.name))
    return config.stash[EXECUTIONS]
