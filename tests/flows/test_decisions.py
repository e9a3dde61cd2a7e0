import pytest

from faultatlas_classifier import classify, signatures
from tests.trackers import Tracker, crash, enforce, quota, windows

REWORDED = enforce("Sliding windows do not fill the columns.", "windows == columns")
BODIES = {1: windows(3), 2: windows(4), 3: REWORDED, 4: quota("a"), 5: crash()}


@pytest.fixture
def tracker(cli, tmp_path):
    tracker = Tracker(cli, tmp_path)
    tracker.first = tracker.add(BODIES)
    assert tracker.groups() == [[1, 2, 3], [4], [5]]
    return tracker


def test_a_merge_redirects_lasts_and_teaches(tracker):
    ids = tracker.first
    tracker.run("merge", ids[4], ids[1], ids[5])
    assert set(tracker.add({6: windows(8)}).values()) == {ids[4]}
    assert tracker.show(ids[1])["class_id"] == tracker.triage(windows(1))["class_id"] == ids[4]
    assert tracker.triage(crash())["class_id"] is None


@pytest.mark.parametrize(("into", "other"), [(1, 4), (4, 1)])
def test_undoing_a_merge_gives_each_class_its_id_back(into, other, tracker):
    tracker.run("merge", tracker.first[into], tracker.first[other])
    tracker.run("undo")
    assert tracker.ids() == tracker.first


def test_a_split_wording_takes_later_reports_with_it(tracker):
    new = tracker.run("split", tracker.first[1], "#3").out.strip()
    assert tracker.add({6: REWORDED, 7: windows(1)}) == tracker.first | {3: new, 6: new, 7: tracker.first[1]}
    assert tracker.triage(REWORDED)["class_id"] == new
    tracker.run("undo")
    assert tracker.groups() == [[1, 2, 3, 6, 7], [4], [5]]
    assert tracker.show(new)["class_id"] == tracker.first[1]


def test_the_class_keeps_its_id_when_most_of_it_is_split_off(tracker):
    tracker.run("split", tracker.first[1], "1", "2")
    assert tracker.ids()[3] == tracker.first[1] != tracker.ids()[1]


def test_an_issue_can_be_split_from_its_twins(tracker):
    tracker.run("split", tracker.first[1], "https://github.com/example/paddle/issues/2")
    tracker.add({6: windows(4)})
    assert tracker.groups() == [[1, 3, 6], [2], [4], [5]]
    tracker.run("merge", tracker.first[4], tracker.ids()[2])
    assert tracker.groups() == [[1, 3, 6], [2, 4], [5]]


def test_names_and_marks_last(tracker):
    class_id = tracker.first[1]
    tracker.run("rename", class_id, "窗口数不对")
    for value in ("argument", "framework", "intended"):
        tracker.run("mark", class_id, value)
    tracker.add({1: "The error is gone from this one.", 6: REWORDED})
    found = tracker.show(class_id)
    assert [found[key] for key in ("title", "kind", "cause", "status")] == [
        "窗口数不对",
        "argument",
        "framework",
        "intended",
    ]
    assert tracker.triage(windows(1))["kind"] == "argument"


def test_a_decision_does_not_follow_an_issue_to_another_error(tracker):
    tracker.run("merge", tracker.first[1], tracker.first[4])
    tracker.add({4: crash("phi::EigKernel")})
    assert tracker.groups() == [[1, 2, 3], [4], [5]]


def test_a_name_stays_with_its_class_when_one_issue_is_edited_into_a_like_one(tracker):
    missing = "ModuleNotFoundError: No module named '{}'".format
    ids = tracker.add({6: missing("aaa"), 7: missing("aaa"), 8: missing("bbb"), 9: missing("ccc")})
    tracker.run("rename", ids[6], "Mine")
    tracker.run("mark", ids[9], "intended")
    tracker.add({6: missing("bbb"), 9: missing("bbb")})
    assert tracker.show(ids[7])["title"] == "Mine"
    assert (tracker.show(ids[8])["title"], tracker.show(ids[8])["status"]) == (missing("bbb"), "unconfirmed")


def test_what_is_set_on_one_class_does_not_spread_to_another(tracker):
    before = tracker.show(tracker.first[1])
    new = tracker.run("split", tracker.first[1], "3").out.strip()
    split = tracker.run("decisions").out.splitlines()[1].split()[0]
    tracker.run("rename", new, "Child")
    tracker.run("undo", split)
    tracker.run("mark", tracker.first[4], "intended")
    tracker.run("merge", tracker.first[1], tracker.first[4])
    after = tracker.show(tracker.first[1])
    assert (after["title"], after["status"], after["issues"]) == (before["title"], "unconfirmed", 4)


def test_decisions_survive_a_change_of_every_signature(tracker, monkeypatch):
    tracker.run("split", tracker.first[1], "3")
    tracker.run("merge", tracker.first[4], tracker.first[5])
    before, digest = tracker.ids(), signatures.digest
    monkeypatch.setattr(signatures, "digest", lambda *parts: digest("next", *parts))
    monkeypatch.setattr(classify, "classifier_version", lambda profile: "next")
    tracker.run("classify")
    assert tracker.ids() == before


def test_decisions_travel_through_a_file(tracker, tmp_path, monkeypatch):
    tracker.run("split", tracker.first[1], "3")
    tracker.run("merge", tracker.first[4], tracker.first[5])
    tracker.run("rename", tracker.first[4], "Wrong")
    assert tracker.show(tracker.first[4])["title"] == "Wrong"
    tracker.run("undo")
    assert tracker.show(tracker.first[4])["title"] != "Wrong"
    text, expected = tracker.run("decisions", "export").out, tracker.groups()
    (tmp_path / "d.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    monkeypatch.setenv("FAULTATLAS_HOME", str(tmp_path / "second"))
    for _ in range(2):
        tracker.run("decisions", "load", tmp_path / "d.json")
    ids = tracker.add(BODIES)
    assert tracker.groups() == expected == [[1, 2], [3], [4, 5]]
    assert tracker.show(ids[4])["title"] != "Wrong"
    assert tracker.run("decisions", "export").out == text
    assert tracker.run("decisions").out.count("undone") == 1
    assert [row["undone"] for row in tracker.run("decisions", "--json").rows] == [False, False, True]


def test_wrong_calls_decide_nothing(tracker, cli, tmp_path):
    ids = tracker.first
    (tmp_path / "d.json").write_text('[{"action": "burn"}]')
    calls = [
        ("merge", ids[1], ids[2]),
        ("split", ids[1], "4"),
        ("split", ids[4], "4"),
        ("rename", ids[1], " "),
        ("mark", ids[1], "x"),
    ]
    assert [cli(*call).status for call in calls] == [2] * 5
    assert "d.json: decision 1" in cli("decisions", "load", tmp_path / "d.json").err
    assert tracker.run("decisions", "export").out.strip() == "[]"
