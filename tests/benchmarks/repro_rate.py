"""Compare forks of a warm interpreter with one cold sandboxed interpreter per script: rate and verdicts.

    python -m tests.benchmarks.repro_rate ISSUES [--release V] [--runs 200]

The scripts are the reporters' own. Both sides run one script at a time, and the warm side pays for its start.
"""

import argparse
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.logbook import Run
from faultatlas_classifier.repro.options import ConfirmSettings
from faultatlas_classifier.repro.verdicts import judge
from faultatlas_flows import classifying, frameworks, importing
from faultatlas_flows.workspace import Workspace


def measure(workspace, tracker, repros, release, cold):
    with Lab(tracker.recipe, workspace.cache, ConfirmSettings(workers=1)) as lab:
        bench = lab.bench(lab.releases([release])[0])
        if cold:
            bench.check()
        started = time.perf_counter()
        results = list(bench.run_all([Job(repro.code, cold=cold) for repro in repros]))
        seconds = time.perf_counter() - started
    runs = [Run(r.repro_id, bench.release, "cpu", attempts=made) for r, made in zip(repros, results, strict=True)]
    verdicts = [judge(repro, [run], tracker)[run].name for repro, run in zip(repros, runs, strict=True)]
    print(f"{'cold' if cold else 'warm'}: {seconds:.1f} s, {len(runs) / seconds:.2f} runs/s, {dict(Counter(verdicts))}")
    return seconds, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("issues", type=Path)
    parser.add_argument("--release", default="installed")
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        importing.import_issues(workspace, [arguments.issues])
        classifying.classify(workspace)
        tracker = frameworks.tracker_of(workspace, frameworks.main_profile(workspace))
        # The newest issues first, since old ones use an API that a recent release fails on at once.
        issues = sorted(tracker.versions, key=lambda key: (len(key), key), reverse=True)
        repros = list(islice(cycle([repro for key in issues for repro in tracker.scripts_of(key)]), arguments.runs))
        (warm, forked), (cold, fresh) = (
            measure(workspace, tracker, repros, arguments.release, cold) for cold in (False, True)
        )
    differing = [(r.issue_key, one, other) for r, one, other in zip(repros, forked, fresh, strict=True) if one != other]
    print(*differing, f"runs={len(repros)} speedup={cold / warm:.1f} differing={len(differing)}", sep="\n")


if __name__ == "__main__":
    main()
