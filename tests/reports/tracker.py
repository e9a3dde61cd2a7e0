"""A store filled row by row, so that the report's tests do not depend on how issues are parsed or grouped."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa

from faultatlas_flows.workspace import Workspace
from faultatlas_reports.extract import write_snapshot
from faultatlas_reports.snapshot import Snapshot
from faultatlas_reports.weekly import Weekly
from faultatlas_reports.weeks import Week

THIS_WEEK = Week.parse("2024-W20")
NUMBERED = object()


def day(weeks_ago: int) -> datetime:
    return THIS_WEEK.before(weeks_ago).start + timedelta(days=2)


class Tracker:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.issues = 0
        self._rows: dict[str, list[dict[str, object]]] = defaultdict(list)
        self._classes: set[str] = set()
        self._runs = 0
        self.generic: set[str] = set()

    def add(self, table: str, **values: object) -> None:
        self._rows[table].append(values)

    def issue(
        self,
        class_id: str | None,
        weeks_ago: int | None = 0,
        *,
        author: object = NUMBERED,
        text: str | None = None,
        version: str | None = None,
        screenshot: bool = False,
        classified: bool = True,
        **columns: object,
    ) -> str:
        """Add an issue, and return its key. `text` goes wherever a reporter's words can reach."""
        self.issues += 1
        key = str(columns.get("path") or f"acme/paddle#{self.issues}")
        row = {
            "issue_key": key,
            "repo": "acme/paddle",
            "number": self.issues,
            "profile": "paddle",
            "title": text or f"Issue {self.issues}",
            "body": text or "",
            "author": f"reporter-{self.issues}" if author is NUMBERED else author,
            "state": "open",
            "labels": [],
            "created_at": None if weeks_ago is None else day(weeks_ago),
            "digest": key,
        }
        self.add("issues", **row | columns)
        self.add("parses", issue_key=key, parser="test", framework_version=version, os=text, screenshot_only=screenshot)
        if classified:
            self.add("issue_kinds", issue_key=key, kind="shape" if class_id else None)
        if class_id:
            self.failure(key, class_id, text=text)
        return key

    def failure(self, key: str, class_id: str, *, text: str | None = None, comment: int | None = None) -> None:
        at = {"issue_key": key, "failure": 0 if comment is None else comment + 1}
        span = {"part": "body" if comment is None else "comment", "comment": comment, "start": 0, "end": 1}
        error = {"exception": "ValueError", "message": text or f"Error {class_id}", "followed_by": []}
        self.add("failures", **at, **span, **error, form="exception", truncated=False)
        place = {"function": text or "matmul", "file": "/home/alice/env/paddle/tensor/linalg.py", "line": 270}
        self.add("frames", **at, **place, frame=0, language="python", origin="framework", role="raised", stack=0)
        reason = text or "same signature"
        self.add("assignments", **at, class_id=class_id, signature=class_id, main=comment is None, reason=reason)
        if class_id not in self._classes:
            self._classes.add(class_id)
            names = {"class_id": class_id, "profile": "paddle", "title": text or f"Error {class_id}", "kind": "shape"}
            sample = {"representative_key": key, "representative_failure": at["failure"]}
            flags = {"generic": class_id in self.generic, "intended": False}
            self.add("classes", **names, **sample, **flags, versions=[], issues=1, reporters=1)

    def history(self, class_id: str, counts: list[int]) -> None:
        """That many reporters in each week, this week last."""
        for weeks_ago, count in enumerate(reversed(counts)):
            for _ in range(count):
                self.issue(class_id, weeks_ago)

    def script(
        self, class_id: str, key: str, verdicts: dict[str, str], *, code: str = "import paddle", **turns: str
    ) -> None:
        self.add("repro_scripts", repro_id=key, profile="paddle", origin="reporter", issue_key=key, code=code)
        for release, verdict in verdicts.items():
            self.run(class_id, key, release, verdict)
        latest = {"latest_release": release, "latest_verdict": verdict}
        self.add("histories", repro_id=key, device="cpu", class_id=class_id, **latest, **turns)

    def run(self, class_id: str, key: str, release: str, verdict: str) -> None:
        self._runs += 1
        ran_at = day(0) + timedelta(minutes=self._runs)
        self.add("run_log", run_id=str(self._runs), repro_id=key, release=release, device="cpu", ran_at=ran_at)
        self.add("verdicts", run_id=str(self._runs), class_id=class_id, verdict=verdict, reason=f"why {verdict}")

    def status(self, class_id: str, status: str, **columns: str) -> None:
        self.add("class_status", class_id=class_id, status=status, reason="by its script", **columns)

    def save(self) -> None:
        with self.workspace.store.write() as connection:
            for table, rows in self._rows.items():
                names = dict.fromkeys(name for row in rows for name in row)
                batch = pa.table({name: [row.get(name) for row in rows] for name in names})
                connection.register("batch", batch)
                connection.execute(f"INSERT INTO {table} BY NAME FROM batch")
        self._rows.clear()

    def weekly(self, week: Week | None = None) -> Weekly:
        self.save()
        folder = Path(mkdtemp(dir=self.workspace.home)) / "snapshot"
        write_snapshot(self.workspace.store, self.workspace.profiles, folder)
        return Weekly(Snapshot(folder, week))
