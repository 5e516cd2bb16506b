"""The installed version of a library, without importing it."""

from importlib.metadata import distributions

# XGBoost's distribution has another name on each platform.
_DISTRIBUTIONS = {"xgboost": ["xgboost-cpu", "xgboost"]}


def version_of(library: str) -> str:
    names = _DISTRIBUTIONS.get(library, [library])
    return next(found.version for name in names for found in distributions(name=name))
