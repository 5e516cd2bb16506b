"""What a study is, and how a notebook, of a study or not, is opened on a cohort."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from replication.errors import Refusal, suggestion
from replication.extracts.cohort import Cohort
from replication.extracts.mapping import Mapping, load_mapping
from replication.extracts.outcomes import Target
from replication.extracts.reading import read_cells, with_row_numbers
from replication.extracts.values import is_flag, name_key
from replication.paths import study_names
from replication.report.exhibits import Report
from replication.report.record import SYNTHETIC, YOUR_DATA, Origin
from replication.report.settings import Settings, checked_settings
from replication.studies.open_data import open_data_sets
from replication.studies.question import read_question

FilePath = Path | str | None


@dataclass(frozen=True)
class Study:
    """A paper's study. Its package exports one of these as `STUDY`.

    Attributes:
        title: How a sentence names it: "the ... study".
        mapping: Its own columns, which the synthetic extract has.
        simulate: From a seed to the synthetic extract and each row's truth, with a column
            for each outcome if there are several.
        extras: Columns to describe where a file has them.
    """

    name: str
    title: str
    target: Target
    mapping: Mapping
    labels: dict[str, str]
    simulate: Callable[[int], tuple[pd.DataFrame, Any]]
    extras: tuple[str, ...] = ()
    simulate_external: Callable[[int], pd.DataFrame] | None = None

    def open(
        self,
        data: FilePath,
        mapping: FilePath,
        open_data: str | None = None,
        external: FilePath = None,
        **settings: Any,
    ) -> Report:
        """Reads and checks the user's cohort, or simulates one if there is no `data`."""
        checked = _begin(data, mapping, external, settings)
        if data is None:
            cohort, truth = self.synthetic_cohort(checked.seed)
            other = None
            if self.simulate_external:
                cells = with_row_numbers(self.simulate_external(checked.seed))
                other = Cohort.from_frame(
                    cells, self.own_mapping(cells), target=self.target, like=cohort
                )
            return Report(self.name, SYNTHETIC, cohort, checked, self.labels, truth, other)

        origin = YOUR_DATA
        if open_data is not None:
            known = open_data_sets()[open_data]
            about = f"{known.about} Credit: {known.credit} Terms: {known.source.terms}"
            origin = Origin(open_data, known.title, "open data", about)
        cohort = self.read(data, mapping)
        _refuse_if_all_hidden(cohort, checked.min_cell)
        # A user's column may share a name with ours, and mean something else.
        labels = cohort.labels | (self.labels if mapping is None else {})
        other = _read_external(external, lambda path: self.read(path, mapping, cohort))
        return Report(self.name, origin, cohort, checked, labels, external=other)

    def read(self, data: Path | str, mapping: FilePath, like: Cohort | None = None) -> Cohort:
        given = None if mapping is None else load_mapping(mapping)
        cells = read_cells(data, given.sheet if given else None)
        if like is not None:
            given = given or self.own_mapping(cells)
            return Cohort.from_frame(cells, given, target=self.target, like=like)
        return self._cohort(
            cells, given or self.own_mapping(cells), Path(data).parent, own=not given
        )

    def _cohort(self, cells: pd.DataFrame, mapping: Mapping, folder: Path, own: bool) -> Cohort:
        if len(mapping.outcome) > 1 and len(self.mapping.outcome) < 2:
            raise Refusal(
                f"The {self.title} study takes one outcome, and the mapping lists several."
            )
        extras = self.extras if own else ()
        return Cohort.from_frame(cells, mapping, target=self.target, extras=extras, folder=folder)

    def synthetic_cohort(self, seed: int) -> tuple[Cohort, pd.Series]:
        """The synthetic extract goes the same way as a user's file."""
        extract, truth = self.simulate(seed)
        cells = with_row_numbers(extract)
        return self._cohort(cells, self.mapping, Path(), own=True), truth.set_axis(cells.index)

    def own_mapping(self, cells: pd.DataFrame) -> Mapping:
        """The study's mapping, for a file with its columns. Patient, site and date are optional."""
        present = {*map(name_key, cells.columns), *self.mapping.derive}
        optional = {role: getattr(self.mapping, role) for role in ("patient", "site", "date")}
        mapping = self.mapping.model_copy(
            update={role: None for role, name in optional.items() if name not in present}
        )
        if absent := [name for name in mapping.roles if name_key(name) not in present]:
            raise Refusal(
                f"Without a mapping, the file needs this study's columns, and it lacks: "
                f"{', '.join(absent)}. Give a mapping with --mapping, or see the layout with "
                f"`replication sample {self.name} --out example.csv`."
            )
        return mapping


def find_study(name: str) -> Study:
    if name not in study_names():
        raise Refusal(f"There is no study {name!r}. {suggestion(name, study_names())}")
    return import_module(f"replication.studies.{name}").STUDY


def open_report(
    name: str,
    data: FilePath,
    mapping: FilePath,
    external: FilePath = None,
    *,
    example: Callable[[int], Cohort] | None = None,
    read: Callable[..., Cohort] = read_question,
    **settings: Any,
) -> Report:
    """The report of a notebook that is no study, and so has no paper and no ledger.

    With no `data`, `example` makes a cohort from the seed. `read` stands in for `read_question`.
    """
    checked = _begin(data, mapping, external, settings)
    if data is None:
        if example is None:
            raise Refusal("This notebook needs --data.")
        cohort = example(checked.seed)
        return Report(name, SYNTHETIC, cohort, checked, cohort.labels)
    cohort = read(data, mapping)
    _refuse_if_all_hidden(cohort, checked.min_cell)
    other = _read_external(external, lambda path: read(path, mapping, cohort))
    return Report(name, YOUR_DATA, cohort, checked, cohort.labels, external=other)


def _begin(
    data: FilePath, mapping: FilePath, external: FilePath, settings: dict[str, Any]
) -> Settings:
    checked = checked_settings(settings)
    if data is None and (mapping is not None or external is not None):
        raise Refusal("A mapping or an external cohort needs --data, the file to train on.")
    # Cores go to folds. Threads inside a sum would make results depend on their number.
    threadpool_limits(1)
    return checked


def _read_external(path: FilePath, read: Callable[[Path | str], Cohort]) -> Cohort | None:
    try:
        return None if path is None else read(path)
    except Refusal as refusal:
        raise refusal.within("the external file") from None


def _refuse_if_all_hidden(cohort: Cohort, min_cell: int) -> None:
    counts = [y.value_counts().min() if is_flag(y) else len(y) for _, y in cohort.outcomes.items()]
    if min(counts) < min_cell:
        raise Refusal(
            f"With min_cell at {min_cell}, every result would be hidden: the outcome rests on "
            f"{min(counts)} rows. Lower it, or export more patients."
        )
