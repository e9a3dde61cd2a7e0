"""What a user can set about running repros."""

from dataclasses import dataclass, fields
from typing import Literal

Device = Literal["cpu", "gpu"]


def _require_positive(options: "Limits | ConfirmSettings") -> None:
    for field in fields(options):
        value = getattr(options, field.name)
        if isinstance(value, int | float) and not value > 0:
            raise ValueError(f"{field.name} must be a positive number")


@dataclass(frozen=True)
class Limits:
    """What one start of one script may use."""

    seconds: float = 30
    memory_mb: int = 4096
    processes: int = 512
    """Threads count too."""
    disk_mb: int = 512
    output_kb: int = 4096

    def __post_init__(self) -> None:
        _require_positive(self)


@dataclass(frozen=True)
class ConfirmSettings:
    releases: tuple[str, ...] = ()
    """What `confirm` and `run` use when they are given no release. Empty: the installed one."""
    device: Device | None = None
    """None: the GPU when there is one."""
    max_scripts: int = 200
    """How many reporters' scripts one `confirm` may start."""
    max_seconds: float = 900
    """After this long, not counting installation, one `confirm` starts no more scripts."""
    scripts_per_class: int = 4
    """How many of a class's scripts are tried. Before a class is called fixed, all are."""
    repeats: int = 4
    """How often a script is started on one release, to see whether it is flaky."""
    workers: int | None = None
    """Scripts that run at once on the CPU. None: one per core, as far as memory allows."""
    limits: Limits = Limits()
    index: str | None = None
    """The package index. None: the one that uv or pip is told of in the environment, else PyPI."""
    gpu_index: str | None = None
    """Replaces the recipe's index of GPU builds; `{variant}` stands for a name such as `cu126`."""
    nightly_index: str | None = None
    """Replaces the recipe's index of nightly builds; `{variant}` is `cpu` or a GPU variant."""
    conda_channel: str = "conda-forge"
    """Where bubblewrap and old Pythons come from: a name, or the address of a mirror."""

    def __post_init__(self) -> None:
        _require_positive(self)
