"""The open cohorts on which the book tests the papers' conclusions, and where they come from."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import yaml
from pydantic import BaseModel, ConfigDict

from replication.errors import Refusal, suggestion
from replication.extracts.cohort import Cohort
from replication.extracts.mapping import checked_mapping, load_mapping
from replication.extracts.outcomes import Target
from replication.extracts.reading import read_cells
from replication.paths import DATA, STORED


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(Entry):
    """A pinned package, a file at an address, or something to get by hand.

    Attributes:
        first_hand: Whether it is the publisher's or the authors' own, and no package's copy.
    """

    terms: str
    package: str = ""
    address: str = ""
    sha256: str | None = None
    separator: str = ","
    by_hand: str = ""
    first_hand: bool = False

    @property
    def file(self) -> str:
        return urlsplit(self.address).path.rpartition("/")[2]


class OpenTable(Entry):
    """`item` names it within its source, and `content` is its `fingerprint`."""

    source: Source
    item: str = ""
    content: str


class OpenData(Entry):
    """A cohort. book/contributing.md explains the fields."""

    name: str
    title: str
    about: str
    credit: str
    tables: dict[str, OpenTable]
    mapping: Path
    study: str = ""
    closest_to: list[str] = []
    shares: str = ""
    sampled_by_outcome: bool = False
    also: dict[str, Any] = {}

    @property
    def file(self) -> str:
        """Its main table, within a folder of open data."""
        return f"{self.name}/{next(iter(self.tables))}"

    @property
    def source(self) -> Source:
        return next(iter(self.tables.values())).source

    @property
    def stored(self) -> Path:
        return STORED / self.name

    @property
    def questions(self) -> list[Question]:
        own = [Question(self.name, self, {})]
        return [*own, Question(f"{self.name}-second", self, self.also)] if self.also else own


class Question(NamedTuple):
    """One outcome in one cohort. `changes` are keys that replace those of the cohort's mapping."""

    name: str
    data: OpenData
    changes: dict[str, Any]

    def read(self, folder: Path) -> Cohort:
        path = folder / self.data.file
        mapping = checked_mapping(load_mapping(self.data.mapping).model_dump() | self.changes)
        target: Target | None = "stays" if mapping.ending else None
        return Cohort.from_frame(read_cells(path), mapping, target=target, folder=path.parent)


@cache
def open_cohorts() -> dict[str, OpenData]:
    sources, listed = (
        yaml.safe_load((DATA / f"open-{name}.yml").read_text("utf-8"))
        for name in ("sources", "data")
    )
    for name, facts in listed.items():
        facts["mapping"] = DATA / "mappings" / f"{facts.get('mapping', name)}.yml"
        for table in facts["tables"].values():
            table["source"] = sources[table["source"]]
    return {name: OpenData(name=name, **facts) for name, facts in listed.items()}


def named_cohorts(names: list[str]) -> list[OpenData]:
    """All of them, if none is named."""
    known = open_cohorts()
    for name in names:
        if name not in known:
            raise Refusal(f"There is no open cohort {name!r}. {suggestion(name, known)}")
    return [known[name] for name in dict.fromkeys(names or known)]


def open_data_sets() -> dict[str, OpenData]:
    """The cohorts on which a study's whole chapter is run."""
    return {name: data for name, data in open_cohorts().items() if data.study}
