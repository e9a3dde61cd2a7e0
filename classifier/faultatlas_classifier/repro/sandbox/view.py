"""What a script can see of the host, as arguments to bubblewrap: programs and libraries, read-only, and one GPU."""

import os
from collections.abc import Iterator
from pathlib import Path

from faultatlas_classifier.repro.options import Limits
from faultatlas_classifier.repro.sandbox import harness
from faultatlas_classifier.repro.sandbox.gpus import Gpu
from faultatlas_classifier.repro.sandbox.interpreters import Interpreter

# Not all of /usr: people keep their sources and settings in /usr/src and /usr/local.
_SYSTEM = (
    *("/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/sys/devices/system/cpu"),
)
_CUDA_SYSTEM = ("/usr/local/cuda", "/usr/local/nvidia", "/sys/bus/pci", "/sys/devices", "/sys/module")
# Not all of a prefix, which may be a project's folder or hold a pip.conf with a token.
_PREFIX_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")

ASIDE = "/faultatlas/host"
"""Each fork covers /tmp with a new one. So an environment that is under /tmp is mounted here, and linked to."""


def files() -> dict[str, bytes]:
    """The files that are made up for the sandbox, by path."""
    users = {harness.NOBODY, os.getuid()}
    return {
        harness.PATH: Path(harness.__file__).read_bytes(),
        "/etc/hosts": b"127.0.0.1 localhost sandbox\n",
        "/etc/passwd": "".join(f"repro:x:{uid}:{uid}::{harness.HOME}:/bin/sh\n" for uid in users).encode(),
    }


def mounts(interpreter: Interpreter, limits: Limits, gpu: Gpu | None) -> list[str]:
    arguments = ["--proc", "/proc", "--dev", "/dev"]
    for folder in harness.WRITABLE:
        arguments += ["--perms", "1777", "--size", str(limits.disk_mb << 20), "--tmpfs", folder]
    readable = [*map(Path, _SYSTEM), *_parts_of(interpreter)]
    if gpu:
        readable += [*map(Path, _CUDA_SYSTEM), *_cuda_libraries()]
    bound: list[Path] = []
    for path in sorted(set(readable)):
        if path.exists() and not any(map(path.is_relative_to, bound)):
            bound.append(path)
            arguments += _placed("--ro-bind", path, path)
    links = [link for link in _links_to(interpreter.executable) if not any(map(link.is_relative_to, bound))]
    for link in links:
        arguments += _placed("--symlink", link.resolve(), link)
    for entry in filter(None, {_scratch_entry(path) for path in (*bound, *links)}):
        arguments += ["--symlink", f"{ASIDE}{entry}", str(entry)]
    for node in gpu.nodes if gpu else ():
        arguments += ["--dev-bind-try", str(node), f"/dev/{node.name}"]
    return arguments


def variables(interpreter: Interpreter, gpu: Gpu | None) -> dict[str, str]:
    """The whole environment of a script: nothing is inherited."""
    elsewhere = [folder for folder in _import_folders(interpreter) if not _in_prefix(folder, interpreter)]
    return {
        "PATH": f"{interpreter.executable.parent}:/usr/bin:/bin",
        "HOME": harness.HOME,
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "MPLBACKEND": "agg",
        # One thread each: runs share the cores, and a process with thread pools cannot be forked.
        **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
        "MALLOC_ARENA_MAX": "2",
        "CUDA_VISIBLE_DEVICES": gpu.uuid if gpu else "",
        **({"PYTHONPATH": ":".join(map(str, elsewhere))} if elsewhere else {}),
        **({"LD_LIBRARY_PATH": ":".join(map(str, _cuda_libraries()))} if gpu and _cuda_libraries() else {}),
    }


def _placed(option: str, source: Path, path: Path) -> list[str]:
    target = Path(f"{ASIDE}{path}") if _scratch_entry(path) else path
    return ["--dir", str(target.parent), option, str(source), str(target)]


def _scratch_entry(path: Path) -> Path | None:
    """`/tmp/cache` for a path under it. None for a path that is not in a scratch folder."""
    return next((folder for folder in (path, *path.parents) if str(folder.parent) in harness.WRITABLE), None)


def _import_folders(interpreter: Interpreter) -> list[Path]:
    source_build = [interpreter.module.parent] if interpreter.module else []
    return list(dict.fromkeys([*interpreter.sites, *source_build]))


def _in_prefix(folder: Path, interpreter: Interpreter) -> bool:
    return any(folder.is_relative_to(prefix / part) for prefix in interpreter.prefixes for part in _PREFIX_PARTS)


def _parts_of(interpreter: Interpreter) -> Iterator[Path]:
    for prefix in interpreter.prefixes:
        yield from (root / part for root in (prefix, prefix.resolve()) for part in _PREFIX_PARTS)
    yield interpreter.executable.resolve()
    yield from interpreter.sites
    if interpreter.module:
        yield interpreter.module


def _links_to(path: Path) -> Iterator[Path]:
    while path.is_symlink():
        yield path
        path = Path(os.path.normpath(path.parent / path.readlink()))


def _cuda_libraries() -> list[Path]:
    folders = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    return [folder for folder in folders if folder.is_absolute() and any(folder.glob("libcu*.so*"))]
