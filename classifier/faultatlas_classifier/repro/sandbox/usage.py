"""Measuring a sandbox from outside, where a script cannot stop the measurement."""

import os
import re
from pathlib import Path

from faultatlas_classifier.repro.options import Limits
from faultatlas_classifier.repro.sandbox import harness

_READINGS = 3


def exceeded_limit(root: Path, limits: Limits) -> str | None:
    """Name the limit that the sandbox whose file system is at `root` has passed, of those the kernel does not keep."""
    try:
        # Processes are read one by one. While they fork or end, shared pages change hands and one reading counts
        # them again, so an excess is believed only when it lasts.
        if all(_holds_more(root, limits.memory_mb << 10) for _ in range(_READINGS)):
            return "memory"
        disks = [os.statvfs(f"{root}{folder}") for folder in harness.WRITABLE]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return "disk" if any(disk.f_files - disk.f_ffree > harness.MAX_FILES for disk in disks) else None


def _holds_more(root: Path, allowed_kb: int) -> bool:
    processes = [entry for entry in (root / "proc").iterdir() if entry.name.isdigit()]
    if sum(_kilobytes(process, "status", "Rss") for process in processes) <= allowed_kb:
        return False
    # Forked workers share most of their pages. Counting each page once is slow, so it is the second opinion.
    # A process can hide its share but not its size, which is read anew because it may have ended instead.
    shares = (_kilobytes(each, "smaps_rollup", "Pss_") or _kilobytes(each, "status", "Rss") for each in processes)
    return sum(shares) > allowed_kb


def _kilobytes(process: Path, file: str, prefix: str) -> int:
    """Private and shared memory. Mapped libraries are left out: CUDA's are gigabytes, and the kernel can drop them."""
    try:
        # A process whose first thread has ended shows its memory only through the others.
        for thread in (process / "task").iterdir():
            text = (thread / file).read_text(errors="replace")
            if sizes := re.findall(rf"^{prefix}(?:Anon|Shmem):\s*(\d+)", text, re.MULTILINE):
                return sum(map(int, sizes))
    except OSError:
        pass
    return 0
