"""Spreading issues over the machine's cores, when there are enough of them to pay for the processes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_CHARACTERS = 5_000_000
_COST_OF_AN_ISSUE = 500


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


def map_batches(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Results in order. Only a few batches are in memory at once."""
    items = iter(items)
    first = list(islice(items, 3))
    if len(first) < 3:
        yield from map(work, first)
        return
    # joblib's workers are neither forked from a process with DuckDB's threads nor made to import the caller's script.
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=-1, return_as="generator", batch_size=1)
    yield from parallel(delayed(work)(item) for item in chain(first, items))
