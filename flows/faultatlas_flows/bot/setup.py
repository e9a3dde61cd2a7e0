"""Checking, before a run starts, that the bot has what its settings call for."""

from faultatlas_flows.bot.options import BotSettings, Overrides
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError
from faultatlas_miner.sources.github.auth import credentials_for
from faultatlas_miner.sources.github.host import Host


def bot_settings(workspace: Workspace, overrides: Overrides | None = None) -> BotSettings:
    """The workspace's, with the overrides that are not None."""
    given = {name: value for name, value in (overrides or {}).items() if value is not None}
    settings = workspace.settings.bot.model_copy(update=given)
    if settings.profile:
        workspace.profiles.get(settings.profile)
    Host.from_environment()
    if not credentials_for("") and settings.apply and settings.enabled:
        raise UsageError("writing to GitHub needs GITHUB_TOKEN, or GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY")
    return settings
