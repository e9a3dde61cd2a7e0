"""What is sent to a worker on another machine, what it does with it, and what it sends back."""

import base64
import time
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict

from faultatlas_classifier.repro.bench import Job, Setup
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.options import ConfirmSettings, Device, Limits
from faultatlas_classifier.repro.releases.recipes import Recipe
from faultatlas_classifier.repro.sandbox.launcher import Attempt, Unavailable
from faultatlas_classifier.repro.sites import open_sites
from faultatlas_miner.progress import Notify


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_inf_nan="constants")

    def pack(self) -> str:
        """Small, and opaque: whatever carries it cannot take a reporter's words for a template or for markup."""
        return base64.b64encode(zlib.compress(self.model_dump_json().encode())).decode()

    @classmethod
    def unpack(cls, text: str) -> Self:
        return cls.model_validate_json(zlib.decompress(base64.b64decode(text)))


class Order(_Message):
    recipe: Recipe
    limits: Limits
    choices: tuple[str, ...]
    device: Device | None
    release: str | None = None
    """The one of the choices that the jobs are for. None asks only for the choices to be installed and described."""
    jobs: tuple[Job, ...] = ()
    """`start_by` counts from when the worker is ready, since two machines share no clock."""


class Answer(_Message):
    """About one site, or one job."""

    release: str
    device: Device
    setup: Setup | None = None
    obstacle: str | None = None
    job: int | None = None
    attempts: tuple[Attempt, ...] = ()


def carry_out(order: Order, settings: ConfirmSettings, cache: Path, notify: Notify) -> Iterator[Answer]:
    """The settings are the worker's own. Only the limits are taken from the order, because verdicts depend on them."""
    with Lab(order.recipe, cache, replace(settings, limits=order.limits), notify) as lab:
        if order.release is None or order.device is None:
            for site in open_sites(lab, order.choices, order.device):
                setup = site.bench.setup if site.bench else None
                yield Answer(release=site.release, device=site.device, setup=setup, obstacle=site.obstacle)
            return
        about = Answer(release=order.release, device=order.device)
        try:
            release = next((r for r in lab.releases(order.choices, order.device) if r.name == order.release), None)
            if release is None:
                raise Unavailable(f"on this worker, {' or '.join(order.choices)} is not {order.release}")
            bench = lab.bench(release, order.device)
            jobs = [replace(job, start_by=time.monotonic() + job.start_by) for job in order.jobs]
            for index, attempts in enumerate(bench.run_all(jobs)):
                yield about.model_copy(update={"setup": bench.setup, "job": index, "attempts": tuple(attempts)})
        except Unavailable as obstacle:
            yield about.model_copy(update={"obstacle": str(obstacle)})
