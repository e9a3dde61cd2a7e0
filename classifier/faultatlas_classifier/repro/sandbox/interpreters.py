"""What a Python interpreter is made of, and what is installed for it."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from faultatlas_miner.errors import FaultatlasError

# It imports no package, so nothing of a release runs outside the sandbox.
_DESCRIBE = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import importlib.util, json, os, platform
spec = importlib.util.find_spec(sys.argv[1])
print(json.dumps({
    "executable": sys.executable,
    "version": platform.python_version(),
    "prefixes": [sys.prefix, sys.base_prefix],
    "sites": [entry for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry)],
    "module": spec and spec.origin and os.path.dirname(spec.origin),
}))
"""


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    version: str
    prefixes: tuple[Path, ...]
    sites: tuple[Path, ...]
    module: Path | None
    """The folder of the framework's package, when it is installed."""
    packages: dict[str, str]
    """The version of each distribution, by its normalised name."""


def describe(python: Path, module: str) -> Interpreter:
    """Ask `python` where it lives, and whether it can find the top-level package `module`."""
    try:
        answer = subprocess.run(
            [python, "-E", "-c", _DESCRIBE, module], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
        found = json.loads(answer.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise FaultatlasError(f"{python} is not a working Python interpreter") from error
    sites = tuple(map(Path, found["sites"]))
    packages = {}
    for site in reversed(sites):
        for metadata in site.glob("*-*.*-info"):
            name, version, *_ = metadata.stem.split("-")
            packages[re.sub(r"[_.]+", "-", name).lower()] = version
    return Interpreter(
        executable=Path(found["executable"]),
        version=found["version"],
        prefixes=tuple(map(Path, found["prefixes"])),
        sites=sites,
        module=Path(found["module"]) if found["module"] else None,
        packages=dict(sorted(packages.items())),
    )


def precompile(interpreter: Interpreter) -> None:
    """Write the framework's bytecode if its installer did not. A sandbox cannot, and would compile at each start."""
    module = interpreter.module
    if module and not (module / "__pycache__").exists() and os.access(module, os.W_OK):
        command: list[Path | str] = [interpreter.executable, "-I", "-m", "compileall", "-qq", "-j0", module]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
