"""Time `faultatlas report` on a large tracker.

    python tests/benchmarks/report_time.py --repo OWNER/REPO PATH...

Issues without a date or an author are given one, so that every issue takes part in the weekly figures.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from faultatlas_flows.workspace import Workspace

DATE_EVERY_ISSUE = """
UPDATE issues SET
    created_at = coalesce(created_at, TIMESTAMP '2023-12-24' - to_hours((hash(issue_key) % (3 * 365 * 24))::BIGINT)),
    author = coalesce(author, 'reporter-' || hash(issue_key, 1) % 15000)
"""


def faultatlas(home: Path, *arguments: str) -> str:
    command = [str(Path(sys.executable).with_name("faultatlas")), *arguments]
    environment = os.environ | {"FAULTATLAS_HOME": str(home)}
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--repo", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        faultatlas(home, "import", "--repo", options.repo, *options.paths)
        with Workspace(home).store.write() as connection:
            [(issues,)] = connection.execute(DATE_EVERY_ISSUE).fetchall()
        faultatlas(home, "classify")
        seconds = []
        for _ in range(options.rounds):
            started = time.perf_counter()
            page = Path(faultatlas(home, "report").strip())
            seconds.append(time.perf_counter() - started)
        whole = sum(file.stat().st_size for file in page.parent.rglob("*") if file.is_file())
        print(f"{issues:,} issues: median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s")
        print(f"index.html {page.stat().st_size / 1e6:.2f} MB, all files {whole / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
