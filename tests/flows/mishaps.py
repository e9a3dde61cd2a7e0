"""Runs a command line in a process that something happens to.

python -m tests.flows.mishaps kill MOMENT COUNT COMMAND...
python -m tests.flows.mishaps fill DISK KILOBYTES,... COMMAND...
"""

import io
import json
import os
import shutil
import signal
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

import psutil

from faultatlas_flows.cli.main import call
from faultatlas_miner import parallel
from faultatlas_miner.store.database import Store

ROOT = Path(__file__).parents[2]


def command(*arguments):
    return [sys.executable, "-m", "tests.flows.mishaps", *map(str, arguments)]


def die():
    """The last line printed lists the processes that are left behind."""
    print(json.dumps([child.pid for child in psutil.Process().children(recursive=True)]), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


def kill(moment, wanted, *arguments):
    """`kill -9` the `wanted`th time that the moment comes."""
    times, written = count(1), []

    def reached(now):
        if now == moment and next(times) == int(wanted):
            die()

    def before(function, now):
        return lambda *args, **keywords: (reached(now), function(*args, **keywords))[1]

    @contextmanager
    def write(store, transaction=Store.write):
        with transaction(store) as connection:
            yield connection
            reached("uncommitted")
            written.append(connection)

    @contextmanager
    def read(store, connected=Store.read):
        with connected(store) as connection:
            yield connection
            if connection in written:
                reached("committed")

    Store.write, Store.read, Store._migrate = write, read, before(Store._migrate, "opened")
    Path.replace = before(Path.replace, "renaming")
    if moment == "kernel":
        from nbclient import NotebookClient

        NotebookClient.async_start_new_kernel_client = before(NotebookClient.async_start_new_kernel_client, "kernel")
    if arguments[0] == "import":
        # Small batches, so that a small file makes several commits and is parsed by workers.
        parallel._BATCH_CHARACTERS = 4000
    call(list(arguments))


def fill(disk, kilobytes, *arguments):
    """For each amount of free space: run on a copy of the workspace on `disk`, and save what is left of it."""
    home, disk = Path(os.environ["FAULTATLAS_HOME"]), Path(disk)
    os.environ["FAULTATLAS_HOME"] = str(cramped := disk / "home")
    for free in map(int, kilobytes.split(",")):
        if home.exists():
            shutil.copytree(home, cramped)
        with (disk / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - free * 1024)
        with redirect_stderr(io.StringIO()) as errors, redirect_stdout(io.StringIO()):
            status = call(list(arguments))
        (disk / "ballast").unlink()
        left = shutil.move(cramped, home.with_name(f"home-{free}"))
        print(json.dumps({"free": free, "status": status, "errors": errors.getvalue(), "home": str(left)}), flush=True)


if __name__ == "__main__":
    # The bundled repros are for the real Paddle, and would only take time.
    if "confirm" in sys.argv:
        from faultatlas_classifier.repro import tracker

        tracker.bundled_repros = lambda _: []
    {"kill": kill, "fill": fill}[sys.argv[1]](*sys.argv[2:])
