"""The file for `audit`: a paper's figures, as it prints them."""

import re
from math import ceil, floor
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BeforeValidator, Field, PlainValidator, ValidationError, model_validator

from replication.auditing.printed import Figure
from replication.errors import Refusal, suggestion
from replication.extracts.delimited import decode
from replication.extracts.mapping import Section, TextLoader

_ABSENT = {"", "-", "–", "—", "na", "n/a", "nr", "null", "none", "~"}
_SYNONYMS = {
    "auc": "auroc",
    "c_statistic": "auroc",
    "recall": "sensitivity",
    "precision": "ppv",
    "f1_score": "f1",
    "macro_f1": "f1_macro",
    "weighted_f1": "f1_weighted",
    "brier_score": "brier",
}
_SHARES = ("accuracy", "sensitivity", "specificity", "ppv", "npv")


def _count(typed: Any) -> int:
    figure = Figure(typed)
    if figure.number.digits or figure.side or figure.interval or not 0 <= figure.number <= 1e10:
        raise ValueError(f"{typed} is not a count. Write it as a whole number, as in 9512.")
    return int(figure.number)


def _proportion(typed: Any) -> Figure:
    """Above 1 it can only be a percentage."""
    figure = Figure(typed)
    if 1 < figure.number <= 100:
        figure.as_percent()
    if not 0 <= figure.number <= 1:
        raise ValueError(f"{typed} is neither from 0 to 1 nor a percentage.")
    return figure


def _events(typed: Any) -> int | Figure:
    return _proportion(typed) if "%" in str(typed) else _count(typed)


def _one_or_more(typed: Any) -> Any:
    return typed if isinstance(typed, list | tuple) else [typed]


Count = Annotated[int, PlainValidator(_count)]
Size = Annotated[int, BeforeValidator(_count), Field(ge=1)]
Events = Annotated[Any, PlainValidator(_events)]
Number = Annotated[Figure, PlainValidator(lambda typed: Figure(typed))]
Numbers = Annotated[list[Number], BeforeValidator(_one_or_more), Field(min_length=1)]
Proportion = Annotated[Figure, PlainValidator(_proportion)]


class Part(Section):
    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kept = {}
        for typed, value in given.items():
            key = re.sub(r"[\s-]+", "_", str(typed).strip().lower())
            key = _SYNONYMS.get(key, key)
            if key[:1].isdigit():
                raise ValueError(f"a comma splits a figure before {typed}. Put it in quotes.")
            if key not in cls.model_fields:
                raise ValueError(f"{typed!r} is not a key. {suggestion(key, cls.model_fields)}")
            if key in kept:
                raise ValueError(f"{key!r} comes twice, once as {typed!r}.")
            kept[key] = value
        return {
            key: value
            for key, value in kept.items()
            if isinstance(value, dict | list) or str(value).strip().lower() not in _ABSENT
        }


class Counts(Part):
    tp: Count
    fp: Count
    fn: Count
    tn: Count

    @property
    def events(self) -> int:
        return self.tp + self.fn

    @property
    def patients(self) -> int:
        return self.events + self.fp + self.tn

    @model_validator(mode="after")
    def _has_both_outcomes(self) -> Self:
        if not 0 < self.events < self.patients:
            raise ValueError("the counts must hold patients with the event, and without it.")
        return self


class Sample(Part):
    """Whom some figures are about. What a model leaves out, it takes from the top of the file."""

    patients: Size | None = None
    events: Events = None
    folds: Size | None = None
    parameters: Size | None = None
    source: str = ""

    @model_validator(mode="after")
    def _has_both_outcomes(self) -> Self:
        if self.patients and self.events is not None:
            fewest, most = self.event_range
            if fewest > most and isinstance(self.events, int):
                raise ValueError("`events` must be above 0, and fewer than `patients`.")
            if fewest > most:
                raise ValueError(f"no count of {self.patients} patients is {self.events.text}.")
        return self

    @property
    def event_range(self) -> tuple[int, int]:
        n = self.patients or 0
        if isinstance(self.events, Figure):
            low, high = self.events.range(cut=True)
            return ceil(max(n * low, 1)), floor(min(n * high, n - 1))
        if self.events is None:
            return 1, n - 1
        return max(self.events, 1), min(self.events, n - 1)


class Scores(Part):
    sensitivity: Proportion | None = None
    specificity: Proportion | None = None
    accuracy: Proportion | None = None
    ppv: Proportion | None = None
    npv: Proportion | None = None
    balanced_accuracy: Proportion | None = None
    f1: Proportion | None = None
    f1_macro: Proportion | None = None
    f1_weighted: Proportion | None = None
    auroc: Proportion | None = None
    auprc: Proportion | None = None
    brier: Proportion | None = None

    @model_validator(mode="after")
    def _one_scale(self) -> Self:
        """Beside a sensitivity of 75.2, a PPV of 0.9 might be 0.9% or 90%."""
        bare = [f for name, f in self.printed.items() if name in _SHARES and f.is_bare and f.number]
        if len({figure.is_percent for figure in bare}) > 1:
            raise ValueError("some figures are above 1. Write % after each percentage.")
        return self

    @property
    def printed(self) -> dict[str, Figure]:
        return {n: getattr(self, n) for n in Scores.model_fields if getattr(self, n) is not None}


