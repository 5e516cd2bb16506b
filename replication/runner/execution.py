"""Executing a notebook with papermill."""

import logging
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from replication.errors import Refusal
from replication.garbage import SELDOM
from replication.runner.notebooks import Notebook, read_notebook
from replication.runner.pages import for_real_data

# At the first cell and no sooner: a kernel that is stopped while it starts would leave them behind.
_START_WORKERS = (
    "from replication.evaluation.parallel import start_workers; "
    "get_ipython().events.register("
    "'pre_execute', lambda: start_workers('replication.evaluation.contest', 'xgboost'))"
)


class OwnKernel(AsyncKernelManager):
    """This environment's Python, whatever other `python3` kernel is installed, and encrypted."""

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(kernel_spec_manager=specs, transport_encryption="auto", **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # Whatever matters arrives as a cell's output. The rest is noise from stopping workers.
        await super().start_kernel(**options, stdout=DEVNULL, stderr=DEVNULL)
        self.group = getattr(self.provisioner, "pgid", None)

    async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
        # A kernel that was killed leaves its workers behind, in its process group.
        if group := getattr(self, "group", None):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGTERM)
        await super().cleanup_resources(restart)


def execute(
    notebook: Notebook,
    parameters: dict[str, Any],
    folder: Path,
    label: str,
    halfway: Callable[[], None] | None = None,
) -> nbformat.NotebookNode:
    """Runs the notebook, and leaves it in `folder` as `notebook.ipynb`.

    `halfway` is called once half of its cells have run.
    """
    # Both would print a traceback for what we report in a sentence.
    for logger in ("papermill", "asyncio"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    source = read_notebook(notebook)
    source = for_real_data(source) if parameters.get("data") else source

    def before_cell(cell: object, cell_index: int) -> None:
        if halfway and cell_index == len(source.cells) // 2:
            halfway()

    # A user's notebook finds the modules and files beside it, as it does in Jupyter.
    home = notebook.parent if isinstance(notebook, Path) else folder
    # It may also change the path or the environment, which workers must then inherit.
    opening = SELDOM if isinstance(notebook, Path) else f"{SELDOM}; {_START_WORKERS}"
    subject = notebook if isinstance(notebook, Path) else f"The {notebook} notebook"
    try:
        # Passed as an object and saved by us: papermill takes braces in a path for a template.
        executed = papermill.execute_notebook(
            source,
            None,
            parameters=parameters,
            progress_bar={"desc": label, "unit": "cell"},
            request_save_on_cell_execute=False,
            kernel_name="python3",
            language="python",
            kernel_manager_class=OwnKernel,
            cwd=str(home),
            on_cell_start=before_cell,
            extra_arguments=[
                "--HistoryManager.enabled=False",
                f"--IPKernelApp.exec_lines={opening}",
            ],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == "KeyboardInterrupt":
            raise KeyboardInterrupt from None
        if error.ename == "Refusal":
            raise Refusal(error.evalue) from None
        step = error.source.strip().splitlines()[0]
        raise Refusal(
            f"{subject} failed with {error.ename}: {error.evalue}\nIn the cell: {step}"
        ) from None
    except DeadKernelError:
        raise Refusal(
            f"{subject}'s Python process died: it was interrupted, or ran out of memory. "
            "For the second, try --jobs 1, or fewer rows."
        ) from None
    if any(
        cell.metadata.papermill.status != "completed"
        for cell in executed.cells
        if cell.cell_type == "code"
    ):
        # papermill swallows Ctrl-C, and hands back half a notebook.
        raise KeyboardInterrupt
    nbformat.write(executed, folder / "notebook.ipynb")
    return executed
