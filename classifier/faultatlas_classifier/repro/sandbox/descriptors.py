"""Linux's descriptors for a file in memory and for a process.

They go through libc, because `os`, `fcntl` and `signal` lack them in a Python built for old systems, such as conda's.
"""

import os
import signal
from typing import BinaryIO

from faultatlas_classifier.repro.sandbox.harness import call_libc

_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_SEAL_GROW = 1033, 4
# System calls this new have one number on every machine.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN = 424, 434


def file_holding(data: bytes) -> BinaryIO:
    """A file in memory that cannot grow, since a script can reach one through /proc and no limit would count it."""
    file = os.fdopen(call_libc("memfd_create", b"faultatlas", _MFD_CLOEXEC | _MFD_ALLOW_SEALING), "w+b")
    file.write(data)
    file.seek(0)
    call_libc("fcntl", file.fileno(), _F_ADD_SEALS, _F_SEAL_GROW)
    return file


def open_process(pid: int) -> int:
    """A descriptor that never names a later process with the same id, and is readable once the process has ended."""
    return call_libc("syscall", _PIDFD_OPEN, pid, 0)


def kill_process(descriptor: int) -> None:
    call_libc("syscall", _PIDFD_SEND_SIGNAL, descriptor, signal.SIGKILL, 0, 0)
