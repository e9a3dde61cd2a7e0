"""The `[bot]` table of `faultatlas.toml`."""

import re
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field, field_validator

# In Paddle's tracker another bot obeys these: it closes and reopens issues, and deletes other labels.
_COMMANDS = ("status/", "type/")

Overrides = Mapping[str, object]
"""Settings from the command line, which win over the file's."""


class BotSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    enabled: bool = True
    """The off switch. It also stops a server that is running, or was started with `--apply`."""
    apply: bool = False
    comment: bool = False
    prefix: str = "failure/"
    min_confidence: float = Field(default=0.8, ge=0, le=1)
    max_age_days: float = Field(default=7, gt=0, le=3650)
    max_issues: int = Field(default=30, ge=1)
    """How many issues one run may write to. A server starts a new run each hour."""
    write_interval: float = Field(default=1, ge=0, le=3600)
    """Seconds between writes, as GitHub asks."""
    profile: str | None = None

    @field_validator("prefix")
    @classmethod
    def _is_our_own(cls, prefix: str) -> str:
        if prefix.lower().startswith(_COMMANDS):
            raise ValueError("labels under status/ and type/ are commands to other bots, and are never used")
        # GitHub allows 50 characters, and the longest kind has 13.
        if not re.fullmatch(r"\w[\w ./-]{0,30}(?:[/:-]|: )", prefix):
            raise ValueError("must be a short word that ends in /, : or -")
        return prefix
