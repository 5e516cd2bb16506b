"""Whatever is planted in a random cohort, no file of its shared report gives it away.

PLANTED_COHORTS=10 tries ten cohorts a notebook in place of one.
"""

import os
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader
from scipy.special import expit

from replication.paths import NOTEBOOKS, study_names
from replication.runner.parameters import declared
from replication.studies.study import find_study

# Every name, identifier and rare level holds it.
SECRET = "Zqx"
DATE = re.compile(r"\b201[78][-/]\d\d|\b\d\d? [A-Z][a-z]+ 201[78]\b")
COUNT = re.compile(
    r"(?<![\d.,])(?<!under )(\d[\d,]*)(?: \(\d+\.\d%\)| (?:patients|rows|stays|events)\b)|\bn = (\d[\d,]*)"
)
RUNS = [
    *((study, find_study(study).target) for study in study_names()),
    *(("question", target) for target in ("event", "days", "stays")),
    ("validate", "event"),
]


def planted_extract(rng):
    """With a real signal, and with the patients of rare levels doing worst, so that models use them."""
    n = int(rng.integers(330, 420))

    def few():
        return rng.choice(np.arange(1, n), rng.integers(1, 11), replace=False)

    frame = pd.DataFrame(
        {
            "person": [f"{SECRET}-{number}" for number in range(n)],
            "age": rng.integers(30, 90, n),
            "sex": rng.choice(["Female", "Male"], n),
            "diagnosis": rng.choice(["Stenosis", "Fracture", "Scoliosis"], n),
            "dialysis": rng.random(n) < 0.15,
            "unit": rng.integers(1, 5, n),
            "surgeon": rng.choice([f"Dr {SECRET} {letter}" for letter in "ABC"], n),
            "admitted": rng.choice(pd.date_range("2017-01-01", "2018-12-31", freq="45D"), n),
        }
    )
    frame.loc[few(), "age"] = 12
    frame.loc[few(), "sex"] = None
    frame.loc[few(), "diagnosis"] = f"{SECRET} syndrome"
    frame.loc[0, ["age", "diagnosis"]] = 50, f"{SECRET} disease"
    frame.loc[few(), "unit"] = 5
    frame["trust"] = f"{SECRET} General " + frame["unit"].astype(str)
    frame.loc[few()[0], "trust"] = f"{SECRET} Genral"
    # One patient alone has more rows than the threshold.
    frame = frame.loc[frame.index.repeat([rng.integers(12, 40), *[1] * (n - 1)])]
    worst = frame["diagnosis"].str.contains(SECRET) | frame["dialysis"]
    signal = (frame["age"] - 70) / 15 + 3 * worst
    return frame.assign(
        stay=range(len(frame)),
        risk=expit(signal).round(3),
        died=rng.random(len(frame)) < expit(signal),
        days=rng.poisson(6 * np.exp(signal / 5 + rng.normal(0, 0.4, len(frame)))),
        ending=np.where(np.isin(range(len(frame)), few()), f"{SECRET} hospice", "home"),
    )


def mapping_for(notebook, target):
    mapping = {
        "outcome": {"column": "died" if target == "event" else "days"},
        "predictors": ["age", "sex", "diagnosis", "dialysis", "trust"],
        "patient": "person",
        "site": "unit",
        "date": "admitted",
        "subgroups": ["sex", "diagnosis", "surgeon", "admitted"],
        "where": "age >= 18",
    }
    if target == "stays":
        mapping |= {"stay": "stay", "ending": {"column": "ending", "home": ["home"]}}
    return mapping | ({"risk": "risk"} if notebook == "validate" else {})


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(page.extract_text() for page in PdfReader(path).pages)
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as word:
            parts = [word.read(name) for name in word.namelist() if name.endswith(".xml")]
        return re.sub(r"<[^>]*>", "", b" ".join(parts).decode())
    # A picture is the same drawing as its PDF, and its bytes could spell anything.
    text = "" if path.suffix == ".png" else path.read_text("utf-8", errors="ignore")
    return re.sub(r"base64,[\w+/=]+", "", text)


def files_with(pattern, report):
    files = [path for path in report.rglob("*") if path.is_file() and "_static" not in path.parts]
    return {path.name for path in files if re.search(pattern, text_of(path))}


def counts_in(report):
    """Those that the run printed of its own patients."""
    page = BeautifulSoup((report / "index.html").read_text("utf-8"), "html.parser")
    for table in page.select("table"):
        if "The paper (n =" in table.get_text():
            table.decompose()
    cells = [cell.get_text(" ") for cell in page.select(".cell_output :is(p, td, th, figcaption)")]
    found = [a or b for text in cells for a, b in COUNT.findall(text)]
    flow = next(table for table in page.select("table") if "Analysed" in table.get_text())
    found += [cell.text for cell in flow.select("td") if cell.text[:1].isdigit()]
    return {int(count.replace(",", "")) for count in found}


def test_every_notebook_that_takes_patients_is_tried():
    names = {path.stem for path in NOTEBOOKS.glob("*.ipynb") if "data" in declared(path.stem)[0]}
    assert names == {notebook for notebook, _ in RUNS}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("PLANTED_COHORTS", "1"))))
@pytest.mark.parametrize(("notebook", "target"), RUNS)
def test_nothing_planted_gets_out(notebook, target, seed, run_every_cell, tmp_path):
    extract = planted_extract(np.random.default_rng([seed, *f"{notebook}{target}".encode()]))
    extract.to_csv(tmp_path / f"{SECRET}.csv", index=False)
    (tmp_path / "m.yml").write_text(yaml.safe_dump(mapping_for(notebook, target)))
    run_every_cell(notebook, "--data", f"{SECRET}.csv", "--mapping", "m.yml", out="out")
    shared, whole = tmp_path / "out" / "report", tmp_path / "out" / "private" / "report"

    assert not files_with(f"(?i){SECRET}|{re.escape(str(tmp_path))}", shared)
    assert not files_with(DATE, shared)
    counts = counts_in(shared)
    assert len(counts) > 3
    assert not {count for count in counts if count % 5 or count < 11}

    # The same searches do find them in the author's copy.
    assert {"index.html", "report.docx"} <= files_with(SECRET, whole)
    assert min(counts_in(whole)) < 11
