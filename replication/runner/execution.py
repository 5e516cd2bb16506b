"""Executing a study's notebook with papermill."""

import logging
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from replication.errors import Refusal
from replication.paths import NOTEBOOKS


class OwnKernel(AsyncKernelManager):
    """This environment's Python, whatever other `python3` kernel is installed, and encrypted."""

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(kernel_spec_manager=specs, transport_encryption="auto", **options)


def execute(
    study: str, parameters: dict[str, Any], folder: Path, label: str
) -> nbformat.NotebookNode:
    """Runs the notebook in `folder`, and leaves it there as `notebook.ipynb`."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        # Passed as an object and saved by us: papermill takes braces in a path for a template.
        executed = papermill.execute_notebook(
            nbformat.read(NOTEBOOKS / f"{study}.ipynb", as_version=4),
            None,
            parameters=parameters,
            progress_bar={"desc": label, "unit": "cell"},
            request_save_on_cell_execute=False,
            kernel_manager_class=OwnKernel,
            cwd=str(folder),
            extra_arguments=["--HistoryManager.enabled=False"],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "Refusal":
            raise Refusal(error.evalue) from None
        step = error.source.strip().splitlines()[0]
        raise Refusal(
            f"The {study} study failed with {error.ename}: {error.evalue}\nIn the cell: {step}"
        ) from None
    except DeadKernelError:
        raise Refusal(
            f"The {study} study's Python process died, most often for lack of memory. "
            "Try --jobs 1, or fewer rows."
        ) from None
    nbformat.write(executed, folder / "notebook.ipynb")
    return executed
