"""Benches on other machines, which are reached by sending them orders."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from faultatlas_classifier.repro.bench import Job, Setup
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.options import Device
from faultatlas_classifier.repro.orders import Answer, Order
from faultatlas_classifier.repro.releases.choices import INSTALLED
from faultatlas_classifier.repro.releases.index import without_credentials
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.sandbox.launcher import Attempt, Unavailable
from faultatlas_classifier.repro.sites import Site

TRIES = 2
SCRIPTS_PER_BATCH = 40
"""Starting a batch costs a worker about ten seconds, and a lost one should cost little more."""
_BYTES_PER_BATCH = 300_000
"""Packed, an order must stay under the 512 KB of a Prefect parameter."""


class Receipt(NamedTuple):
    answers: list[Answer]
    loss: str | None = None
    """Why the order was not finished. The answers are then those that came before."""


class Courier(Protocol):
    def send(self, order: Order) -> str:
        """Returns a ticket, without waiting."""

    def collect(self, ticket: str) -> Receipt:
        """Wait for the order to end. Raises `Unavailable` if no worker takes it."""


def open_remote_sites(courier: Courier, lab: Lab, choices: Sequence[str], device: Device | None) -> list[Site]:
    """As `open_sites`, on a worker. The lab gives the recipe and the settings, and runs nothing."""
    order = Order(
        recipe=Recipe.model_validate_json(without_credentials(lab.recipe.model_dump_json())),
        limits=lab.settings.limits,
        choices=tuple(choices) or (INSTALLED,),
        device=device or lab.settings.device,
    )
    try:
        for _ in range(TRIES):
            answers, loss = courier.collect(courier.send(order))
            if not loss:
                return [_site(courier, order, answer) for answer in answers]
    except Unavailable as obstacle:
        loss = str(obstacle)
    return [Site(release.name, order.device or "gpu", obstacle=loss) for release in lab.releases(order.choices)]


def _site(courier: Courier, order: Order, answer: Answer) -> Site:
    order = order.model_copy(update={"release": answer.release, "device": answer.device})
    bench = RemoteBench(courier, order, answer.setup) if answer.setup else None
    return Site(answer.release, answer.device, bench, answer.obstacle)


class RemoteBench:
    def __init__(self, courier: Courier, order: Order, setup: Setup) -> None:
        self._courier, self._order = courier, order
        self.setup = setup
        """That of the worker which gave the latest result."""

    def run_all(self, jobs: Sequence[Job]) -> Iterator[list[Attempt] | Unavailable]:
        """All batches are sent at once, so that several workers can share them."""
        sent = [(batch, self._send(batch)) for batch in _batches(jobs)]
        for batch, ticket in sent:
            yield from self._results(batch, ticket)

    def rest(self) -> None:
        """A worker keeps nothing between orders."""

    def _send(self, jobs: Sequence[Job]) -> str:
        relative = tuple(replace(job, start_by=job.start_by - time.monotonic()) for job in jobs)
        return self._courier.send(self._order.model_copy(update={"jobs": relative}))

    def _results(self, jobs: Sequence[Job], ticket: str) -> Iterator[list[Attempt] | Unavailable]:
        done: dict[int, Answer] = {}
        ordered, obstacle = list(range(len(jobs))), None
        for tries_left in reversed(range(TRIES)):
            try:
                answers, loss = self._courier.collect(ticket)
            except Unavailable as nobody:
                loss = str(nobody)
                break
            done |= {ordered[answer.job]: answer for answer in answers if answer.job is not None}
            obstacle = next((answer.obstacle for answer in answers if answer.obstacle), None)
            missing = [index for index in ordered if index not in done]
            if obstacle or not missing or not tries_left:
                break
            # The script that was running may be what brought the worker down, so it goes last.
            ordered = [*missing[1:], missing[0]]
            ticket = self._send([jobs[index] for index in ordered])
        for index in range(len(jobs)):
            if index in done:
                self.setup = done[index].setup or self.setup
                yield list(done[index].attempts)
            elif obstacle:
                raise Unavailable(obstacle)
            else:
                yield Unavailable(loss or "the worker sent no result")


def _batches(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    for job in jobs:
        size = sum(len(each.code.encode()) for each in (*batch, job))
        if batch and (len(batch) == SCRIPTS_PER_BATCH or size > _BYTES_PER_BATCH):
            yield batch
            batch = []
        batch.append(job)
    yield from [batch] if batch else []
