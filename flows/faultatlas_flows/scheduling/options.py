"""The `[schedule]` and `[pool]` tables of `faultatlas.toml`."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field


def _cron(text: str) -> str:
    try:
        if text and (len(text.split()) != 5 or next(CronSim(text, datetime.now()), None) is None):
            raise CronSimError("it needs five fields, and a date that occurs")
    except CronSimError as error:
        raise ValueError(f'{text!r} is not a cron schedule such as "0 2 * * *": {error}') from None
    return text


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f'{name!r} is not a time zone such as "Asia/Shanghai"') from None
    return name


Cron = Annotated[str, AfterValidator(_cron)]
"""Empty for a job that runs only when it is asked to."""
Name = Annotated[str, Field(pattern=r"^[\w.-]+$")]


class ScheduleSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    timezone: Annotated[str, AfterValidator(_zone)] = "UTC"
    update: Cron = "0 * * * *"
    confirm: Cron = "15 2 * * *"
    releases: Cron = "30 * * * *"
    report: Cron = "15 6 * * 1"
    retry_seconds: tuple[Annotated[float, Field(ge=0)], ...] = (30, 120)
    """The pause before each new try of a step whose failure may pass."""
    name: Name | None = None
    """Of this workspace's deployments. None: one that no other workspace on the Prefect server has."""


class PoolSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Name | None = None
    """The work pool whose workers run the scripts. None: they run on this machine."""
    queue: Name = "gpu"
    wait_seconds: float = Field(default=600, gt=0)
    """For a worker to take a batch."""
    silence_seconds: float = Field(default=120, gt=0)
    """A worker that gives no sign of life for this long is lost."""
