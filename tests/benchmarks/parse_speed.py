"""The parser's speed beside ClusterFuzz's, on one issue, and on texts made to be slow.

python -m tests.benchmarks.parse_speed ISSUES

ClusterFuzz takes minutes on a few texts. It is stopped after `--cap` seconds on each, which only favours it.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from faultatlas_miner.parse.issue import parse_issue, redacted
from faultatlas_miner.profiles import Profiles
from faultatlas_miner.records import Issue
from faultatlas_miner.sources.files import IssueFiles
from tests import goldens, hostile
from tests.benchmarks.peers import install_peer

COMMAND = Path(sys.executable).with_name("faultatlas")
ROUNDS = 10
CLUSTERFUZZ = (["--no-deps", "clusterfuzz==2.6.0"], ["protobuf==3.20.3", "requests", "pyyaml", "six", "psutil"])


def parse_seconds(issues):
    profiles = Profiles()
    start = time.process_time()
    for issue in issues:
        parse_issue(redacted(issue), profiles.choose(None, issue.repo))
    return time.process_time() - start


def peer_seconds(python, issues, cap):
    command = [python, Path(__file__).with_name("clusterfuzz_peer.py"), str(cap)]
    texts = json.dumps([issue.body for issue in issues])
    return json.loads(subprocess.run(command, input=texts, stdout=subprocess.PIPE, text=True, check=True).stdout)


def megabytes(issues):
    return sum(len(issue.body.encode()) for issue in issues) / 1e6


def run_command(*arguments):
    """Wall and CPU seconds."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([COMMAND, *arguments], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("issues", type=Path)
    parser.add_argument("--cap", type=float, default=5)
    arguments = parser.parse_args()
    issues = list(IssueFiles([arguments.issues]))

    with tempfile.TemporaryDirectory() as folder:
        python = install_peer(Path(folder) / "peer", *CLUSTERFUZZ)
        # The two take turns, so that a change in the machine's load reaches both.
        ours, theirs = 0, []
        for part in (issues[round_::ROUNDS] for round_ in range(ROUNDS)):
            ours += parse_seconds(part)
            theirs += peer_seconds(python, part, arguments.cap)
        size = megabytes(issues)
        peer_rate, stopped = size / sum(theirs), sum(seconds >= arguments.cap for seconds in theirs)
        print(f"faultatlas:  {size:.1f} MB at {size / ours:.2f} MB per CPU second")
        print(f"ClusterFuzz: {peer_rate:.3f} MB per CPU second, stopped on {stopped} texts")
        print(f"ratio: {size / ours / peer_rate:.1f}")

        wall, cpu = run_command("parse", "--json", arguments.issues)
        print(f"parse --json on the file: {wall:.1f} s, {cpu:.1f} CPU s, ratio {size / cpu / peer_rate:.1f}")
        one = Path(folder) / "one.md"
        one.write_text(goldens.text_of(next(path for path in goldens.FILES if path.stem == "three_banners")))
        print(f"parse on one issue: {statistics.median(run_command('parse', one)[0] for _ in range(9)):.2f} s")

    frames = "".join(f'  File "m{n}.py", line {n}, in f{n}\n    g{n}()\n' for n in range(20_000))
    print(f"20,000 frames: {parse_seconds([Issue(frames)]):.2f} s")
    times = {name: parse_seconds([Issue(text)]) for name, text in hostile.texts(Profiles().get("paddle"), 1_000_000)}
    for name in ("'a'", "'File \"'", "'<'", max(times, key=times.get)):
        print(f"1 MB of {name}: {times[name]:.2f} s")
    print(f"(the last is the slowest of {len(times)} such texts)")


if __name__ == "__main__":
    main()
