"""The optional `faultatlas.toml` of a workspace."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from faultatlas_classifier.repro.options import ConfirmSettings
from faultatlas_flows.bot.options import BotSettings
from faultatlas_flows.scheduling.options import PoolSettings, ScheduleSettings
from faultatlas_miner.toml_files import load_model


class SyncSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_wait: float = Field(default=900, ge=0)
    """Seconds. At a rate limit that lasts longer, the sync stops, and the next one goes on from there."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    sources: tuple[str, ...] = ()
    """What `run` reads when it is given nothing: `OWNER/REPO`, or paths relative to the workspace."""
    sync: SyncSettings = SyncSettings()
    bot: BotSettings = BotSettings()
    confirm: ConfirmSettings = ConfirmSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    pool: PoolSettings = PoolSettings()


def load_settings(path: Path) -> Settings:
    return load_model(path, Settings) if path.exists() else Settings()
