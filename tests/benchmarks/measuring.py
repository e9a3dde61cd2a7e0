"""The time and peak memory of a command."""

import subprocess
import threading
import time
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    gigabytes: float | None = None

    def __str__(self):
        took = f"{self.seconds:.{1 if self.seconds >= 1 else 2}f} s" if self.seconds >= 0.1 else self._milliseconds
        return took if self.gigabytes is None else f"{took}, {self.gigabytes:.2f} GB"

    @property
    def _milliseconds(self):
        return f"{self.seconds * 1000:.{1 if self.seconds < 0.01 else 0}f} ms"


def measure(command, environment):
    """Memory is the resident size of the command and all that it starts, read every 50 ms."""
    with TemporaryFile() as errors:
        started, peak, ended = time.perf_counter(), 0, threading.Event()
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors)

        def watch():
            nonlocal peak
            while not ended.wait(0.05):
                with suppress(psutil.Error):
                    first = psutil.Process(process.pid)
                    peak = max(peak, sum(each.memory_info().rss for each in (first, *first.children(recursive=True))))

        threading.Thread(target=watch, daemon=True).start()
        status, seconds = process.wait(), time.perf_counter() - started
        ended.set()
        errors.seek(0)
        assert status == 0, (command, errors.read().decode()[-2000:])
    return Cost(seconds, peak / 1e9)
