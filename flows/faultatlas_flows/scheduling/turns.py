"""Which jobs have missed their turn."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from faultatlas_miner.store.jobs import JobEntry


def is_due(cron: str, timezone: str, last: JobEntry | None, now: datetime) -> bool:
    """Whether a job was cut off, or had a turn while nothing was serving it."""
    if last and not last.ended_at:
        return True
    if not cron or not last:
        return bool(cron)
    return next(CronSim(cron, last.started_at.replace(tzinfo=UTC).astimezone(ZoneInfo(timezone)))) <= now
