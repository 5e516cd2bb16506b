"""The installed version of a library, without importing it."""

from importlib.metadata import distributions, version

# We install XGBoost's small build where there is one. Its full build, if present, came after ours.
_SMALL_BUILDS = {"xgboost": "xgboost-cpu"}


def version_of(library: str) -> str:
    is_installed = any(distributions(name=library))
    return version(library if is_installed else _SMALL_BUILDS.get(library, library))
