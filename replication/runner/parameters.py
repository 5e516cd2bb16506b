"""A notebook's parameters, checked before it starts: papermill only warns of a misspelt one."""

from annotationlib import get_annotations
from types import ModuleType
from typing import Any

from pydantic import TypeAdapter, ValidationError

from replication.errors import Problems, Refusal, suggestion
from replication.runner.notebooks import Notebook, read_notebook

# These have options of their own, or are the runner's to set.
RESERVED = {"data", "mapping", "external", "open_data", "out"}


def declared(notebook: Notebook) -> tuple[dict[str, Any], dict[str, Any]]:
    """The defaults and the types in the notebook's parameters cell."""
    module = ModuleType("parameters")
    types: dict[str, Any] = {}
    for cell in read_notebook(notebook).cells:
        if "parameters" in cell.metadata.get("tags", []):
            try:
                exec(cell.source, vars(module))
                types |= get_annotations(module)
            except Exception as error:
                raise Refusal(
                    f"The parameters cell of {notebook} must run by itself, and fails with "
                    f"{type(error).__name__}: {error}"
                ) from None
    return {name: own for name, own in vars(module).items() if not name.startswith("__")}, types


def parse_settings(notebook: Notebook, assignments: list[str]) -> dict[str, Any]:
    """Each `NAME=VALUE`, as the type that the notebook declares."""
    _, types = declared(notebook)
    known = [name for name in types if name not in RESERVED]
    problems, settings = Problems(), {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            problems.append(f"--set takes NAME=VALUE, and {assignment!r} has no value.")
        elif name not in known:
            problems.append(f"--set knows no parameter {name!r}. {suggestion(name, known)}")
        else:
            try:
                settings[name] = value = TypeAdapter(types[name]).validate_python(text)
            except ValidationError as error:
                problems.append(f"Parameter {name!r}: {error.errors()[0]['msg']}.")
                continue
            if type(value) in (int, float) and name != "seed" and not 0 < value < float("inf"):
                problems.append(f"Parameter {name!r} must be above 0.")
    problems.refuse_if_any()
    return settings
