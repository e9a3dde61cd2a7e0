"""Time and memory of import and classify, on a tracker and on ten times as much, and the time of one triage.

python -m tests.benchmarks.classify_scale ISSUES [--copies 10]

Each copy has its own words in place of a third of the tracker's, so that its signatures are new ones.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from faultatlas_classifier.triage import Triager
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.sources.files import IssueFiles

COMMAND = Path(sys.executable).with_name("faultatlas")
ERROR_LINE = re.compile(r"(?:Error|error|Exception|failed|ERROR): .+")


def varied(text, copy):
    @cache
    def spelling(word):
        return word + "qzxjkvwyb"[copy % 9] * (1 + copy // 9) if zlib.crc32(f"{word}{copy}".encode()) % 3 == 0 else word

    def vary(line):
        head, _, message = line[0].partition(": ")
        return f"{head}: {re.sub(r'[a-z]{4,}', lambda word: spelling(word[0]), message)}"

    return ERROR_LINE.sub(vary, text) if copy else text


def write_rows(path, issues, copies):
    with path.open("w") as file:
        for copy in range(copies):
            for issue in issues:
                row = {"repo": issue.repo, "number": issue.number + copy * 10**6, "title": issue.title}
                print(json.dumps(row | {"body": varied(issue.body, copy)}), file=file)
    return path


def measure(home, *arguments):
    """Seconds, and the peak memory in GB of the command together with its workers."""
    environment = os.environ | {"FAULTATLAS_HOME": str(home)}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([COMMAND, *arguments], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
        time.sleep(0.05)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("issues", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    arguments = parser.parse_args()
    issues = list(IssueFiles([arguments.issues]))
    with tempfile.TemporaryDirectory() as name:
        folder, totals = Path(name), []
        for copies in (1, arguments.copies):
            workspace = Workspace(folder / f"home{copies}")
            rows = write_rows(folder / "rows.jsonl", issues, copies)
            steps = measure(workspace.home, "import", rows), measure(workspace.home, "classify")
            totals.append(steps[0][0] + steps[1][0])
            with workspace.store.read() as connection:
                [counts] = connection.execute("SELECT count(*), count(DISTINCT class_id) FROM signatures").fetchall()
            print("{:,} issues, {:,} signatures, {:,} classes".format(len(issues) * copies, *counts))
            print("  import {:.1f} s, {:.2f} GB; classify {:.1f} s, {:.2f} GB".format(*steps[0], *steps[1]))

            # Reworded, so that triage has to search and cannot look the signature up.
            new = [issue for issue in issues if "Error: " in issue.body][::25]
            new = list(IssueFiles([write_rows(folder / "new.jsonl", new, arguments.copies + 1)]))[-len(new) :]
            triager, seconds = Triager(workspace.store, workspace.profiles), []
            for issue in (new[0], *new):
                start = time.perf_counter()
                triager.triage(issue)
                seconds.append(1000 * (time.perf_counter() - start))
            middle, slow = statistics.median(seconds[1:]), statistics.quantiles(seconds[1:], n=100)[-1]
            print(f"  warm triage of {len(new)} issues: median {middle:.1f} ms, 99th percentile {slow:.1f} ms")
            one = write_rows(folder / "one.jsonl", [new[0]], 1)
            print(f"  triage through the CLI: {measure(workspace.home, 'triage', one)[0]:.2f} s")
            added = measure(workspace.home, "import", one)[0], measure(workspace.home, "classify")[0]
            print("  one more issue: import {:.1f} s, classify {:.1f} s".format(*added))
        print(f"{arguments.copies} times the issues took {totals[1] / totals[0]:.1f} times as long")


if __name__ == "__main__":
    main()
