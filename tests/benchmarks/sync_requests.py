"""Count the requests of `faultatlas sync` against the loopback GitHub, then compare the store with the server.

    python -m tests.benchmarks.sync_requests PATH... [--issues 20000] [--comments 80000] [--chaos]

The issues' texts are taken from the files, and Perceval then reads the same server. With --chaos it does not: instead
requests fail, people edit and delete issues during the walk, and the process is killed again and again.
"""

import argparse
import os
import random
import subprocess
import threading
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.parse.redaction import redact
from faultatlas_miner.sources.files import IssueFiles
from tests.benchmarks.perceval_peer import fetch_with_perceval
from tests.github.comparing import served, stored
from tests.github.fixtures import FAULTATLAS
from tests.github.rest_api import Answer, Request, refusal
from tests.github.server import HANG_UP, TOKEN, GitHub
from tests.github.tracker import Tracker

FAULTS = (
    HANG_UP,
    Answer(502, b"<html>Bad gateway"),
    Answer(200, b'{"data": {"reposi'),
    Answer(200, {"data": None, "errors": [{"message": "Something went wrong"}]}),
    Answer(200, {"errors": [{"type": "RATE_LIMITED", "message": "Exceeded"}]}, {"retry-after": "1"}),
    refusal(403, "You have exceeded a secondary rate limit", retry_after="1"),
)


def populate(tracker: Tracker, paths: list[Path], issues: int, comments: int, chance: random.Random) -> None:
    for issue in islice(cycle(IssueFiles(paths)), issues):
        # Redacted here as the store will, so that the two can be compared.
        body = redact(issue.body[:65_536])
        number = tracker.open(
            body, redact(issue.title), f"user{chance.randrange(9000)}" if chance.random() > 0.02 else None
        )
        for label in chance.sample(("bug", "question", "stale", "gpu"), chance.randrange(3)):
            tracker.label(number, label)
    # A few threads are far longer than the rest, and overflow their page.
    weights = [min(chance.paretovariate(1.5), 200) for _ in range(issues)]
    for index, number in enumerate(chance.choices(list(tracker.tickets), weights, k=comments)):
        tracker.comment(number, f"Comment {index}", f"user{chance.randrange(9000)}")


class Chaos:
    def __init__(self, github: GitHub, chance: random.Random) -> None:
        self.github, self.chance, self.counts = github, chance, Counter[str]()
        self.process: subprocess.Popen[bytes] | None = None

    def __call__(self, _: Request) -> Answer | None:
        tracker, roll = self.github.tracker, self.chance.random()
        number = self.chance.choice(list(tracker.tickets))
        if roll < 0.05:
            self.counts["faults"] += 1
            return self.chance.choice(FAULTS)
        if roll < 0.25:
            self.counts["edits"] += 1
            self.chance.choice((tracker.edit, tracker.comment))(number, f"Changed {roll}")
        elif roll < 0.26:
            self.counts["deletions"] += 1
            tracker.delete(number)
        elif roll < 0.29 and self.process:
            # The delay lets the kill land anywhere: in a request, a parse or a commit.
            threading.Timer(self.chance.uniform(0, 0.5), self.process.kill).start()
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--issues", type=int, default=20_000)
    parser.add_argument("--comments", type=int, default=80_000)
    parser.add_argument("--repo", default="acme/tensorflow")
    parser.add_argument("--chaos", action="store_true")
    options, chance = parser.parse_args(), random.Random(0)
    with GitHub(options.repo) as github, TemporaryDirectory() as home:
        populate(github.tracker, options.paths, options.issues, options.comments, chance)
        own = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        environment = own | {"FAULTATLAS_HOME": home, "GITHUB_API_URL": github.url, "GITHUB_TOKEN": TOKEN}
        chaos = Chaos(github, chance)

        def sync(label: str) -> None:
            before, started = len(github.requests), time.perf_counter()
            while True:
                chaos.process = subprocess.Popen([FAULTATLAS, "sync", options.repo], env=environment)
                if (status := chaos.process.wait()) != -9:
                    break
                chaos.counts["kills"] += 1
            seconds = time.perf_counter() - started
            print(f"{label}: exit {status}, {len(github.requests) - before:,} requests, {seconds:.0f} s", flush=True)

        if options.chaos:
            github.intercept = chaos
        sync("First sync")
        if options.chaos:
            print(dict(chaos.counts))
            github.intercept = lambda _: None
            sync("Once it is calm")
        sync("With nothing new")
        if not options.chaos:
            print(fetch_with_perceval(github))
        equal = stored(Workspace(Path(home)).store, events=True) == served(github.tracker, events=True)
        long_threads = sum(len(ticket.comments) > 100 for ticket in github.tracker.issues)
        print(f"{len(github.tracker.issues):,} issues, {long_threads} with over 100 comments; store equal: {equal}")
        raise SystemExit(not equal)


if __name__ == "__main__":
    main()
