"""Where one tracker's store, settings and reports live."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import platformdirs

from faultatlas_miner.profiles import Profiles
from faultatlas_miner.progress import Notify

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from faultatlas_flows.settings import Settings
    from faultatlas_miner.store.database import Store


@dataclass(frozen=True)
class Workspace:
    """A folder, created on first use. Its parts load when asked for, because `parse` needs only the profiles."""

    home: Path

    @classmethod
    def from_environment(cls) -> Self:
        home = os.environ.get("FAULTATLAS_HOME") or platformdirs.user_data_path("faultatlas")
        return cls(Path(home).expanduser().absolute())

    @property
    def cache(self) -> Path:
        """Release environments and tools, shared between workspaces."""
        cache = os.environ.get("FAULTATLAS_CACHE") or platformdirs.user_cache_path("faultatlas")
        return Path(cache).expanduser().absolute()

    @property
    def settings_file(self) -> Path:
        return self.home / "faultatlas.toml"

    @property
    def reports(self) -> Path:
        return self.home / "reports"

    def lock(self, activity: str) -> "BaseFileLock":
        """The system releases it when its process ends, however that happens."""
        from filelock import FileLock

        self.home.mkdir(parents=True, exist_ok=True)
        return FileLock(self.home / f"{activity}.lock")

    def is_busy_with(self, activity: str) -> bool:
        try:
            with self.lock(activity).acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    @contextmanager
    def alone(self, activity: str, notify: Notify) -> Iterator[None]:
        if self.is_busy_with(activity):
            notify(f"Waiting for another {activity} of this workspace.")
        with self.lock(activity):
            yield

    @cached_property
    def profiles(self) -> Profiles:
        return Profiles(self.home / "profiles")

    @cached_property
    def store(self) -> "Store":
        from faultatlas_miner.store.database import Store

        return Store(self.home / "faultatlas.duckdb")

    @cached_property
    def settings(self) -> "Settings":
        from faultatlas_flows.settings import load_settings

        return load_settings(self.settings_file)