class Model(Scores, Sample):
    counts: Counts | None = None
    auroc_interval: tuple[Proportion, Proportion] | None = None


class Row(Part):
    """A line of a descriptive table. "821 (7.8)" is short for its count and percentage."""

    count: Count | None = None
    percent: Annotated[Figure, PlainValidator(lambda t: Figure(t).as_percent())] | None = None
    missing: Count = 0
    mean: Number | None = None
    sd: Number | None = None


def _row(typed: Any) -> Any:
    if isinstance(typed, dict):
        return typed
    if isinstance(typed, list | tuple):
        if len(typed) > 3:
            raise ValueError("a list is a count, a mean and an SD.")
        return dict(zip(("count", "mean", "sd"), typed, strict=False))
    both = re.fullmatch(r"(.+?)\s*\((.+)\)", str(typed).strip())
    return {"count": both[1], "percent": both[2]} if both else {"count": typed}


Rows = dict[str, Annotated[Row, BeforeValidator(_row)]]


class Table(Part):
    patients: Size | None = None
    mean: Number | None = None
    rows: Rows = Field(default_factory=dict)
    groups: dict[str, Rows] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _levels_are_counted(self) -> Self:
        for name, levels in self.groups.items():
            if not levels or any(row.count is None for row in levels.values()):
                raise ValueError(f"each level of {name!r} needs a count.")
        return self


class Formula(Part):
    printed: Numbers
    equals: str = ""
    at_least: str = ""
    at_most: str = ""
    where: dict[str, Numbers] = Field(default_factory=dict)
    source: str = ""

    @model_validator(mode="after")
    def _one_relation(self) -> Self:
        if sum(map(bool, (self.equals, self.at_least, self.at_most))) != 1:
            raise ValueError("give one of `equals`, `at_least` and `at_most`.")
        return self


class Paper(Sample):
    study: str = ""
    models: dict[str, Model] = Field(default_factory=dict)
    text: dict[str, Scores] = Field(default_factory=dict)
    tables: dict[str, Table] = Field(default_factory=dict)
    formulas: dict[str, Formula] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for name, table in self.tables.items():
            if not (table.patients or self.patients):
                raise ValueError(f"give `patients`, for the table {name!r}.")
        for name, scores in self.text.items():
            if name not in self.models:
                raise ValueError(f"`text` has no model {name!r}. {suggestion(name, self.models)}")
            if lacking := scores.printed.keys() - self.models[name].printed.keys():
                raise ValueError(f"{name!r} has {min(lacking)} in `text`, but not in `models`.")
        for name in self.models:
            model = self.model(name)
            if not model.counts and (model.patients or 0) < 2:
                raise ValueError(f"give `patients`: how many {name!r} was scored on.")
            model._has_both_outcomes()  # type: ignore[operator]
        return self

    def model(self, name: str) -> Model:
        """With what it takes from the top of the file. Other patients have other events."""
        model = self.models[name]
        shared = [key for key in Sample.model_fields if key not in model.model_fields_set]
        if model.patients not in (None, self.patients) and "events" in shared:
            shared.remove("events")
        return model.model_copy(update={key: getattr(self, key) for key in shared})


def read_paper(figures: dict[str, Any] | Path | str) -> Paper:
    content: Any = figures
    if not isinstance(figures, dict):
        try:
            # Text that is pasted from a paper has unbreakable spaces.
            text = decode(Path(figures).read_bytes() or b"\n").replace("\u00a0", " ")
            _refuse_split_figures(text)
            content = yaml.load(text, TextLoader)
        except OSError as error:
            raise Refusal(f"Cannot read {figures}: {error.strerror}.") from None
        except yaml.YAMLError as error:
            raise Refusal(
                f"{figures} is not valid YAML. Put a figure such as >0.99 in quotes.\n{error}"
            ) from None
        if not isinstance(content, dict):
            raise Refusal(f"{figures} must hold keys such as `patients:` and `models:`.")
        content = {"study": Path(figures).stem} | content
    try:
        return Paper.model_validate(content)
    except ValidationError as error:
        raise Refusal(*map(_explain, error.errors())) from None


def _refuse_split_figures(text: str) -> None:
    """Inside brackets YAML ends a value at any comma, so [1,200, 4.0] would be three figures."""
    commas = {
        token.start_mark.index: token.start_mark.line + 1
        for token in yaml.scan(text)
        if isinstance(token, yaml.FlowEntryToken) and token.start_mark
    }
    for found in re.finditer(r"(?<![\w.])\d+(,)\d+", text):
        if line := commas.get(found.start(1)):
            raise Refusal(
                f"In the figures, on line {line}: a comma splits {found[0]}. Put the figure in "
                "quotes, or a space after the comma if these are two."
            )


def _explain(error: Any) -> str:
    place = ".".join(part for part in error["loc"] if isinstance(part, str))
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] in ("model_type", "dict_type"):
        message = "write it with keys, as in {name: ...}."
    return f"In the figures{f', at `{place}`' if place else ''}: {message}"
