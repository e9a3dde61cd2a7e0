"""`repro` and `gpu-check` on a toy framework."""

# ruff: noqa: F811

import pytest

from tests.classifier.repro.fixtures import bwrap, fit_cards, index, toy_workspace, tracker  # noqa: F401


@pytest.fixture
def script(tmp_path):
    def write(code):
        (tmp_path / "script.py").write_text(code)
        return tmp_path / "script.py"

    return write


def test_run_shows_each_release_and_stores_nothing(tracker, script):
    arguments = ("repro", "run", script("paddle.relapsed()"), "--release=all")
    lines = tracker.cli(*arguments).out.splitlines()
    assert [line.split()[:3] for line in lines[1:4]] == [
        ["3.0.0", "cpu", "reproduced"],
        ["3.1.0", "cpu", "passed"],
        ["3.2.0", "cpu", "reproduced"],
    ]
    assert lines[4] == "On the cpu: regressed in 3.2.0"
    assert "Padding must not" in tracker.cli(*arguments, "--json").rows[0]["output"]
    assert tracker.export("runs") == []


def test_run_tells_another_failure_from_the_newest_one(tracker, script):
    rows = tracker.cli("repro", "run", script("paddle.mended()\npaddle.dropped()"), "--release=all", "--json").rows
    assert [row["verdict"] for row in rows] == ["different", "passed", "reproduced"]


def test_minimize_keeps_the_failure_that_the_script_had(tracker, script):
    code = "import os\nimport paddle\nprint(os.sep)\nfor _ in range(2):\n    paddle.mended()\npaddle.always()\n"
    result = tracker.cli("repro", "minimize", script(code), "--release=3.0.0")
    assert result.out == "import paddle\npaddle.mended()\n"


def test_minimize_needs_a_failure(tracker, script):
    result = tracker.cli("repro", "minimize", script("paddle.mended()"), "--release=3.1.0")
    assert result.status == 1 and "does not fail on 3.1.0" in result.err


@pytest.mark.parametrize("tie", ["issue", "class", None])
def test_an_attached_script_confirms_until_it_is_removed(tracker, script, tie):
    tracker.report(1, "mended", "")
    tracker.classify()
    options = {"issue": ["--issue=1"], "class": ["--class", tracker.class_of(1)], None: []}[tie]
    repro_id = tracker.cli("repro", "add", script("paddle.mended()"), *options).out.strip()
    tracker.confirm("3.0.0", "3.1.0")
    assert tracker.status(1) == "fixed"
    assert tracker.cli("repro", "run", repro_id, "--release=3.0.0", "--json").rows[0]["class_id"] == tracker.class_of(1)
    assert tracker.cli("repro", "remove", repro_id).status == 0
    assert tracker.status(1) == "unconfirmed"


@pytest.mark.parametrize(
    ("code", "options", "complaint"),
    [
        ("def", [], "compiles"),
        ("", [], "compiles"),
        ("# /// repro\n# expect = '('\n# ///\nint()", [], "header"),
        ("int()", ["--issue=9"], "no stored issue"),
        ("print(paddle.half(3))", ["--issue=1"], "assertion"),
    ],
)
def test_add_refuses_what_could_not_be_judged(tracker, script, code, options, complaint):
    tracker.report(1, "The result is wrong.", "")
    tracker.classify()
    result = tracker.cli("repro", "add", script(code), *options)
    assert result.status == 2 and complaint in result.err and len(result.err.splitlines()) == 1


def test_gpu_check_goes_from_the_card_to_both_failures(tracker, fit_cards):
    fit_cards("NVIDIA H100, 560.35.03, 9.0")
    result = tracker.cli("gpu-check", "--release=3.1.0")
    checks = ["card", "build", "isolation", "gpu_device_side_assert", "gpu_out_of_memory", "recovery"]
    assert (result.status, [line.split()[:2] for line in result.out.splitlines()[1:]]) == (
        0,
        [[c, "ok"] for c in checks],
    )


def test_gpu_check_fails_without_a_card(tracker):
    result = tracker.cli("gpu-check")
    assert result.status == 1 and "no GPU" in result.err
