"""Where scripts are to run: each release on a device, with a bench or the reason that there is none."""

from collections.abc import Sequence
from dataclasses import dataclass

from faultatlas_classifier.repro.bench import AnyBench
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.options import Device
from faultatlas_classifier.repro.releases.choices import Release
from faultatlas_classifier.repro.sandbox.launcher import Unavailable


@dataclass(eq=False)
class Site:
    release: str
    device: Device
    bench: AnyBench | None = None
    obstacle: str | None = None


def open_sites(lab: Lab, choices: Sequence[str], device: Device | None) -> list[Site]:
    """Install what is needed. Where the GPU was only the default and cannot be used, the CPU is tried as well."""
    first = device or lab.default_device
    sites = []
    for release in lab.releases(choices, first):
        sites.append(_open(lab, release, first))
        if sites[-1].obstacle and first == "gpu" and not (device or lab.settings.device):
            sites.append(_open(lab, release, "cpu"))
    return sites


def _open(lab: Lab, release: Release, device: Device) -> Site:
    try:
        return Site(release.name, device, lab.bench(release, device))
    except Unavailable as obstacle:
        return Site(release.name, device, obstacle=str(obstacle))
