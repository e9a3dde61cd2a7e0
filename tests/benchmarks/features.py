"""Every feature, through the command line, Python, the webhook and Prefect, on trackers of three sizes.

    python -m tests.benchmarks.features ISSUES [--sizes 250 25000 250000]

The sizes default to a hundredth of the file, the file, and ten varied copies. Each workspace also holds the demo's
sample, whose scripts `confirm` runs on the installed Paddle, and the 100 issues of a loopback GitHub.
"""

import argparse
import json
import os
import statistics
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from faultatlas_classifier.triage import Triager
from faultatlas_data import sample
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.sources.files import IssueFiles
from tests.benchmarks.measuring import Cost, measure
from tests.benchmarks.trackers import write_tracker
from tests.flows.scheduling.prefect_api import prefect_server
from tests.github.comparing import rows
from tests.github.fixtures import FAULTATLAS, eventually, shape_error
from tests.github.server import TOKEN, GitHub
from tests.github.webhooks import bot_server, payload_of

SCRIPT = "import paddle\nimport numpy\nx = paddle.ones([2, 3])\nprint(x)\ny = x + 1\npaddle.matmul(x, x)\n"
UPDATE = "from faultatlas_flows.scheduling.flows import update; import sys; update(sys.argv[1])"


class Session:
    """One workspace. Each method yields the name and the cost of what it times, and leaves what the next one needs."""

    def __init__(self, folder, issues, size, github, prefect):
        self.folder, self.github, self.prefect = folder, github, prefect
        self.workspace = Workspace(folder / "home")
        own = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "PREFECT_"))}
        self.environment = own | {
            "FAULTATLAS_HOME": str(self.workspace.home),
            "PREFECT_HOME": str(folder / "prefect"),
            "GITHUB_API_URL": github.url,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
        }
        self.tracker = write_tracker(folder / "tracker.jsonl", issues, size)
        # Reworded, so that triage has to search and cannot look the signature up.
        with_errors = [issue for issue in issues if "Error: " in issue.body][::3]
        self.new = write_tracker(folder / "new.jsonl", with_errors, 1000, first_copy=1000)
        self.one = write_tracker(folder / "one.jsonl", with_errors, 1, first_copy=1000)

    def cli(self, *arguments):
        return measure([FAULTATLAS, *arguments], self.environment)

    def ask(self, query):
        return rows(self.workspace.store, query)

    def reading(self):
        yield "`--help`", self.cli("--help")
        yield "`init`", self.cli("init", self.github.tracker.name)
        settings = self.workspace.settings_file
        settings.write_text(settings.read_text().replace("[bot]", "[bot]\nwrite_interval = 0\nmax_issues = 1000"))
        yield "`parse`, one issue", self.cli("parse", self.one)
        yield "`parse --json`, all", self.cli("parse", "--json", self.tracker)
        yield "`import`", self.cli("import", self.tracker)
        yield "`import`, nothing new", self.cli("import", self.tracker)
        yield "`classify`", self.cli("classify")
        yield "`classify`, nothing new", self.cli("classify")
        yield "`import`, one more", self.cli("import", self.one)
        yield "`classify`, one more", self.cli("classify")
        yield "`sync`, 100 issues", self.cli("sync")
        yield "`sync`, nothing new", self.cli("sync")
        self.cli("import", sample.ISSUES)
        self.cli("classify")

    def looking(self):
        [(first,), (second,)] = self.ask(
            "SELECT class_id FROM classes ORDER BY profile = 'paddle' DESC, issues DESC, class_id LIMIT 2"
        )
        [(member,)] = self.ask(f"SELECT max(issue_key) FROM assignments WHERE class_id = '{first}'")
        yield "`classes`", self.cli("classes")
        yield "`search`", self.cli("search", "no", "module")
        yield "`show`", self.cli("show", first)
        yield "`triage`, one issue", self.cli("triage", self.one)
        yield "`triage`, 1,000 issues", self.cli("triage", "--json", self.new)
        yield "`rename`", self.cli("rename", first, "A name")
        yield "`mark`", self.cli("mark", first, "user")
        yield "`split`", self.cli("split", first, member)
        yield "`merge`", self.cli("merge", first, second)
        yield "`undo`", self.cli("undo")
        yield "`decisions export`", self.cli("decisions", "export")
        labels = self.folder / "labels.jsonl"
        labelled = self.ask("SELECT repo, number, class_id FROM assignments JOIN issues USING (issue_key) WHERE main")
        names = ("repo", "number", "label")
        labels.write_text("\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in labelled))
        yield "`evaluate`, all labelled", self.cli("evaluate", "--labels", labels)

    def python(self):
        started = time.perf_counter()
        triager, new = Triager(self.workspace.store, self.workspace.profiles), list(IssueFiles([self.new]))
        triager.triage(new[0])
        yield "Python: a `Triager` and its first answer", Cost(time.perf_counter() - started)
        seconds = []
        for issue in new[1:]:
            started = time.perf_counter()
            triager.triage(issue)
            seconds.append(time.perf_counter() - started)
        yield "Python: `triage`, median", Cost(statistics.median(seconds))
        yield "Python: `triage`, 99th percentile", Cost(statistics.quantiles(seconds, n=100)[-1])

    def confirming(self):
        (script := self.folder / "script.py").write_text(SCRIPT)
        yield "`confirm`", self.cli("confirm")
        yield "`confirm`, nothing new", self.cli("confirm")
        yield "`repro run`", self.cli("repro", "run", script)
        yield "`repro minimize`", self.cli("repro", "minimize", script)
        yield "`repro add`", self.cli("repro", "add", script)
        yield "`releases`", self.cli("releases")

    def writing(self):
        yield "`report`", self.cli("report")
        [page] = self.workspace.reports.glob("*/index.html")
        yield "Its page", f"{page.stat().st_size / 1e6:.1f} MB"
        for table, form in (("issues", "csv"), ("failures", "jsonl"), ("failures", "parquet"), ("classes", "jsonl")):
            yield f"`export {table}`, {form}", self.cli("export", table, "--format", form)
        yield "`status`", self.cli("status")
        yield "`doctor`", self.cli("doctor")
        yield "`run`, nothing new", self.cli("run")

    def labelling(self):
        github, tracker = self.github, self.github.tracker
        Path(self.environment["GITHUB_EVENT_PATH"]).write_bytes(payload_of(github, tracker.open(shape_error())))
        yield "`bot event`", self.cli("bot", "event", "--apply")
        yield "`bot poll`, 100 issues", self.cli("bot", "poll", "--apply")
        yield "`bot replay`, 100 issues", self.cli("bot", "replay")
        answers, labels = [], []
        with bot_server(self.folder / "log", "--apply", environment=self.environment) as server:
            for width in range(21):
                ticket = tracker.tickets[tracker.open(shape_error(width))]
                payload, started = payload_of(github, ticket.number), time.perf_counter()
                assert server.deliver(payload, width) == 202
                answers.append(time.perf_counter() - started)
                eventually(lambda ticket=ticket: ticket.labels)
                labels.append(time.perf_counter() - started)
        yield "Webhook: the answer, median", Cost(statistics.median(answers))
        yield "Webhook: until the label, median", Cost(statistics.median(labels))
        settings = self.prefect.environment(self.folder) | self.environment
        flow = [sys.executable, "-c", UPDATE, self.workspace.home]
        yield "Prefect: the hourly flow, 22 new issues", measure(flow, settings)
        yield "Prefect: the hourly flow, nothing new", measure(flow, settings)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("issues", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+")
    options = parser.parse_args()
    issues = list(IssueFiles([options.issues]))
    sizes, table = options.sizes or (len(issues) // 100, len(issues), 10 * len(issues)), defaultdict(list)
    for size in sizes:
        with ExitStack() as held:
            folder, github = Path(held.enter_context(TemporaryDirectory())), held.enter_context(GitHub(graphql=False))
            # The schema checks would be timed as GitHub's own slowness.
            github.rest.checked_items = 0
            for issue in list(IssueFiles([sample.ISSUES]))[:100]:
                github.tracker.open(issue.body, issue.title)
            session = Session(folder, issues, size, github, held.enter_context(prefect_server(folder)))
            for part in ("reading", "looking", "python", "confirming", "writing", "labelling"):
                for name, cost in getattr(session, part)():
                    table[name].append(str(cost))
                    print(f"{size:,}: {name}: {cost}", file=sys.stderr, flush=True)
    print(
        "| Feature | " + " | ".join(f"{size:,} issues" for size in sizes) + " |\n" + "| --- " * (len(sizes) + 1) + "|"
    )
    for name, costs in table.items():
        print(f"| {name} | {' | '.join(costs)} |")


if __name__ == "__main__":
    main()
