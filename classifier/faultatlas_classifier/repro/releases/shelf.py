"""The cache's folders: each is built once, whole or not at all, whoever else is building or using it."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from faultatlas_classifier.repro.releases.index import without_credentials
from faultatlas_classifier.repro.sandbox.launcher import Unavailable

# Written last, so a folder without it is what an interrupted build left.
_MANIFEST = "faultatlas.json"

Shell = Callable[[Sequence[object]], None]


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[IO[bytes]]:
    """Hold a lock file. Unlike filelock's, this one can be shared by readers, and inherited by a child process."""
    import fcntl

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield file


@dataclass(frozen=True)
class Slot:
    folder: Path

    @property
    def manifest(self) -> dict[str, str] | None:
        """What the finished build said of itself."""
        try:
            return dict(json.loads((self.folder / _MANIFEST).read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    @property
    def size(self) -> int:
        return sum(Path(root, name).lstat().st_size for root, _, names in os.walk(self.folder) for name in names)

    def ensure(self, build: Callable[[Shell], None], manifest: dict[str, str], using: ExitStack) -> None:
        """Build the folder unless it is there. It cannot be removed until `using` is closed."""
        using.enter_context(locked(self._lock("use"), shared=True))
        if self.manifest is not None:
            return
        with locked(self._lock("build")) as lock:
            if self.manifest is not None:
                return
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
            try:
                build(lambda command: self._run(command, lock))
            except BaseException:
                shutil.rmtree(self.folder, ignore_errors=True)
                raise
            (self.folder / _MANIFEST).write_text(json.dumps(manifest))

    def remove(self) -> bool:
        """Delete the folder, unless it is being built or used."""
        try:
            with locked(self._lock("use"), wait=False), locked(self._lock("build"), wait=False):
                (self.folder / _MANIFEST).unlink(missing_ok=True)
                shutil.rmtree(self.folder)
        except BlockingIOError:
            return False
        return True

    def _lock(self, purpose: str) -> Path:
        return self.folder.parent / ".locks" / f"{self.folder.name}.{purpose}"

    def _run(self, command: Sequence[object], lock: IO[bytes]) -> None:
        # The child inherits the lock, so one that outlives a killed parent still keeps the next builder waiting.
        # The umask is for a root's sandbox, which reads these files as nobody.
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            pass_fds=[lock.fileno()],
            umask=0o022,
        )
        if done.returncode:
            raise Unavailable(without_credentials(" ".join(done.stderr.split()))[:400])


def slots_in(folder: Path) -> list[Slot]:
    return [Slot(path) for path in sorted(folder.glob("[!.]*")) if path.is_dir()]
