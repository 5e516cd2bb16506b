"""The parameters that every study has, and those that name predictors."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from replication.errors import Problems, Refusal, suggestion
from replication.extracts.values import name_key

DEFAULT_MIN_CELL = 11


def _listed(given: Any) -> Any:
    """Such as "0.1, 0.2". papermill hands over a single one as a number."""
    return given if isinstance(given, list | tuple) else str(given).replace(",", " ").split()


Risk = Annotated[float, Field(gt=0, lt=1)]


class Settings(BaseModel):
    profile: Literal["quick", "paper"] = "quick"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    margin: Annotated[float, Field(gt=0, lt=1)] = 0.01
    min_cell: Annotated[int, Field(ge=DEFAULT_MIN_CELL)] = DEFAULT_MIN_CELL
    published_rows: Annotated[int, Field(ge=1000)] | None = None
    thresholds: Annotated[list[Risk], BeforeValidator(_listed)] = []


def checked_settings(given: dict[str, Any]) -> Settings:
    """Of a notebook's parameters, those that every study has."""
    try:
        return Settings(**given)
    except ValidationError as error:
        raise Refusal(
            *(f"Parameter {e['loc'][0]!r}: {e['msg']}." for e in error.errors())
        ) from None


def named_predictors(
    parameter: str, text: str, predictors: Collection[str], default: Collection[str] = ()
) -> list[str]:
    """The predictors that a parameter lists, separated by commas. Any other name is refused.

    Only the `default` list may name others: those are a paper's columns, which a file may lack.
    """
    listed = {name_key(name): name.strip() for name in text.split(",") if name.strip()}
    if listed.keys() != set(map(name_key, default)):
        known = set(map(name_key, predictors))
        Problems(
            f"Parameter {parameter!r} names {name!r}, which is no predictor that the models use. "
            + suggestion(name, predictors)
            for key, name in listed.items()
            if key not in known
        ).refuse_if_any()
    return [name for name in predictors if name_key(name) in listed]
