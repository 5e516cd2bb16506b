"""The mapping: which columns of an extract play which part in a study."""

import datetime
import re
from numbers import Real
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, Self

import yaml
from pandas.api.types import is_list_like
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from replication.errors import Refusal, suggestion
from replication.extracts.delimited import decode
from replication.extracts.values import name_key, tidy
lazy from replication.extracts.expressions import applied_to


def _listed(value: Any) -> Any:
    if value == "":
        return []
    return value if isinstance(value, list | tuple) else [value]


def _texts(value: Any) -> Any:
    """From Python a level may come as 1 or True, where a mapping file has text."""
    return [str(v) if isinstance(v, bool | Real) else v for v in _listed(value)]


def _leaves_folder(name: str) -> bool:
    """A mapping from someone else must not choose which of this machine's files are read."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


CHOOSE = "CHOOSE"
# Stands for the column `stay` where each row is one, and none is mapped.
EACH_ROW = "(each row)"
SITE_NAME = r"(hospital|hosp|facility|site|centre|center)_?(id|name|code)?"
Names = Annotated[list[str], BeforeValidator(_texts)]
Words = Annotated[str, AfterValidator(tidy)]
Bound = Annotated[float | None, BeforeValidator(lambda v: None if v in ("", "null", "~") else v)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = cls.model_fields
        if unknown := [key for key in given if key not in known]:
            raise ValueError(
                " ".join(f"{k!r} is not a key. {suggestion(k, known)}" for k in unknown)
            )
        return {key: value for key, value in given.items() if value != ""}


class Outcome(Section):
    column: str
    above: float | None = None
    positive: Names = []

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.above is not None and self.positive:
            raise ValueError("give `above` or `positive`, not both.")
        return self

    @property
    def name(self) -> str:
        if self.above is not None:
            return f"{self.column} > {self.above:g}"
        return f"{self.column} is {' or '.join(self.positive)}" if self.positive else self.column


RiskScale = Literal["probability", "percent", "log odds", "days"]


class Risk(Section):
    column: str
    scale: RiskScale | None = None


def _columns(value: Any) -> Any:
    return [own if isinstance(own, dict | Section) else {"column": own} for own in _listed(value)]


class Ending(Section):
    column: str
    home: Annotated[Names, Field(min_length=1)]
    otherwise: Names = []
    not_yet: Names = []


class Events(Section):
    file: str
    stay: str
    columns: dict[str, Literal["max", "min", "mean", "sum", "count", "first", "last", "any"]]
    sheet: str | None = None
    time: str | None = None
    unit: Literal["seconds", "minutes", "hours", "days"] | None = None
    derive: dict[str, str] = {}
    where: str | None = None

    @model_validator(mode="after")
    def _beside_the_data(self) -> Self:
        if _leaves_folder(self.file):
            raise ValueError("`file` must be in the data file's folder, and named from there.")
        return self


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Label(Section):
    name: Words = ""
    unit: Words = ""
    levels: dict[Words, Words] = {}

    @model_validator(mode="after")
    def _no_blank_level(self) -> Self:
        """A draft lists the codes, each with a blank for its name."""
        for code in [code for code, name in self.levels.items() if not name]:
            del self.levels[code]
        return self


class Mapping(Section):
    outcome: Annotated[list[Outcome], BeforeValidator(_columns)] = []
    predictors: Names = []
    risk: Annotated[list[Risk], BeforeValidator(_columns)] = []
    categorical: Names = []
    patient: str | None = None
    site: str | None = None
    date: str | None = None
    subgroups: Names = []
    missing: Names = []
    ranges: dict[str, tuple[Bound, Bound]] = {}
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    derive: dict[str, str] = {}
    where: str | None = None
    allow: Names = []
    stay: str | None = None
    day: str | None = None
    ending: Ending | None = None
    exported: Annotated[datetime.date, PlainSerializer(str)] | None = None
    fill_down: bool = False
    events: Annotated[list[Events], BeforeValidator(_listed)] = []
    labels: dict[str, Annotated[Label, BeforeValidator(_named)]] = {}

    @model_validator(mode="before")
    @classmethod
    def _hospital_is_the_site(cls, given: Any) -> Any:
        """So that its names stay out of a report, even if the user forgets to say so."""
        if not isinstance(given, dict) or "site" in given:
            return given
        names = [*_listed(given.get("predictors", [])), *_listed(given.get("subgroups", []))]
        sites = [name for name in names if re.fullmatch(SITE_NAME, name_key(str(name)))]
        return given | {"site": sites[0]} if sites else given

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if not self.outcome and self.day is None:
            raise ValueError("give the `outcome`, as in {column: name}.")
        return self

    @model_validator(mode="after")
    def _has_something_to_predict_from(self) -> Self:
        if not (self.predictors or self.risk):
            raise ValueError("give the `predictors` or, to validate someone's model, its `risk`.")
        if len({name_key(risk.column) for risk in self.risk}) < len(self.risk):
            raise ValueError("`risk` names a column twice.")
        return self

    @model_validator(mode="after")
    def _export_has_dates(self) -> Self:
        if self.exported and not self.date:
            raise ValueError("`exported` needs the `date` of admission.")
        return self

    @model_validator(mode="after")
    def _ordered_ranges(self) -> Self:
        for name, (low, high) in self.ranges.items():
            if low is not None and high is not None and low > high:
                raise ValueError(f"the range of {name!r} must be [lowest, highest].")
        return self

    def label(self, column: str) -> Label:
        alike = (own for name, own in self.labels.items() if name_key(name) == name_key(column))
        return self.labels.get(column) or next(alike, Label())

    @property
    def coded(self) -> list[str]:
        """The columns whose values are levels, even if they are numbers."""
        named = [name for name in [*self.predictors, *self.subgroups] if self.label(name).levels]
        return [*self.categorical, *named]

    @property
    def roles(self) -> list[str]:
        """Every column that has a part in the analysis."""
        outcomes = [outcome.column for outcome in self.outcome]
        named = [*outcomes, *self.predictors, self.patient, self.site, self.date, *self.subgroups]
        named += [self.stay, self.day, self.ending.column if self.ending else None]
        return list(dict.fromkeys(name for name in named if name and name != EACH_ROW))


class TextLoader(yaml.BaseLoader):
    """Reads every value as text: YAML's own types would turn `No` into False and `0123` into 83."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(None, None, f"{key.value!r} comes twice", key.start_mark)
        return super().construct_mapping(node, deep)


