"""Measuring a sandbox from outside, where a script cannot stop the measurement."""

import os
import re
from pathlib import Path

from faultatlas_classifier.repro.options import Limits
from faultatlas_classifier.repro.sandbox import harness


def exceeded_limit(root: Path, limits: Limits) -> str | None:
    """Name the limit that the sandbox whose file system is at `root` has passed, of those the kernel does not keep."""
    allowed_kb = limits.memory_mb << 10
    try:
        processes = [entry for entry in (root / "proc").iterdir() if entry.name.isdigit()]
        disks = [os.statvfs(f"{root}{folder}") for folder in harness.WRITABLE]
    except (FileNotFoundError, ProcessLookupError):
        return None
    resident = {process: _kilobytes(process, "status", "Rss") for process in processes}
    # Forked workers share most of their pages. Counting each page once is slow, so it is the second opinion.
    shares = (_kilobytes(process, "smaps_rollup", "Pss_") or size for process, size in resident.items())
    if sum(resident.values()) > allowed_kb and sum(shares) > allowed_kb:
        return "memory"
    return "disk" if any(disk.f_files - disk.f_ffree > harness.MAX_FILES for disk in disks) else None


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
