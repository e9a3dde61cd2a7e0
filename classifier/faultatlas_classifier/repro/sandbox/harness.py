"""The program inside the sandbox: it gives up its privileges, then starts each script that it is sent.

It runs on the release's own interpreter, so it keeps to Python 3.7 and imports nothing of this project.

    harness.py enter SPEC    drop privileges, then serve
    harness.py serve SPEC    the same process after `exec`, with site-packages, which is no longer trusted code

A job is two file descriptors, the script and a pipe for its output. The answer is one byte, the exit status.
"""

from __future__ import annotations

import array
import ctypes
import json
import os
import signal
import socket
import struct
import sys
import types
from pathlib import Path
from typing import Any, NoReturn

PATH = "/faultatlas/harness.py"
HOME = "/tmp/repro-home"
SCRIPT = "/tmp/repro-scratch/repro.py"
WRITABLE = ("/tmp", "/dev/shm")
MAX_FILES = 100_000
NOBODY = 65534
READY = b"\1"
"""Sent on the control socket once jobs are welcome, and on a job's pipe just before its script starts."""

_NEW_NAMESPACES = 0x10000000 | 0x00020000 | 0x20000000 | 0x08000000 | 0x40000000  # user, mount, pid, ipc, network
_NOSUID_NODEV, _NOEXEC, _DETACH = 2 | 4, 8, 2
_PR_SET_SECCOMP, _PR_CAPBSET_DROP = 22, 24
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1

# The launcher imports this file for its constants, on any system.
if sys.platform == "linux":
    import fcntl
    import resource

    _libc = ctypes.PyDLL(None, use_errno=True)


def call_libc(function: str, *arguments: object) -> int:
    words = [ctypes.c_ulong(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(limit, (value, value))


def _drop_bounding_capabilities() -> None:
    for capability in range(int(Path("/proc/sys/kernel/cap_last_cap").read_text()) + 1):
        call_libc("prctl", _PR_CAPBSET_DROP, capability, 0, 0, 0)


def _drop_capabilities() -> None:
    call_libc("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))


def _enter(spec: dict[str, Any]) -> None:
    # When the host runs short of memory, the script goes first.
    Path("/proc/self/oom_score_adj").write_text("1000")
    if spec["root"]:
        os.close(spec["gate"])
        # bubblewrap covers the parts of /proc that root could write, and a covered /proc cannot be mounted again.
        for cover in (b"sys", b"sysrq-trigger", b"irq", b"bus"):
            _libc.umount2(b"/proc/" + cover, _DETACH)
        _drop_bounding_capabilities()
        # Root ignores the limit on processes, even without capabilities.
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
        _drop_capabilities()
    for name, value in spec["rlimits"].items():
        _lower(getattr(resource, name), value)
    for folder in (Path(HOME), Path(SCRIPT).parent):
        folder.mkdir()
    os.chdir(Path(SCRIPT).parent)


def _wait(pid: int) -> int:
    """A child's exit status as a shell reports it. Orphans that end meanwhile are reaped too."""
    while True:
        ended, status = os.wait()
        if ended == pid:
            return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def _fork_apart(clone: int) -> int:
    """Fork into new namespaces, where the server and what earlier jobs left do not exist.

    `fork` then `unshare` will not do: some releases start a thread after each fork, and `unshare` refuses threads.
    """
    return call_libc("syscall", clone, _NEW_NAMESPACES | signal.SIGCHLD, 0, 0, 0, 0)


def _furnish(disk_bytes: int, uid: int, gid: int) -> None:
    """Give the new namespaces a user, scratch folders and a loopback interface."""
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
    Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    os.setsid()
    # Importing a framework makes folders under HOME that it then relies on.
    folders = [folder for folder, _, _ in os.walk(HOME)] + [str(Path(SCRIPT).parent)]
    links = {link: os.path.realpath(link) for top in WRITABLE for link in Path(top).iterdir() if link.is_symlink()}
    options = f"size={disk_bytes},nr_inodes={MAX_FILES}".encode()
    for folder in WRITABLE:
        call_libc("mount", b"tmpfs", folder.encode(), b"tmpfs", _NOSUID_NODEV, options)
    call_libc("mount", b"proc", b"/proc", b"proc", _NOSUID_NODEV | _NOEXEC, None)
    for folder in folders:
        Path(folder).mkdir()
    for link, target in links.items():
        link.symlink_to(target)
    os.chdir(Path(SCRIPT).parent)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    _drop_bounding_capabilities()
    _drop_capabilities()


def _filter_system_calls(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    call_libc("prctl", _PR_SET_SECCOMP, 2, header, 0, 0)


def _run_here(source: bytes) -> NoReturn:
    """Do what `python repro.py` does, short of tearing the interpreter down, which takes longer than most scripts."""
    import atexit
    import threading

    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = SCRIPT
    sys.argv = [SCRIPT]
    sys.path[0] = str(Path(SCRIPT).parent)
    status = 0
    try:
        exec(compile(source, SCRIPT, "exec", dont_inherit=True), vars(main))
    except SystemExit as error:
        status = error.code if isinstance(error.code, int) else int(error.code is not None)
        if not isinstance(error.code, int) and error.code is not None:
            print(error.code, file=sys.stderr)
    except BaseException as error:
        status = 1
        sys.excepthook(type(error), error, error.__traceback__)
    try:
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        _libc.fflush(None)
    finally:
        os._exit(status & 255)


def _start(spec: dict[str, Any], script: int, output: int, ids: tuple[int, int]) -> NoReturn:
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    with os.fdopen(script, "rb") as file:
        source = file.read()
    if not spec["preload"]:
        Path(SCRIPT).write_bytes(source)
        os.write(1, READY)
        os.execv(sys.executable, [sys.executable, SCRIPT])
    _furnish(spec["disk_bytes"], *ids)
    Path(SCRIPT).write_bytes(source)
    _filter_system_calls(bytes.fromhex(spec["seccomp"]))
    # Process 1 is deaf to most signals, so the script must be its child. When 1 ends, so does all that is left.
    pid = os.fork()
    if pid:
        os._exit(_wait(pid))
    exec(spec["reseed"], {})
    os.write(1, READY)
    _run_here(source)


def _serve(spec: dict[str, Any]) -> None:
    control = socket.socket(fileno=spec["control"])
    if spec["preload"]:
        import gc

        exec(spec["preload"], {})
        # A collection in a child would otherwise touch, and so copy, every page of the framework's objects.
        gc.freeze()
    ids = os.getuid(), os.getgid()
    control.send(READY)
    while True:
        _, messages, _, _ = control.recvmsg(1, socket.CMSG_SPACE(8))
        if not messages:
            return
        script, output = array.array("i", messages[0][2])
        pid = _fork_apart(spec["clone"]) if spec["preload"] else os.fork()
        if not pid:
            control.close()
            _start(spec, script, output, ids)
        os.close(script)
        os.close(output)
        control.send(bytes([_wait(pid)]))


def _main(stage: str, text: str) -> None:
    spec = json.loads(text)
    if stage == "enter":
        _enter(spec)
        if spec["preload"]:
            os.execv(sys.executable, [sys.executable, PATH, "serve", text])
    _serve(spec)


if __name__ == "__main__":
    _main(*sys.argv[1:])
