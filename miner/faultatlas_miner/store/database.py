"""Opening the store: the lock, transactions and migrations."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.text import escaped

Connection = duckdb.DuckDBPyConnection

LOCK_TIMEOUT_SECONDS = 300
_NO_SPACE = (os.strerror(errno.ENOSPC), "Disk quota exceeded")


def migrations() -> dict[int, list[str]]:
    """The SQL that leads to each format. Files that share a number are one step."""
    steps: dict[int, list[str]] = {}
    for file in sorted((files(__package__) / "migrations").iterdir(), key=lambda file: file.name):
        steps.setdefault(int(file.name.partition("_")[0]), []).append(file.read_text(encoding="utf-8"))
    return steps


class Store:
    """A DuckDB file that processes take turns at.

    DuckDB refuses a second process instead of making it wait, so every connection is short and holds a lock file.
    Do no parsing, clustering or network work inside `read` or `write`, and do not nest them.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._locked(), self._connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction: all of it is stored, or none."""
        with self.read() as connection:
            connection.begin()
            yield connection
            connection.commit()

    def turn(self) -> FileLock:
        """Held through an import or a classification, which read, work and then write, so that two do not cross."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(f"{self.path}.turn")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(f"{self.path}.lock", timeout=LOCK_TIMEOUT_SECONDS):
                yield
        except Timeout:
            raise FaultatlasError(f"{self.path} has been in use for {LOCK_TIMEOUT_SECONDS} s") from None
        except RuntimeError as error:
            # DuckDB swallows the Ctrl-C or the SIGTERM that stops a query.
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            if full := next((cause for cause in _NO_SPACE if cause in str(error)), None):
                raise FaultatlasError(
                    f"cannot write the store {self.path}: {full}. It keeps what was stored; make room and run again"
                ) from error
            raise FaultatlasError(f"cannot use the store {self.path}: {error}") from error

    def _connect(self) -> Connection:
        if not self.path.exists():
            self._create()
        return self._open(self.path)

    def _create(self) -> None:
        """Made aside, because DuckDB can never open a file whose first blocks a kill or a full disk cut short."""
        draft = self.path.with_name(f"{self.path.name}.new")
        for leftover in (draft, Path(f"{draft}.wal"), Path(f"{self.path}.wal")):
            leftover.unlink(missing_ok=True)
        with self._open(draft) as connection:
            # Closing would do this too, but says nothing if it fails.
            connection.execute("CHECKPOINT")
        draft.replace(self.path)

    def _open(self, path: Path) -> Connection:
        if escaped(str(path)) != str(path):
            raise FaultatlasError(f"cannot use the store {self.path}: DuckDB needs a path in UTF-8")
        # The older storage layout lets analysts open the file with DuckDB 1.4.
        connection = duckdb.connect(path, config={"storage_compatibility_version": "v1.4.0"})
        try:
            self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: Connection) -> None:
        connection.execute("CREATE TABLE IF NOT EXISTS store_format (version INTEGER NOT NULL)")
        [(found,)] = connection.execute("SELECT coalesce(max(version), 0) FROM store_format").fetchall()
        steps = migrations()
        if found > max(steps):
            # Closing would otherwise fold the newer program's write-ahead log into the file.
            connection.execute("PRAGMA disable_checkpoint_on_shutdown")
            raise FaultatlasError(
                f"{self.path} has store format {found}, and this faultatlas reads up to {max(steps)}: upgrade it"
            )
        for version in range(found + 1, max(steps) + 1):
            connection.begin()
            for script in steps[version]:
                connection.execute(script)
            connection.execute(f"INSERT INTO store_format VALUES ({version})")
            connection.commit()