def load_mapping(path: Path | str, defaults: Mapping | None = None) -> Mapping:
    try:
        content = yaml.load(decode(Path(path).read_bytes() or b"\n"), TextLoader)
    except OSError as error:
        raise Refusal(f"Cannot read the mapping {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise Refusal(f"The mapping is not valid YAML: {error}") from None
    if re.search(rf"'{CHOOSE}'", repr(content)):
        raise Refusal(f"The mapping is still a draft: replace each {CHOOSE} in it.")
    if not isinstance(content, dict):
        raise Refusal("The mapping must hold keys such as `outcome:` and `predictors:`.")
    if isinstance(derive := content.get("derive"), dict):
        content["derive"] = {
            name: _equation(sql, Path(path).parent) for name, sql in derive.items()
        }
    return checked_mapping((defaults.model_dump() if defaults else {}) | content)


class _Applied(Section):
    """An equation, with the column here that stands for each of some of its own."""

    equation: str
    columns: dict[str, str] = {}


def _equation(text: Any, folder: Path) -> Any:
    """An expression of `derive`, or the content of the .sql file that stands in its place."""
    if isinstance(text, dict):
        try:
            given = _Applied.model_validate(text)
        except ValidationError as error:
            raise Refusal(*map(_explain, error.errors())).within("`derive`") from None
        return applied_to(_equation(given.equation, folder), given.columns)
    if not (isinstance(text, str) and re.fullmatch(r"(?i)[^\n'\"]*\.sql", text)):
        return text
    if _leaves_folder(text):
        raise Refusal(f"Copy {text} into the mapping's folder, and name it from there.")
    try:
        return decode((folder / text).read_bytes() or b"\n")
    except OSError as error:
        raise Refusal(f"Cannot read the equation {folder / text}: {error.strerror}.") from None


def keyword_mapping(keys: dict[str, Any]) -> Mapping:
    """A mapping from Python, where any collection is a list."""
    keys = {
        key: list(value) if is_list_like(value) and not isinstance(value, dict) else value
        for key, value in keys.items()
    }
    return checked_mapping(keys)


def checked_mapping(keys: dict[str, Any]) -> Mapping:
    try:
        return Mapping.model_validate(keys)
    except ValidationError as error:
        raise Refusal(*map(_explain, error.errors())) from None


def _explain(error: Any) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str))
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "model_type":
        message = "write it with keys, as in {column: name}."
    return f"In the mapping{f', at `{place}`' if place else ''}: {message}"
