"""Checking a GPU host from end to end."""

from collections.abc import Iterator
from typing import NamedTuple

from faultatlas_classifier.repro import symptoms
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.repros import bundled_repros
from faultatlas_classifier.repro.sandbox.launcher import Unavailable, last_line
from faultatlas_miner.profiles import Profile

_LIST_CARDS = "import glob; print(*sorted(glob.glob('/dev/nvidia[0-9]*')))"


class Check(NamedTuple):
    name: str
    passed: bool
    detail: str


def check_gpu_host(lab: Lab, profile: Profile, choice: str | None) -> Iterator[Check]:
    """Each step from finding a card to reading a real CUDA failure. It stops at one that the rest depend on."""
    if not lab.gpus:
        yield Check("card", False, "nvidia-smi is missing or lists no GPU")
        return
    gpu = lab.gpus[0]
    yield Check("card", True, f"{len(lab.gpus)} x {gpu.name}, capability {gpu.capability}, driver {gpu.driver}")
    try:
        bench = lab.bench(lab.releases([choice] if choice else [], "gpu")[-1], "gpu")
    except Unavailable as obstacle:
        yield Check("build", False, str(obstacle))
        return
    yield Check(
        "build", True, f"{lab.recipe.module} {bench.release} computes on it, with CUDA {bench.cuda or 'unknown'}"
    )
    cards = bench.run(_LIST_CARDS).output.split()
    yield Check("isolation", len(cards) == 1, f"a script sees {' '.join(cards) or 'no card'}")
    for repro in bundled_repros(profile.name):
        if repro.header.gpu and repro.header.expect:
            attempt = bench.run(repro.code)
            failures = symptoms.failures_of(attempt, profile)
            confirmed = bool(attempt.status and failures and repro.header.expect.search(attempt.output))
            detail = symptoms.headline(failures[0])[:150] if failures else last_line(attempt.output)
            yield Check(repro.name or "", confirmed, detail)
    after = bench.run(lab.recipe.gpu_probe)
    yield Check(
        "recovery", after.status == 0, "the card still computes" if after.status == 0 else last_line(after.output)
    )
