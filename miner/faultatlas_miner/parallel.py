"""Spreading issues over the machine's cores, when there are enough of them to pay for the processes."""

import gc
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from typing import TypeVar

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.records import Issue

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_CHARACTERS = 5_000_000
_COST_OF_AN_ISSUE = 500
_COST_OF_A_COMMENT = 100
_FEWEST_FOR_WORKERS = 3
_MOST_WORKERS = 32


def text_size(issue: Issue) -> int:
    comments = sum(len(comment.body) + _COST_OF_A_COMMENT for comment in issue.comments or ())
    return len(issue.title) + len(issue.body) + comments


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item) + _COST_OF_AN_ISSUE
        if total >= _BATCH_CHARACTERS:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def collect_less_often() -> None:
    """Records are many and hold no cycles, so by default the collector spends its time finding nothing."""
    gc.set_threshold(100_000)


def end_with(parent: int) -> None:
    """Make this process exit once `parent`, which started it, is gone. One that is killed cannot say so."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _start_worker(parent: int) -> None:
    collect_less_often()
    end_with(parent)


def map_batches(work: Callable[[Item], Result], items: Iterable[Item], count: int = 0) -> Iterator[Result]:
    """Results in order. Only a few batches are in memory at once.

    With their `count`, the workers can start while the first batches are still being made.
    """
    items = iter(items)
    first = [] if count >= _FEWEST_FOR_WORKERS else list(islice(items, _FEWEST_FOR_WORKERS))
    if max(count, len(first)) < _FEWEST_FOR_WORKERS:
        yield from map(work, first)
        return
    # loky's workers are neither forked from a process with DuckDB's threads nor made to import the caller's script.
    from loky import BrokenProcessPool, cpu_count, get_reusable_executor

    workers = min(cpu_count(), _MOST_WORKERS)
    executor = get_reusable_executor(workers, initializer=_start_worker, initargs=(os.getpid(),))
    running: deque[Future[Result]] = deque()
    try:
        for item in chain(first, items):
            running.append(executor.submit(work, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool as error:
        raise FaultatlasError("a worker process died, perhaps for lack of memory; run the command again") from error
