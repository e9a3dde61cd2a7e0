import pytest

from faultatlas_reports.attention import Finding
from tests.reports.tracker import THIS_WEEK, Tracker, day


def ids(findings: list[Finding]) -> list[str]:
    return [finding.failure_class.class_id for finding in findings]


def test_new_and_growing_classes_are_told_from_steady_ones(tracker: Tracker) -> None:
    tracker.history("steady", [3] * 9)
    tracker.history("rising", [1, 0, 0, 1, 0, 0, 0, 1, 6])
    tracker.history("fresh", [5])
    weekly = tracker.weekly()
    assert (ids(weekly.new), ids(weekly.growing), weekly.regressions) == (["fresh"], ["rising"], [])
    assert weekly.headline == "1 new class, 1 growing class"
    assert weekly.growing[0].evidence.startswith("6 reporters this week, against 0.4 a week in the 8 weeks before")


def test_one_person_posting_again_is_not_growth(tracker: Tracker) -> None:
    tracker.issue("a", 8)
    for author in ["eager", "Eager"] * 4:
        tracker.issue("a", author=author)
    weekly = tracker.weekly()
    [only] = weekly.classes
    assert (only.issues, only.reporters, only.this_week) == (9, 2, 1)
    assert weekly.headline.startswith("A quiet week")


def test_issues_without_authors_are_not_called_reporters(tracker: Tracker) -> None:
    for weeks_ago in (8, 0, 0, 0, 0):
        tracker.issue("a", weeks_ago, author="ghost" if weeks_ago else None)
    assert tracker.weekly().growing[0].evidence.startswith("4 issues, perhaps by one person,")


def test_an_error_in_a_comment_is_its_writers_report_of_that_week(tracker: Tracker) -> None:
    key = tracker.issue("a", 8)
    tracker.issue(None)
    for comment in range(4):
        tracker.add("comments", issue_key=key, comment=comment, body="", author=f"victim-{comment}", created_at=day(0))
        tracker.failure(key, "a", comment=comment)
    [finding] = tracker.weekly().growing
    assert (finding.failure_class.issues, finding.failure_class.this_week) == (1, 4)


def test_a_class_with_an_undated_report_is_not_new(tracker: Tracker) -> None:
    tracker.issue("old", None)
    tracker.issue("old")
    tracker.issue("fresh")
    assert ids(tracker.weekly().new) == ["fresh"]


def test_a_bare_symptom_is_neither_a_new_class_nor_a_quiet_week(tracker: Tracker) -> None:
    tracker.generic.add("segfault")
    tracker.issue("segfault")
    weekly = tracker.weekly()
    assert (weekly.new, ids(weekly.unclear), weekly.headline) == ([], ["segfault"], "No new or growing class")
    assert "ask for the full log" in weekly.unclear[0].action


def test_weeks_before_the_first_issue_are_no_baseline(tracker: Tracker) -> None:
    tracker.history("a", [4, 9])
    weekly = tracker.weekly()
    assert weekly.growing == []
    assert weekly.topics[2].otherwise.startswith("Not checked")


def test_an_earlier_week_knows_nothing_of_later_issues(tracker: Tracker) -> None:
    tracker.history("a", [2, 0, 7])
    tracker.history("later", [1])
    weekly = tracker.weekly(THIS_WEEK.before(2))
    assert ids(weekly.new) == ["a"]
    assert [(c.class_id, c.issues) for c in weekly.classes] == [("a", 2)]


@pytest.mark.parametrize(
    ("weeks_ago", "headline"), [(1, "No issues this week"), (-3, "No issues this week"), (30, "No issues yet")]
)
def test_an_empty_week_reads_as_such(tracker: Tracker, weeks_ago: int, headline: str) -> None:
    tracker.history("a", [1, 0, 1])
    assert tracker.weekly(THIS_WEEK.before(weeks_ago)).headline == headline


def test_a_week_that_is_not_classified_is_not_called_quiet(tracker: Tracker) -> None:
    tracker.issue("a", 3)
    tracker.issue(None, classified=False)
    weekly = tracker.weekly()
    assert weekly.headline == "Classes are not up to date"
    assert weekly.warnings[0] == "1 issue not classified yet: run faultatlas classify."


def test_a_week_that_the_data_ends_in_is_marked(tracker: Tracker) -> None:
    tracker.history("a", [1, 1, 1])
    assert tracker.weekly().warnings == [
        "The newest stored issue is from Wednesday, 2024-05-15, so this week may be incomplete."
    ]
    assert tracker.weekly(THIS_WEEK.before(1)).warnings == []


def test_nobody_is_asked_for_a_script_on_a_closed_issue(tracker: Tracker) -> None:
    tracker.issue("a", state="closed")
    assert tracker.weekly().new[0].action.startswith("No report of it is open")


def test_without_dates_the_largest_classes_come_first(tracker: Tracker) -> None:
    for class_id in "abb":
        tracker.issue(class_id, None, author=None)
    weekly = tracker.weekly()
    assert weekly.headline == "2 classes in 3 undated issues"
    assert ids(weekly.topics[-1].findings) == ["b", "a"]


def test_a_regression_names_the_releases_to_bisect(tracker: Tracker) -> None:
    key = tracker.issue("a", 5)
    tracker.issue(None)
    verdicts = {"3.10.0": "reproduced", "3.2.0": "passed", "3.8.0": "passed", "3.9.0": "not-run"}
    tracker.script("a", key, verdicts, regressed_in="3.10.0")
    tracker.status("a", "regressed", regressed_in="3.10.0", repro_id=key)
    [finding] = tracker.weekly().regressions
    assert finding.evidence.startswith("Passes on 3.8.0, fails on 3.10.0")
    assert finding.action.startswith("Bisect from 3.8.0 to 3.10.0")


def test_a_changed_class_raises_no_alert(tracker: Tracker) -> None:
    key = tracker.issue("a", 5)
    tracker.issue(None)
    tracker.script("a", key, {"2.6.2": "passed", "3.0.0": "reproduced"}, regressed_in="3.0.0")
    tracker.status("a", "changed", regressed_in="3.0.0", repro_id=key)
    weekly = tracker.weekly()
    assert (weekly.regressions, ids(weekly.changed)) == ([], ["a"])


@pytest.mark.parametrize(("older", "answer"), [("reproduced", "None in the 1 class"), ("not-run", "Not checked")])
def test_no_regression_is_claimed_only_where_releases_were_compared(tracker: Tracker, older: str, answer: str) -> None:
    tracker.script("a", tracker.issue("a"), {"2.6.2": older, "3.3.1": "reproduced"})
    assert tracker.weekly().topics[0].otherwise.startswith(answer)


@pytest.mark.parametrize(
    ("verdict", "action"),
    [
        (None, "No script was found"),
        ("not-run", "was not run"),
        ("passed", "passes on 3.3.1"),
        ("incompatible", "did not show the failure"),
        ("reproduced", "reproduces on 3.3.1"),
    ],
)
def test_the_next_action_follows_the_evidence(tracker: Tracker, verdict: str | None, action: str) -> None:
    key = tracker.issue("a")
    if verdict:
        tracker.script("a", key, {"3.3.1": verdict})
    if verdict == "reproduced":
        tracker.status("a", "confirmed", repro_id=key)
    assert action in tracker.weekly().new[0].action
