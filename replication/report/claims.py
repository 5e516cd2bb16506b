"""A paper's conclusion, put to one cohort."""

from pydantic import BaseModel

from replication.evaluation.intervals import Estimate


class Trial(BaseModel):
    """A paper's conclusion, put to one cohort of real patients.

    Attributes:
        gain: Machine learning's, over the best regression.
        verdict: Whether the conclusion holds, fails, or one cannot tell.
        horizon: The limit on the days left, if that is what was scored.
    """

    title: str
    metric: str
    gain: Estimate
    margin: float
    verdict: str
    horizon: int | None = None
