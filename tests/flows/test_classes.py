import pytest

from faultatlas_classifier import classify, evidence, signatures
from tests.trackers import Tracker, crash, enforce, quota, row, windows, write


@pytest.fixture
def tracker(cli, tmp_path):
    return Tracker(cli, tmp_path)


def test_what_a_class_says_about_itself(tracker):
    again = row(3, f"paddle 2.10.0\n{windows(5)}", user={"login": "reporter-1"})
    seconded = row(
        4, "Help", comments=[{"body": windows(7), "user": {"login": "other"}}, {"body": "Duplicate of #2. Fixed by #9"}]
    )
    ids = tracker.add({1: windows(3).split("go()\n")[-1], 2: f"paddle 2.6.2\n{windows(4)}", 3: again, 4: seconded})
    found = tracker.show(ids[1])
    assert (
        found["title"] == "InvalidArgument: The count of sliding windows must equal the column length, but received …"
    )
    assert (found["issues"], found["reporters"], found["versions"]) == (4, 3, ["2.6.2", "2.10.0"])
    assert (found["first_seen"][:10], found["last_seen"][:10]) == ("2024-01-02", "2024-01-05")
    assert found["representative_key"] == "example/paddle#2"
    assert {member["reason"] for member in found["members"]} == {"same message, apart from names and numbers"}
    assert {(link["relation"], link["target"][-2:]) for link in found["links"]} == {("duplicate", "#2"), ("fix", "#9")}
    assert "same message" in tracker.run("show", ids[1]).out


def test_deleted_accounts_are_not_one_reporter(tracker):
    ids = tracker.add({number: row(number, windows(number), user={"login": "ghost"}) for number in (1, 2)})
    assert tracker.show(ids[1])["reporters"] == 2


def test_a_generic_symptom_is_shown_as_such_and_is_not_the_main_failure(tracker):
    ids = tracker.add({1: crash(), 2: f"{crash()}\n\n```\n```\n后来又是：\n{quota('a')}", 3: quota("b")})
    assert ids[2] == ids[3] != ids[1]
    assert tracker.run("classes").out.count("[generic symptom]") == 2


def test_classes_span_repositories_but_not_frameworks(tracker):
    where = ("a/PaddleOCR", "a/Paddle", "a/other")
    error = "RuntimeError: the mill has jammed on a stone"
    tracker.add({n: row(n, error, html_url=f"https://github.com/{repo}/issues/{n}") for n, repo in enumerate(where, 1)})
    assert tracker.groups() == [[1, 2], [3]]


def test_new_issues_keep_the_ids_and_only_they_are_read(tracker, monkeypatch):
    before = tracker.add({1: windows(3), 2: quota("a")})
    read, original = [], evidence.evidence_of
    monkeypatch.setattr(evidence, "evidence_of", lambda key, *rest: read.append(key) or original(key, *rest))
    reworded = enforce("Sliding windows do not fill the columns.", "windows == columns")
    after = tracker.add({3: reworded, 4: reworded})
    assert after == {**before, 3: before[1], 4: before[1]}
    assert sorted(read) == ["example/paddle#3", "example/paddle#4"]


def test_ids_survive_a_change_of_every_signature(tracker, monkeypatch):
    before = tracker.add({1: windows(3), 2: quota("a"), 3: crash()})
    keys, digest = [tracker.show(before[n])["members"][0]["signature"] for n in before], signatures.digest
    monkeypatch.setattr(signatures, "digest", lambda *parts: digest("next", *parts))
    monkeypatch.setattr(classify, "classifier_version", lambda profile: "next")
    monkeypatch.setattr("faultatlas_flows.classifying._derivation_version", lambda workspace: "next")
    tracker.run("classify")
    assert tracker.ids() == before
    assert not {tracker.show(before[n])["members"][0]["signature"] for n in before} & set(keys)


def test_an_edited_issue_does_not_take_its_id_to_another_failure(tracker):
    assert tracker.add({1: windows(3)})[1] != tracker.add({1: quota("a")})[1]
    assert tracker.add({1: "Solved."}) == {1: None}
    assert tracker.cli("export", "classes").rows == []


def test_two_workspaces_agree_whatever_the_order(tracker, tmp_path, monkeypatch):
    bodies = {1: windows(3), 2: quota("a"), 3: windows(9), 4: crash("phi::FoldKernel")}
    expected = tracker.add(bodies)
    monkeypatch.setenv("FAULTATLAS_HOME", str(tmp_path / "second"))
    for number in reversed(bodies):
        tracker.add({number: bodies[number]})
    assert tracker.ids() == expected


def test_search_and_filters(tracker, cli):
    ids = tracker.add({1: windows(3), 2: row(2, crash("phi::FoldKernel"), title="折叠 100%"), 3: quota("a")})

    def found(*arguments):
        return [row["class_id"] for row in cli(*arguments, "--json").rows]

    assert found("search", "SLIDING", "unary.cc") == [ids[1]]
    assert found("search", "foldkernel") == found("search", "折叠") == found("search", "%") == [ids[2]]
    assert found("search", "'; DROP TABLE issues") == []
    assert found("classes", "--kind", "crash") == [ids[2]]
    assert len(found("classes", "--limit", "2")) == 2


def test_classify_does_nothing_until_an_issue_a_decision_or_a_profile_changes(
    tracker, workspace, tmp_path, monkeypatch
):
    refreshes = []
    class_id = tracker.add({1: windows(3)})[1]
    monkeypatch.setattr("faultatlas_flows.judging.refresh_history", refreshes.append)

    def works():
        refreshes.clear()
        tracker.run("classify")
        return bool(refreshes)

    assert not works()
    tracker.run("import", write(tmp_path / "edit.jsonl", [row(1, windows(4))]))
    assert (works(), works()) == (True, False)
    tracker.run("rename", class_id, "Mine")
    assert (works(), works()) == (True, False)
    (workspace.home / "profiles/releases").mkdir(parents=True)
    (workspace.home / "profiles/releases/other.toml").write_text("# A recipe")
    assert (works(), works()) == (True, False)
