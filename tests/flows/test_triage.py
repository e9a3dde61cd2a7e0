import pytest

from faultatlas_classifier.triage import Triager
from faultatlas_flows.bot.options import BotSettings
from faultatlas_miner.records import Issue
from tests.trackers import Tracker, crash, enforce, quota, row, traceback, windows


@pytest.fixture
def tracker(cli, tmp_path):
    tracker = Tracker(cli, tmp_path)
    tracker.first = tracker.add({**{number: windows(number) for number in range(1, 7)}, 7: crash()})
    return tracker


def test_a_known_failure(tracker):
    answer = tracker.triage(windows(99))
    assert (answer["number"], answer["class_id"]) == (900, tracker.first[1])
    assert [issue["number"] for issue in answer["similar"]] == [1, 2, 3]
    assert answer["labels"] == [f"failure/{answer['kind']}", "failure/known"]
    assert answer["reason"].startswith("same message")
    assert len(tracker.ids()) == 7


def test_a_rewording_is_matched_with_less_confidence(tracker):
    answer = tracker.triage(enforce("Sliding windows do not fill the columns.", "windows == columns"))
    assert answer["class_id"] == tracker.first[1]
    assert 0.5 < answer["confidence"] < tracker.triage(windows(99))["confidence"]
    assert "same failed check" in answer["reason"]


@pytest.mark.parametrize("body", [traceback("KeyError: 'bbox'", "score.py:load"), "KeyError: 'bbox'"])
def test_an_error_in_other_peoples_code_is_not_called_known(body, tracker):
    tracker.add({8: traceback("KeyError: 'rate'")})
    answer = tracker.triage(body)
    assert "failure/known" not in answer["labels"]
    assert answer["confidence"] < BotSettings().min_confidence


def test_the_same_error_in_a_librarys_code_is_known(tracker):
    error = traceback("KeyError: 'rate'", "paddle/optimizer/adam.py:step")
    tracker.add({8: error})
    assert "failure/known" in tracker.triage(error)["labels"]


def test_a_stored_issue_is_like_earlier_ones_only(tracker):
    assert [issue["number"] for issue in tracker.triage(windows(1), number=2)["similar"]] == [1]
    assert "failure/known" not in tracker.triage(windows(1), number=1)["labels"]


@pytest.mark.parametrize(
    ("body", "reason", "labels"),
    [
        (crash("phi::EigKernel"), "of no known class", ["failure/crash"]),
        (crash(), "a generic symptom", ["failure/crash"]),
        ("![](https://example.com/a.png)", "only a screenshot", ["failure/screenshot"]),
        ("How do I save a model?", "no error text", []),
    ],
)
def test_it_abstains(body, reason, labels, tracker):
    answer = tracker.triage(body)
    assert (answer["class_id"], answer["confidence"], answer["similar"], answer["labels"]) == (None, 0, [], labels)
    assert answer["reason"].startswith(reason)


def test_the_python_function(tracker, workspace):
    triager = Triager(workspace.store, workspace.profiles)
    assert triager.triage(Issue(body=windows(8))).class_id == tracker.first[1]


@pytest.mark.parametrize(("version", "flagged"), [("3.0.0", False), ("3.1.0", True), ("3.10.0", True)])
def test_a_report_on_a_fixed_release_is_a_suspected_regression(version, flagged, tracker, workspace):
    with workspace.store.write() as connection:
        values = "? AS class_id, 'fixed' AS status, '' AS reason, '3.1.0' AS fixed_in"
        connection.execute(f"INSERT INTO class_status BY NAME SELECT {values}", [tracker.first[1]])
    assert ("failure/regression" in tracker.triage(f"paddle {version}\n{windows(8)}")["labels"]) == flagged


def test_evaluate_on_labels(cli, tmp_path):
    Tracker(cli, tmp_path).add({1: windows(1), 2: windows(2), 3: windows(3), 4: quota("a")})
    (tmp_path / "labels.csv").write_text("Number;Label\n1;a\n2;a\n3;b\n4;b\n")
    [result] = cli("evaluate", "--labels", tmp_path / "labels.csv", "--json").rows
    assert (result["precision"], result["recall"]) == pytest.approx(((2 / 3 + 2 / 3 + 1 / 3 + 1) / 4, 0.75))
    # Issue 2 is matched rightly, 3 wrongly, and 4 not at all.
    assert (result["triage_precision"], result["triage_recall"]) == (0.5, 0.5)
    (tmp_path / "labels.csv").write_text("number,label\n1,a\n77,a\n")
    assert "labels.csv:3: issue 77 has not been imported" in cli("evaluate", "--labels", tmp_path / "labels.csv").err


def test_evaluate_on_duplicate_links(cli, tmp_path):
    Tracker(cli, tmp_path).add(
        {1: windows(1), 2: row(2, windows(2), comments=[{"body": "Duplicate of #1"}]), 3: quota("a")}
    )
    [result] = cli("evaluate", "--json").rows
    assert (result["issues"], result["f1"], result["triage_recall"]) == (2, 1, 1)
