from tests.reports.tracker import Tracker

FIXED = {"2.6.2": "reproduced", "3.0.0": "passed"}


def test_only_open_issues_from_before_the_fix_are_called_fixed(tracker: Tracker) -> None:
    tracker.script("a", tracker.issue("a", version="2.6.2"), FIXED, fixed_in="3.0.0")
    tracker.status("a", "fixed", fixed_in="3.0.0")
    tracker.issue("a")
    tracker.issue("a", version="2.6.2", state="closed")
    tracker.issue("a", version="0.0.0")
    after = tracker.issue("a", version="3.1.0")
    tracker.add("suspected_regressions", class_id="a", issue_key=after, release="3.1.0", fixed_in="3.0.0")
    weekly = tracker.weekly()
    assert [(row["ref"], row["own_script"]) for row in weekly.fixed_but_open] == [("#1", True), ("#2", False)]
    assert [row["ref"] for row in weekly.recurrences] == ["#5"]


def test_one_fixed_script_says_nothing_of_the_rest_of_its_class(tracker: Tracker) -> None:
    tracker.script("a", tracker.issue("a"), FIXED, fixed_in="3.0.0")
    tracker.script("a", tracker.issue("a"), {"2.6.2": "reproduced", "3.0.0": "reproduced"})
    tracker.script("a", tracker.issue("a"), {"2.6.2": "reproduced", "3.0.0": "not-run"})
    tracker.issue("a")
    tracker.status("a", "confirmed")
    assert [row["ref"] for row in tracker.weekly().fixed_but_open] == ["#1"]


def test_an_issue_with_another_unfixed_error_is_not_fixed(tracker: Tracker) -> None:
    tracker.script("a", tracker.issue("a", state="closed"), FIXED, fixed_in="3.0.0")
    tracker.status("a", "fixed", fixed_in="3.0.0")
    tracker.failure(tracker.issue("b"), "a", comment=0)
    assert tracker.weekly().fixed_but_open == []
