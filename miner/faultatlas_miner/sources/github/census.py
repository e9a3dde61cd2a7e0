"""Finding the issues that GitHub no longer has, which no list of changes shows."""

from collections.abc import Callable
from datetime import datetime

from faultatlas_miner.sources.github.client import Client
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.sources.github.graphql import GraphQLWalker
from faultatlas_miner.sources.github.mirror import Mirror
from faultatlas_miner.sources.github.rest import RestWalker, fetch_issue
from faultatlas_miner.store.syncs import Position

Walker = GraphQLWalker | RestWalker


class Census:
    """Goes from the newest issue back until the counts agree, since what gets deleted is mostly fresh spam."""

    def __init__(self, client: Client, mirror: Mirror, walker: Walker, progress: Callable[[int], None]) -> None:
        self._client, self._mirror, self._walker, self._progress = client, mirror, walker, progress
        self._name = f"{walker.api} census"

    def take_if_due(self, total: int | None) -> None:
        """`total` is GitHub's count of issues, if it gives one."""
        mirror, usual = self._mirror, self._mirror.repo.unlisted
        if usual is not None and total in (None, len(mirror.known) + usual):
            return
        if (interrupted := mirror.position(self._name)).cursor:
            try:
                # What was deleted since, among the issues that it had passed, takes a pass from the top.
                if self._agrees(self._pass(interrupted)):
                    mirror.counted(usual or 0)
                    return
            except GitHubError as error:
                if not error.refuses_cursor:
                    raise
        before = set(mirror.known)
        latest = self._pass(Position())
        # Some counts include issues that are never listed. That is believed only if nothing moved meanwhile.
        still = latest == total and before == mirror.known.keys()
        mirror.counted(total - len(before) if total is not None and still else usual or 0)

    def _agrees(self, total: int | None) -> bool:
        return total in (None, len(self._mirror.known) + (self._mirror.repo.unlisted or 0))

    def _pass(self, position: Position) -> int | None:
        """Returns the latest count. `position.since` is the time of opening down to which all is checked."""
        mirror, listed, total = self._mirror, 0, None
        stored = mirror.created()
        unseen = {number: at for number, at in stored.items() if at <= (position.since or datetime.max)}
        for roll in self._walker.rolls(position.cursor):
            for number in roll.created:
                unseen.pop(number, None)
                if number not in stored and (thread := self._walker.fetch(number)):
                    mirror.save([thread])
            oldest = min(filter(None, roll.created.values()), default=position.since)
            for number in [n for n, at in unseen.items() if not roll.cursor or (oldest and at > oldest)]:
                del unseen[number]
                remove_if_gone(self._client, mirror, number)
            listed, total = listed + len(roll.created), roll.total
            self._progress(listed)
            done = not roll.cursor or (total is not None and self._agrees(total))
            position = Position() if done else Position(oldest, roll.cursor)
            mirror.save([], (self._name, position))
            if done:
                break
        return total


def remove_if_gone(client: Client, mirror: Mirror, number: int) -> bool:
    """A list can skip an issue, so each is asked for by itself before it is deleted."""
    if fetch_issue(client, mirror.repo.repo, number):
        return False
    # A repository that was made private or renamed meanwhile would look the same for every issue.
    if client.get(f"/repos/{mirror.repo.repo}/issues", per_page=1).redirected:
        raise GitHubError("the repository was renamed during the sync; sync it again")
    mirror.remove([f"{mirror.repo.repo_key}#{number}"])
    return True
