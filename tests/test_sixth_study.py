"""The contributors' page, followed to the letter in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
import yaml

from replication.paths import BOOK, ROOT


@pytest.mark.slow
def test_a_new_study_needs_only_its_own_files(tmp_path):
    for folder in ("replication", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("book/book.css", "book/tables.js", "book/search.js", "_config.yml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(ROOT / name, tmp_path / name)
    # The other chapters are left out, which keeps this short.
    (tmp_path / "book/index.md").write_text(
        "# Front\n```{raw} html\n:file: generated/claims.html\n```"
    )
    chapters = [{"file": "notebooks/falls"}]
    for linked in ("teaching", "glossary", "bibliography", "cohorts"):
        (tmp_path / "book" / f"{linked}.md").write_text(f"# {linked}")
        chapters.append({"file": f"book/{linked}"})
    contents = {"format": "jb-book", "root": "book/index", "parts": [{"chapters": chapters}]}
    (tmp_path / "_toc.yml").write_text(yaml.safe_dump(contents))

    page = (BOOK / "adding-a-study.md").read_text("utf-8")
    package, figures, *sources = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    for folder in ("replication/studies/falls", "notebooks"):
        (tmp_path / folder).mkdir()
    (tmp_path / "replication/studies/falls/__init__.py").write_text(package, "utf-8")
    (tmp_path / "data/published/falls.yml").write_text(figures, "utf-8")
    notebook = nbformat.read(ROOT / "notebooks/lumbar.ipynb", 4)
    notebook.cells = [nbformat.v4.new_markdown_cell("# Falls")] + [
        nbformat.v4.new_code_cell(source, metadata={"tags": [tag]})
        for source, tag in zip(
            sources, ["parameters", "imports", "answer", "nbval-check-output"], strict=True
        )
    ]
    nbformat.write(notebook, tmp_path / "notebooks/falls.ipynb")

    for command in [
        "build",
        "sample falls --out ward.csv",
        "run falls --data ward.csv --out ward",
        "predict ward --data ward.csv --out scored.csv",
    ]:
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        arguments = [sys.executable, "-m", "replication", *command.split()]
        subprocess.run(arguments, cwd=tmp_path, env=environment, check=True)
    assert "Boosted trees beat" in (tmp_path / "_build/report/index.html").read_text("utf-8")
    assert list(pd.read_csv(tmp_path / "ward/report/ledger.csv")["basis"]) == ["your data"]
    assert pd.read_csv(tmp_path / "scored.csv")["prediction"].between(0, 1).all()
