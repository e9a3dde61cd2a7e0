"""Programs from conda-forge: bubblewrap, and the Pythons that old releases need."""

import asyncio
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

from faultatlas_classifier.repro.releases.shelf import Shell, Slot
from faultatlas_classifier.repro.sandbox.launcher import Unavailable


def program(spec: str, name: str, cache: Path, channel: str, using: ExitStack) -> Path:
    """The path of the program `name` of the package `spec`, which is installed into the cache on first use."""
    slot = Slot(cache / "tools" / spec.replace("=", "-"))

    def build(shell: Shell) -> None:
        # In a process of its own, because the caller may be inside an event loop already.
        shell([sys.executable, "-m", __name__, channel, spec, slot.folder])
        shutil.rmtree(slot.folder / "downloads")

    try:
        slot.ensure(build, {"spec": spec}, using)
    except Unavailable as error:
        raise Unavailable(f"cannot install {spec} from conda-forge: {error}") from error
    return slot.folder / "bin" / name


async def _install(channel: str, spec: str, prefix: str) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = Path(prefix, "downloads")
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve([channel], [spec], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # Rattler's threads can crash an interpreter that is shutting down.
    os._exit(0)
