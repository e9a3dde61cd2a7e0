"""Run every fault on its releases, and rewrite the bundled sample."""

import csv
import gzip
import json
import re
from functools import cache

from data.generator.catalogue import load_faults
from data.generator.tracker import Output, Tracker
from faultatlas_classifier.repro.bench import Bench
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.recipes import load_recipe
from faultatlas_classifier.repro.sandbox.harness import SCRIPT
from faultatlas_data import sample
from faultatlas_flows.cli.console import tell
from faultatlas_flows.workspace import Workspace

SEED = 7


def real_output(lab: Lab) -> Output:
    @cache
    def bench(release: str) -> Bench:
        return lab.bench(lab.releases([release])[0])

    @cache
    def output(code: str, release: str) -> str:
        attempt = bench(release).run(code)
        if attempt.stopped_by or attempt.status == 0:
            raise SystemExit(f"this script does not fail on {release}:\n{code}")
        return re.sub(r"(?:/[\w.+-]+)+/lib/python3\.\d+", "{lib}", attempt.output.strip()).replace(SCRIPT, "{script}")

    return output


def write_sample(output: Output) -> None:
    issues = list(Tracker(output, SEED).issues(load_faults()))
    lines = "".join(f"{json.dumps(issue, ensure_ascii=False)}\n" for issue, _ in issues)
    sample.ISSUES.write_bytes(gzip.compress(lines.encode(), mtime=0))
    with sample.LABELS.open("w", encoding="utf-8", newline="") as file:
        labels = [(issue["number"], label) for issue, label in issues if label]
        csv.writer(file, lineterminator="\n").writerows([("number", "label"), *labels])
    tell(f"Wrote {len(issues)} issues, {len(labels)} of them with a fault")


def main() -> None:
    recipe = load_recipe("paddle")
    assert recipe is not None
    with Lab(recipe, Workspace.from_environment().cache, notify=tell) as lab:
        write_sample(real_output(lab))


if __name__ == "__main__":
    main()
