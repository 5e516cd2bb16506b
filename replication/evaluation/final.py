"""The final model: the one that is checked, printed, stored and used."""

from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from replication.evaluation.forecasts import forecast, forecast_extras
from replication.evaluation.resampling import predict, validate
from replication.evaluation.stay_intervals import learn_scales
from replication.extracts.cohort import Cohort
from replication.extracts.risks import LINEAR
from replication.extracts.rules import ReadingRules
from replication.extracts.stays import Stays
from replication.extracts.values import is_flag
from replication.models import StayScales
from replication.models.equation import Equation


@dataclass(frozen=True)
class FinalModel:
    """A model fitted on everyone, with the rules by which its training rows were read.

    Attributes:
        name: Its name in the contest, such as "regression" or "xgboost".
        outcome: The name of what it predicts.
        estimator: The fitted scikit-learn estimator, which takes a cohort's `X`.
        rules: How to read new patients.
        extras: Whatever else scoring needs, as plain data.
        given: A stored model that this one updates. Its prediction is the mapping's first `risk`.
        folder: Where it is stored, if it was loaded.
        is_useful: False if the verdict was "no useful model", whose advice is to use none.
    """

    name: str
    outcome: str
    estimator: Any
    rules: ReadingRules = field(repr=False)
    extras: dict[str, Any] = field(default_factory=dict, repr=False)
    given: FinalModel | None = field(default=None, repr=False)
    folder: PathLike[str] | None = field(default=None, repr=False)
    is_useful: bool = True

    @classmethod
    def of(cls, name: str, estimator: Any, cohort: Cohort, held_out: pd.DataFrame) -> Self:
        """A model of days learns its interval from its `held_out` predictions."""
        rules = ReadingRules.of(cohort)
        if isinstance(cohort, Stays):
            extras = forecast_extras(cohort, estimator.limit)
            return cls(name, "days left", estimator, rules, extras)
        extras = {} if is_flag(cohort.y) else {"scales": asdict(learn_scales(held_out, cohort))}
        return cls(name, str(cohort.y.name), estimator, rules, extras)

    @property
    def is_regression(self) -> bool:
        return hasattr(self.estimator, "rung_")

    @property
    def has_equation(self) -> bool:
        """On a file's columns, and not on summaries of a stay's past or another model's output."""
        return isinstance(self.equation, Equation) and not (self.rules.mapping.stay or self.given)

    @property
    def equation(self) -> Any:
        """A regression's `Equation`, which is all that is left of one that was loaded."""
        return getattr(self.estimator, "equation_", self.estimator)

    @property
    def description(self) -> str:
        """The name or, for a regression, its rung."""
        return self.estimator.rung_ if self.is_regression else self.name

    @property
    def recipe(self) -> dict[str, Any]:
        """For `validate`, which repeats every step of its fitting on each training part."""
        return {self.name: self.estimator}

    @property
    def scales(self) -> StayScales | None:
        return StayScales(**self.extras["scales"]) if "scales" in self.extras else None

    def predict(self, new: pd.DataFrame) -> pd.Series:
        """Each row's risk, typical stay or days left, on the index of `new`.

        `new` has the columns that training had, however they are typed, and is read by the same
        rules. `score` also says what was odd about each row.
        """
        return self.score(new)["prediction"]

    def score(self, new: pd.DataFrame, folder: str | PathLike[str] = ".") -> pd.DataFrame:
        """The columns that `replication predict` adds: the prediction, any interval, and flags.

        For stays day by day, `folder` is where the files of `events` are.
        """
        if self.rules.mapping.stay:
            return forecast(self.estimator, self.rules, self.extras, new, folder).scored
        rows, earlier = new, None
        if self.given:
            mapping = self.rules.mapping
            earlier = replace(self.given, rules=self.given.rules.respelt_as(mapping)).score(new)
            rows = new.assign(**{mapping.risk[0].column: earlier["prediction"].array})
        X, flags = self.rules.read(rows)
        if earlier is not None:
            pairs = zip(earlier["flags"], flags, strict=True)
            merged = (dict.fromkeys(filter(None, f"{a}; {b}".split("; "))) for a, b in pairs)
            flags = pd.Series(map("; ".join, merged), dtype="str")
        X = X.reset_index(drop=True)
        typical = predict(self.estimator, X) if len(X) else np.empty(0)
        scored = pd.DataFrame({"prediction": typical}, dtype=float)
        if scales := self.scales:
            scored["prediction_low"], scored["prediction_high"] = scales.interval(typical, X)
            scored["expected_days"] = scales.expected(typical, X)
        if LINEAR in X:
            # Without the given model's prediction there is nothing to update.
            scored[X[LINEAR].isna()] = np.nan
        return scored.assign(flags=flags.array).set_axis(new.index)

    def tested_on(self, external: Cohort) -> pd.DataFrame:
        """Its predictions for another cohort, as from `validate`, with no refitting."""
        frozen = {self.name: FrozenEstimator(self.estimator)}
        return validate(frozen, external, external).predictions
