"""Send signed deliveries to `faultatlas bot serve` while `classify` runs in the same workspace.

    python -m tests.benchmarks.bot_deliveries PATH... [--repo OWNER/REPO] [--deliveries 1000] [--at-once 20]

The files are imported, and each delivery announces a new issue with the text of one that has an error. The bot writes
to the loopback GitHub, where every write is counted. The deliveries come in bursts, spread over the `classify`.
"""

import argparse
import os
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from faultatlas_flows.bot.advice import Adviser
from faultatlas_flows.bot.options import BotSettings
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.sources.github.threads import read_issue
from tests.github.comparing import rows
from tests.github.fixtures import FAULTATLAS
from tests.github.server import TOKEN, GitHub
from tests.github.webhooks import bot_server, headers_for, payload_of

TEXTS = """
SELECT title, left(body, 65536) FROM issues SEMI JOIN (FROM assignments WHERE main) a USING (issue_key)
SEMI JOIN (FROM issue_kinds WHERE kind NOT NULL) k USING (issue_key) ORDER BY hash(issue_key) LIMIT {}
"""
BURSTS = 10


def deliver(url: str, number: int, body: bytes) -> tuple[int, float]:
    """On a new connection, as GitHub does."""
    headers, started = headers_for(body, number), time.perf_counter()
    connection = HTTPConnection(urlsplit(url).netloc, timeout=10)
    connection.request("POST", "/", body, headers)
    answer = connection.getresponse()
    answer.read()
    connection.close()
    return answer.status, time.perf_counter() - started


def count_unserved(workspace: Workspace, github: GitHub) -> int:
    """The issues that lack a label or the comment that the classes call for."""
    adviser, unserved = Adviser(workspace), 0
    for ticket in github.tracker.issues:
        advice = adviser.advise(read_issue(github.rest.issue(ticket), None), BotSettings(), lambda _: False)
        unserved += set(ticket.labels) != set(advice.labels) or bool(ticket.comments) != bool(advice.comment)
    return unserved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--repo", default="tensorflow/tensorflow")
    parser.add_argument("--deliveries", type=int, default=1000)
    parser.add_argument("--at-once", type=int, default=20)
    options = parser.parse_args()
    with GitHub(options.repo, graphql=False) as github, TemporaryDirectory() as scratch:
        workspace = Workspace(Path(scratch))
        own = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        environment = own | {"FAULTATLAS_HOME": scratch, "GITHUB_API_URL": github.url, "GITHUB_TOKEN": TOKEN}
        (workspace.home / "faultatlas.toml").write_text(f"[bot]\nwrite_interval = 0\nmax_issues = {options.deliveries}")
        subprocess.run([FAULTATLAS, "import", "--repo", options.repo, *options.paths], env=environment, check=True)
        started = time.perf_counter()
        subprocess.run([FAULTATLAS, "classify"], env=environment, check=True)
        pause = (time.perf_counter() - started) / 2 / BURSTS

        # The sender shares this process, and would otherwise be timing the schema checks.
        github.rest.checked_items = 0
        [(stored,)] = rows(workspace.store, "SELECT max(number) FROM issues")
        for _ in range(stored):
            github.tracker.delete(github.tracker.open())
        texts = rows(workspace.store, TEXTS.format(options.deliveries))
        numbers = [github.tracker.open(body, title) for title, body in texts]
        payloads = {number: payload_of(github, number) for number in numbers}
        # With its evidence gone, the next `classify` does all of the work again.
        rows(workspace.store, "DELETE FROM evidence; DELETE FROM refreshed")

        with bot_server(workspace.home / "log", "--apply", "--comment", environment=environment) as server:
            answers, during = [], 0
            with (
                subprocess.Popen([FAULTATLAS, "classify"], env=environment) as classify,
                ThreadPoolExecutor(options.at_once) as senders,
            ):
                for burst in range(BURSTS):
                    time.sleep(pause)
                    answers += senders.map(lambda n: deliver(server.url, n, payloads[n]), numbers[burst::BURSTS])
                    during = len(answers) if classify.poll() is None else during
            while (health := server.health())["waiting"]:
                time.sleep(1)
        seconds = sorted(seconds for _, seconds in answers)
        tickets = github.tracker.issues
        writes = Counter((r.method, r.path, str(r.body)) for r in github.requests if r.method != "GET")
        doubled = sum(count - 1 for count in writes.values()) + sum(len(t.comments) > 1 for t in tickets)
        lost = len(numbers) - health["done"] + count_unserved(workspace, github)
        print(
            f"Answers: {dict(Counter(s for s, _ in answers))}, {during:,} during classify (exit {classify.returncode})"
        )
        print(", ".join(f"p{p} {seconds[len(seconds) * p // 100 - 1] * 1000:.0f} ms" for p in (50, 99, 100)))
        print(
            f"Labelled {sum(bool(t.labels) for t in tickets):,}, commented {sum(bool(t.comments) for t in tickets):,}"
        )
        print(f"Lost {lost}, doubled {doubled}")
        raise SystemExit(bool(lost or doubled or classify.returncode))


if __name__ == "__main__":
    main()
