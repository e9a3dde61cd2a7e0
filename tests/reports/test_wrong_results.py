from faultatlas_reports import sections
from faultatlas_reports.rendering import render


def test_a_wrong_result_that_a_script_shows_is_reported_although_it_has_no_class(tracker):
    tracker.issue("a", weeks_ago=3)
    tracker.script(None, tracker.issue(None), {"3.3.1": "reproduced"})
    tracker.script(None, tracker.issue(None), {"3.0.0": "passed", "3.3.1": "reproduced"}, regressed_in="3.3.1")
    tracker.script(None, tracker.issue(None), {"3.0.0": "reproduced", "3.3.1": "passed"}, fixed_in="3.3.1")
    tracker.script(None, tracker.issue(None), {"3.3.1": "passed"})
    tracker.script(None, tracker.issue(None, state="closed"), {"3.3.1": "reproduced"})
    tracker.script(None, tracker.issue(None, version="3.3.1"), {"3.3.1": "passed"}, fixed_in="3.3.1")
    weekly = tracker.weekly()
    assert [(row["ref"], row["evidence"]) for row in weekly.wrong_results] == [
        ("#3", "Its assertion held, and fails from 3.3.1 (cpu)."),
        ("#2", "Its assertion fails on 3.3.1 (cpu)."),
        ("#7", "Its assertion fails only before 3.3.1, so it does not show what was reported on 3.3.1 (cpu)."),
        ("#4", "Its assertion failed, and holds from 3.3.1 (cpu)."),
    ]
    assert weekly.headline == "1 regression"
    assert weekly.topics[0].otherwise == "None among the errors, but 1 wrong result began with a release."
    assert "4 wrong results shown by a script" in sections.attention(weekly).html
    assert "fails from 3.3.1" in sections.attention(weekly).html
    assert "fails from 3.3.1" in sections.reviews(weekly).html
    assert "fails from 3.3.1" in render("summary.md", weekly=weekly)
