"""The process that handles stored deliveries. In the server's own process, its parsing would hold up the answers."""

import signal
import time
from pathlib import Path
from typing import TYPE_CHECKING

from faultatlas_flows.bot.database import connect
from faultatlas_flows.bot.inbox import Inbox
from faultatlas_flows.bot.options import Overrides
from faultatlas_flows.bot.setup import bot_settings
from faultatlas_flows.cli.console import tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.parallel import end_with

if TYPE_CHECKING:
    from faultatlas_flows.bot.acting import Bot

RUN_SECONDS = 3600
_IDLE_SECONDS = 0.1


class Worker:
    def __init__(self, home: Path, overrides: Overrides) -> None:
        self._home, self._overrides = home, overrides
        self._inbox = Inbox(connect(home))
        self._bot: Bot | None = None
        self._run_ends = 0.0
        self._complaint = ""

    def step(self) -> bool:
        """Handle one delivery, if one is due."""
        try:
            bot = self._current_bot()
        except FaultatlasError as error:
            # The settings are being edited, perhaps to switch the bot off. The deliveries can wait.
            if str(error) != self._complaint:
                tell(f"Not acting: {error}")
            self._complaint = str(error)
            return False
        if (delivery := self._inbox.take()) is None:
            return False
        try:
            look = bot.look(delivery.notice)
        except Exception as error:
            cause = str(error) if isinstance(error, FaultatlasError) else f"{type(error).__name__}: {error}"
            self._inbox.put_off(delivery, cause)
            tell(f"{delivery.notice.repo}#{delivery.notice.number}: {cause}; it will be tried again")
            return True
        if look.capped:
            self._inbox.put_off(delivery, look.reason, until=self._run_ends)
        else:
            self._inbox.close(delivery, look.line())
        tell(look.line())
        return True

    def _current_bot(self) -> "Bot":
        """The file is read each time, so that the off switch needs no restart."""
        from faultatlas_flows.bot.acting import Bot

        workspace = Workspace(self._home)
        settings = bot_settings(workspace, self._overrides)
        if self._bot is None or self._bot.settings != settings or time.time() >= self._run_ends:
            self._bot, self._run_ends = Bot(workspace, settings, tell), time.time() + RUN_SECONDS
            self._inbox.wake()
        return self._bot


def work(home: Path, overrides: Overrides, server: int) -> None:
    """Until the server ends. Being cut off at any point is safe, so there is no orderly way to stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(server)
    try:
        worker = Worker(home, overrides)
        while True:
            if not worker.step():
                time.sleep(_IDLE_SECONDS)
    except FaultatlasError as error:
        # Its inbox cannot be used, as on a full disk. The server starts another worker in a while.
        tell(f"Not acting: {error}")
