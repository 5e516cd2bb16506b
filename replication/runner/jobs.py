"""One notebook on one cohort: checking it, running it, and recording how."""

import hashlib
import json
import platform
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from replication.errors import Refusal
from replication.extracts.mapping import load_mapping
from replication.report.settings import checked_settings
from replication.runner.aggregates import Aggregates
from replication.runner.execution import execute
from replication.runner.notebooks import Notebook
from replication.runner.parameters import RESERVED, declared, parse_settings
from replication.versions import version_of
lazy from replication.studies.open_data import open_data_sets

LIBRARIES = (
    "replication",
    "numpy",
    "pandas",
    "scipy",
    "scikit-learn",
    "imbalanced-learn",
    "duckdb",
    "xgboost",
)


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    settings: dict[str, Any]
    files: dict[str, Path] = field(default_factory=dict)
    open_data: str | None = None

    @property
    def name(self) -> str:
        """Of its folder under `private`. A file's own name could be that of another folder there."""
        return self.open_data or (self.notebook if isinstance(self.notebook, str) else "notebook")

    @cached_property
    def inputs(self) -> dict[str, Path]:
        # Beside a stored model, a mapping may hold only the keys that differ from that model's.
        mapped = {"data", "mapping"} <= self.files.keys() and "model" not in self.files
        events = load_mapping(self.files["mapping"]).events if mapped else []
        beside = {
            f"events {n}": self.files["data"].parent / e.file for n, e in enumerate(events, 1)
        }
        own = {"notebook": self.notebook} if isinstance(self.notebook, Path) else {}
        return own | self.files | beside

    def check(self) -> None:
        """Refuses what needs no kernel to see. The notebook's first cell reads and checks the rows."""
        checked_settings(self.settings)
        for name, path in self.inputs.items():
            try:
                if name in RESERVED or not path.is_dir():
                    path.open("rb").close()
            except OSError as error:
                raise Refusal(f"Cannot read {path}: {error.strerror}.") from None

    def run(self, folder: Path, halfway: Callable[[], None] | None = None) -> Aggregates:
        folder.mkdir(parents=True, exist_ok=True)
        paths = {name: str(path.resolve()) for name, path in (self.files | {"out": folder}).items()}
        named = {"open_data": self.open_data} if self.open_data else {}
        execute(self.notebook, self.settings | paths | named, folder, self.name, halfway)
        return self.collect(folder)

    def collect(self, folder: Path) -> Aggregates:
        """What the notebook saved in `folder`, with how it was made."""
        path = folder / "summary.json"
        if not path.exists():
            raise Refusal(f"{self.notebook} saved no results. End it with `report.save(out)`.")
        summary = json.loads(path.read_text("utf-8")) | self._provenance()
        path.write_text(json.dumps(summary, indent=2, default=str) + "\n", "utf-8")
        return Aggregates.read(folder)

    def _provenance(self) -> dict[str, Any]:
        defaults, types = declared(self.notebook)
        settable = types.keys() - RESERVED - self.files.keys()
        parameters = {k: v for k, v in (defaults | self.settings).items() if k in settable}
        return {
            "study": self.notebook if isinstance(self.notebook, str) else self.name,
            "parameters": parameters,
            "sha256": {name: _digest(path) for name, path in self.inputs.items() if path.is_file()},
            "versions": _versions(),
        }


def job_for(
    notebook: Notebook, files: dict[str, Path | None], profile: str | None, assignments: list[str]
) -> Job:
    """From a command's options. `files` go to the notebook's parameters of the same names."""
    defaults, _ = declared(notebook)
    given = {name: path for name, path in files.items() if path is not None}
    if isinstance(notebook, Path):
        if "out" not in defaults:
            raise Refusal(
                f"{notebook} needs a cell tagged `parameters` that sets `out = None`. "
                "Start from one of our notebooks: `replication copy --out FILE.ipynb`."
            )
        # A file that the notebook names itself is real data too, and must be treated so.
        given = {n: notebook.parent / defaults[n] for n in files if defaults.get(n)} | given
    if unused := given.keys() - defaults.keys():
        raise Refusal(f"The notebook {notebook} does not take --{min(unused)}.")
    chosen = {"profile": profile} if profile else {}
    return Job(notebook, chosen | parse_settings(notebook, assignments), given)


def open_data_jobs(folder: Path, profile: str) -> list[Job]:
    """A job for each open data set that the folder has."""
    known = open_data_sets().values()
    found = [data for data in known if (folder / data.file).is_file()]
    if not found:
        expected = ", ".join(data.file for data in known)
        raise Refusal(f"{folder} holds none of the open data sets. Expected any of: {expected}.")
    return [
        Job(d.study, {"profile": profile}, {"data": folder / d.file, "mapping": d.mapping}, d.name)
        for d in found
    ]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version_of(name) for name in LIBRARIES}
