"""Executing `weekly.ipynb`."""

import atexit
import errno
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from faultatlas_miner.errors import FaultatlasError
from faultatlas_reports.weeks import Week

CELL_TIMEOUT_SECONDS = 600
_ROOM_FOR_A_KERNEL = 1 << 20
# Unix sockets in a private folder keep other users from the kernel. Their paths must be short, which TMPDIR may not be.
_TRANSPORT, _SOCKETS = ("ipc", "/tmp") if os.name == "posix" else ("tcp", None)


def execute(folder: Path, week: Week | None) -> list[str]:
    """Run the notebook on the snapshot in `folder`, save it there, and return the HTML of the cells tagged `page`."""
    template = (files(__package__) / "weekly.ipynb").read_text(encoding="utf-8")
    notebook = nbformat.reads(template, as_version=4)  # type: ignore[no-untyped-call]
    [parameters] = _tagged(notebook, "parameters")
    parameters.source = f'WEEK = "{week}"' if week else "WEEK = None"
    # In the main thread, nbclient would take over Ctrl-C and SIGTERM, and never give them back.
    with TemporaryDirectory(dir=_SOCKETS) as scratch, ThreadPoolExecutor(1) as aside:
        aside.submit(_run, notebook, folder, Path(scratch)).result()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # A library's warnings name the paths of this machine.
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    nbformat.write(notebook, folder / "weekly.ipynb")  # type: ignore[no-untyped-call]
    return [output.data["text/html"] for cell in _tagged(notebook, "page") for output in cell.outputs]


def _run(notebook: NotebookNode, folder: Path, scratch: Path) -> None:
    kernel = AsyncKernelManager(
        # With no folders to search, the kernel is this interpreter and not whichever `python3` the user registered.
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=str(scratch / "kernel.json"),
        transport=_TRANSPORT,
    )
    # The kernel's own watch misses a parent that is killed while the kernel starts.
    watch = f"import faultatlas_miner.parallel as _parallel; _parallel.end_with({os.getpid()})"
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=CELL_TIMEOUT_SECONDS,
        record_timing=False,
        extra_arguments=[f"--IPKernelApp.code_to_run={watch}", "--HistoryManager.enabled=False"],
    )
    try:
        client.execute(
            cwd=str(folder),
            # IPYTHONDIR keeps the user's start-up files and history out of the report.
            env=os.environ | {"IPYTHONDIR": str(scratch)},
            stderr=None if os.environ.get("FAULTATLAS_DEBUG") else subprocess.DEVNULL,
            cleanup_kc=True,
        )
    except CellExecutionError as error:
        raise FaultatlasError(f"the report's notebook failed: {error.ename}: {error.evalue}") from error
    except RuntimeError as error:
        full = shutil.disk_usage(scratch).free < _ROOM_FOR_A_KERNEL
        cause = f"{os.strerror(errno.ENOSPC)} in {scratch.parent}" if full else f"{error}; FAULTATLAS_DEBUG=1 shows why"
        raise FaultatlasError(f"the report's notebook failed: {cause}") from error
    finally:
        # After a kernel that did not start, nbclient would clean up again at exit, and print a traceback.
        atexit.unregister(client._cleanup_kernel)


def _tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]
