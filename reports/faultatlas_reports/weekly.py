"""One week's report, before it is a page or a summary."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from faultatlas_data import sample
from faultatlas_reports import fixes
from faultatlas_reports.attention import Finding, Findings
from faultatlas_reports.classes import TREND_WEEKS, FailureClass, load_classes, recent_weeks
from faultatlas_reports.details import Details, load_details
from faultatlas_reports.gaps import coverage_notes, load_gaps, load_obstacles
from faultatlas_reports.growth import BASELINE_WEEKS, FEWEST_WEEKS
from faultatlas_reports.snapshot import Snapshot
from faultatlas_reports.verdicts import load_repros
from faultatlas_reports.wording import count
from faultatlas_reports.wrong_results import shown_wrong_results

LISTED = 20
"""The most findings of one sort that are listed."""
LARGEST = 40
TRENDS = 8


@dataclass(frozen=True)
class Topic:
    key: str
    heading: str
    findings: list[Finding]
    otherwise: str = ""
    """What to say with no findings. "None" and "not checked" are different answers."""


class Weekly:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.week = snapshot.week
        self.trend_weeks = recent_weeks(snapshot, TREND_WEEKS)
        self.classes = load_classes(snapshot)
        self.repros = load_repros(snapshot)
        self.repositories = [
            row["repo"]
            for row in snapshot.rows(
                "SELECT min(repo) AS repo FROM issues WHERE repo IS NOT NULL GROUP BY lower(repo) ORDER BY 1"
            )
        ]
        self.synthetic = sample.REPO in self.repositories
        [self.totals] = snapshot.rows(
            """
            SELECT count(*) AS issues, count(*) FILTER (has_failure) AS with_failure,
                count(*) FILTER (created_at >= monday) AS this_week,
                count(*) FILTER (created_at >= monday AND has_failure) AS this_week_with_failure,
                count(*) FILTER (created_at >= monday - INTERVAL 7 DAY AND created_at < monday) AS week_before,
                count(*) FILTER (created_at IS NULL) AS undated, count(*) FILTER (NOT classified) AS unclassified
            FROM issues, (SELECT ?::TIMESTAMP AS monday)
            """,
            self.week.start if self.week else None,
        )
        self._findings = Findings(self.classes, self.repros, self.week)
        self.regressions = self._findings.regressions()
        self.new = self._findings.new()
        self.growing = self._findings.growing()
        self.unclear = self._findings.unclear()
        self.changed = self._findings.changed()
        self.fixed_but_open = fixes.fixed_but_open(snapshot)
        self.recurrences = fixes.recurrences(snapshot)
        self.wrong_results = shown_wrong_results(snapshot)
        self.newly_wrong = [row for row in self.wrong_results if row["regressed"]]
        self.gaps = load_gaps(snapshot)
        self.obstacles = load_obstacles(snapshot)
        self.coverage = coverage_notes(snapshot)

    @property
    def headline(self) -> str:
        regressions = len(self.regressions) + len(self.newly_wrong)
        sizes = {"regression": regressions, "new class": len(self.new), "growing class": len(self.growing)}
        if found := [count(size, noun) for noun, size in sizes.items() if size]:
            return ", ".join(found)
        if not self.totals["issues"]:
            return "No issues yet"
        if self.totals["unclassified"]:
            return "Classes are not up to date"
        if not self.trend_weeks:
            return f"{count(len(self.classes), 'class')} in {count(self.totals['issues'], 'undated issue')}"
        if not self.totals["this_week"]:
            return "No issues this week"
        if self.unclear or self.recurrences:
            return "No new or growing class"
        return "A quiet week: no new or growing class"

    @property
    def volume(self) -> str:
        totals = self.totals
        overall = (
            f"{count(totals['issues'], 'issue')}, {totals['with_failure']:,} with an error, "
            f"in {count(len(self.classes), 'class')}."
        )
        if not self.trend_weeks:
            return overall
        before = f" ({totals['week_before']:,} the week before)" if len(self.trend_weeks) > 1 else ""
        return (
            f"This week: {count(totals['this_week'], 'issue')}{before}, "
            f"{totals['this_week_with_failure']:,} with an error. So far: {overall}"
        )

    @property
    def warnings(self) -> list[str]:
        """What changes how the first screen should be read."""
        warnings = []
        if self.synthetic:
            warnings.append(
                "Synthetic sample: the reports, people and dates are invented. The errors are Paddle's own."
            )
        if unclassified := self.totals["unclassified"]:
            warnings.append(f"{count(unclassified, 'issue')} not classified yet: run faultatlas classify.")
        if partial := [row["repo"] for row in self.snapshot.rows("FROM syncs WHERE partial")]:
            warnings.append(f"The latest sync of {', '.join(partial)} was partial, so issues may be missing.")
        if self.trend_weeks and self.totals["undated"] * 10 > self.totals["issues"]:
            warnings.append(f"Weekly figures leave out {count(self.totals['undated'], 'issue')} with no date.")
        last = self.snapshot.last_issue_at
        # Many trackers are silent at the weekend, so data that reaches Friday is taken to cover its week.
        if self.week and last and last < self.week.start + timedelta(days=4):
            warnings.append(f"The newest stored issue is from {last:%A, %Y-%m-%d}, so this week may be incomplete.")
        if len(self.trend_weeks) == 1 and self.new:
            warnings.append("No earlier week is stored, so every class is new.")
        return warnings

    @cached_property
    def topics(self) -> list[Topic]:
        """The first screen."""
        if not self.classes:
            return []
        regressions = Topic("regressed", "Regressions", self.regressions, self._no_regressions())
        largest = Topic("largest", "Largest classes", self._findings.largest(3))
        if not self.trend_weeks:
            return [regressions, largest]
        baseline = min(len(self.trend_weeks) - 1, BASELINE_WEEKS)
        steady = (
            f"None rose clearly above the {baseline} weeks before."
            if baseline >= FEWEST_WEEKS
            else f"Not checked: it takes {FEWEST_WEEKS} earlier weeks."
        )
        return [
            regressions,
            Topic("new", "New classes", self.new, "None found this week."),
            Topic("growing", "Growing classes", self.growing, steady),
            *([largest] if self.totals["undated"] * 2 > self.totals["issues"] else []),
        ]

    def _no_regressions(self) -> str:
        if self.newly_wrong:
            return f"None among the errors, but {count(len(self.newly_wrong), 'wrong result')} began with a release."
        if compared := sum(any(repro.releases_judged > 1 for repro in repros) for repros in self.repros.values()):
            return f"None in the {count(compared, 'class')} with a script that ran on several releases."
        if self.tested:
            return "Not checked: no script has run on two releases. Run confirm with an older release as well."
        return "Not checked: no script has been run."

    @cached_property
    def shown(self) -> list[FailureClass]:
        """The classes that are described in full: the largest, this week's, and those that the report points to."""
        wanted = {c.class_id for c in self.classes[:LARGEST]}
        wanted.update([c.class_id for c in self.classes if c.this_week][:LARGEST])
        for findings in (self.regressions, self.new, self.growing, self.changed, self.unclear):
            wanted.update(finding.failure_class.class_id for finding in findings[:LISTED])
        for rows in (self.fixed_but_open, self.recurrences):
            wanted.update(row["class_id"] for row in rows[:LISTED])
        wanted.update(c.class_id for c in (*self.tested[:LISTED], *self.trending))
        return [c for c in self.classes if c.class_id in wanted]

    @cached_property
    def trending(self) -> list[FailureClass]:
        """The classes with most reporters in the recent weeks. A single report is no trend."""
        recent = (c for c in self.classes if len(c.weekly) > 1 and sum(c.weekly) > 1)
        return sorted(recent, key=lambda c: -sum(c.weekly))[:TRENDS]

    @cached_property
    def tested(self) -> list[FailureClass]:
        """The classes with a script that was started, those whose behaviour changed between releases first."""
        order = {"regressed": 0, "changed": 1, "fixed": 2, "confirmed": 3}
        started = {class_id for class_id, repros in self.repros.items() if any(repro.started for repro in repros)}
        return sorted((c for c in self.classes if c.class_id in started), key=lambda c: order.get(c.status, 4))

    @cached_property
    def details(self) -> dict[str, Details]:
        return load_details(self.snapshot, [c.class_id for c in self.shown])
