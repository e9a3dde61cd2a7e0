"""`confirm` on three releases of a toy framework."""

# ruff: noqa: F811

import pytest

from tests.classifier.repro import toy
from tests.classifier.repro.fixtures import bwrap, fit_cards, index, toy_workspace, tracker  # noqa: F401
from tests.classifier.repro.tracker import WORDS

R, P = "reproduced", "passed"


def suspects(workspace):
    with workspace.store.read() as connection:
        return connection.execute("SELECT issue_key FROM suspected_regressions ORDER BY 1").fetchall()


def test_each_history_gives_its_boundaries_and_status(tracker):
    expected = {
        "always": ([R, R, R], None, None, "confirmed"),
        "mended": ([R, P, P], "3.1.0", None, "fixed"),
        "relapsed": ([R, P, R], None, "3.2.0", "regressed"),
        "stricter": ([P, R, R], None, "3.1.0", "changed"),
        "dropped": ([P, P, R], None, "3.2.0", "regressed"),
        "reworded": ([R, R, R], None, None, "confirmed"),
    }
    for number, fault in enumerate(expected, 1):
        tracker.report(number, fault)
    tracker.confirm("all")
    repros = {row["number"]: row for row in tracker.export("repros")}
    found = {
        fault: (tracker.verdicts(n), repros[n]["fixed_in"], repros[n]["regressed_in"], tracker.status(n))
        for n, fault in enumerate(expected, 1)
    }
    assert found == expected
    assert [run["cold"] for run in tracker.runs(2) if run["release"] != "3.2.0"] == [True, True]
    assert "cannot be sorted" in tracker.runs(2)[0]["output"]
    assert tracker.cli("mark", tracker.class_of(4), "intended").status == 0
    assert tracker.status(4) == "intended"


def test_no_other_ending_confirms_or_fixes_a_class(tracker, toy_workspace):
    with (toy_workspace.home / "faultatlas.toml").open("a") as settings:
        settings.write("repeats = 40\nscripts_per_class = 20\n[confirm.limits]\nseconds = 3\n")
    quoted = f"import paddle\nraise ValueError({WORDS['always'].format('/paddle/phi/')!r})"
    scripts = {
        "import paddle\nprint(paddle)": "passed",
        quoted: "different",
        "import paddle\npaddle.reworded()": "different",
        "import sys\nsys.exit(4)": "different",
        "import paddle, random\nif random.random() < 0.5:\n    paddle.always()": "flaky",
        "import time\ntime.sleep(60)": "timeout",
        "import paddle\npaddle.gone()": "incompatible",
        "import named_only_by_an_issue": "incompatible",
        "import paddle\nopen('train.txt')": "incompatible",
        "import paddle\npaddle.set_device('gpu')\npaddle.always()": "not-run",
        "import paddle\nif paddle.GPU_BUILD:\n    paddle.set_device('gpu')\n    paddle.always()": "not-run",
    }
    for number, script in enumerate(scripts, 1):
        tracker.report(number, "always", script)
    tracker.confirm("3.0.0")
    assert {script: tracker.verdicts(number) for number, script in enumerate(scripts, 1)} == {
        script: [verdict] for script, verdict in scripts.items()
    }
    assert tracker.status(1) == "unconfirmed"


def test_the_next_script_is_tried_until_one_reproduces_and_nothing_is_installed_for_it(tracker, index):
    tracker.report(1, "always", "!pip install extra\nimport paddle\npaddle.gone()")
    tracker.report(2, "always", ">>> value = 'a longer script, from a session'\n>>> paddle.always()")
    tracker.report(
        3, "always", "import paddle\nvalue = 'the longest script, which is not needed at all'\npaddle.always()"
    )
    tracker.confirm("3.0.0")
    assert [tracker.verdicts(number) for number in (1, 2, 3)] == [["incompatible"], [R], []]
    assert not [path for path in index.requests if "extra" in path]


def test_a_script_may_quote_its_error_in_a_comment(tracker):
    error = WORDS["always"].format("")
    tracker.report(1, "always", f"import paddle\npaddle.always()  # {error}\n{error!r}")
    tracker.confirm("3.0.0")
    assert tracker.verdicts(1) == [R]


def test_the_end_of_a_traceback_is_reproduced_but_not_by_a_lack_of_data(tracker):
    frame = '  File "/v/lib/python3.11/site-packages/paddle/nn/layer/layers.py", line 9, in __call__\n'
    error = "TypeError: forward() missing 1 required positional argument: 'x'"
    tracker.report(1, f"```\n{frame}{error}\n```", "import paddle\ndef forward(x): pass\nforward()")
    reader = "import paddle\ntry:\n    open('a.jpg')\nexcept OSError:\n    paddle.always()"
    tracker.report(2, "always", reader)
    tracker.confirm("3.0.0")
    assert [tracker.verdicts(number) for number in (1, 2)] == [[R], ["incompatible"]]


def test_a_python_error_is_reproduced_only_with_its_name_and_in_its_place(tracker):
    cases = [
        ("", "print({}['weight'])", "KeyError: 'weight'", R),
        ("{}['rank']", "print({}['weight'])", "KeyError: 'weight'", "different"),
        ("import os\nos.environ['RANK']", "print({}['weight'])", "KeyError: 'weight'", "incompatible"),
        ("print(batch)", "print(loss)", "NameError: name 'loss' is not defined", "incompatible"),
        ("first = [][0]", "print([1][1])", "IndexError: list index out of range", "different"),
    ]
    for number, (before, line, error, _) in enumerate(cases, 1):
        text = f'```\nTraceback (most recent call last):\n  File "t.py", line 40, in <module>\n    {line}\n{error}\n```'
        tracker.report(number, text, f"import paddle\n{before}\n{line}")
    tracker.confirm("3.0.0", "3.1.0")
    assert [tracker.verdicts(number) for number in range(1, 6)] == [[case[-1]] * 2 for case in cases]


def test_a_check_of_the_surroundings_shows_no_wrong_result(tracker):
    checks = {
        "assert os.path.exists('data.npy'), 'download it first'": "incompatible",
        "assert paddle.__version__ == '0.1'": "incompatible",
        "assert len([1]) == 2, f'on {paddle.__version__}'": R,
        "open('a', 'w').write('')\nassert os.path.exists('b')": R,
        "if len([1]) != 2:\n    raise AssertionError('two')": R,
    }
    for number, check in enumerate(checks, 1):
        tracker.report(number, "The result is wrong.", f"import os, paddle\nprint(1)\n{check}")
    tracker.confirm("3.0.0")
    assert [tracker.verdicts(number) for number in range(1, 6)] == [[verdict] for verdict in checks.values()]


def test_forgetting_an_issue_takes_its_script_and_runs_along(tracker, toy_workspace):
    tracker.report(1, "always")
    tracker.report(2, "mended")
    tracker.confirm("3.0.0")
    assert tracker.cli("forget", "1").status == 0
    with toy_workspace.store.read() as connection:
        assert not connection.execute("FROM repro_scripts WHERE contains(code, 'always')").fetchall()
        assert not connection.execute("FROM attempts WHERE contains(output, 'rank of the filter')").fetchall()
    assert tracker.verdicts(2) == [R]


def test_another_reporters_slip_is_no_regression(tracker, tmp_path):
    error = "```\nTraceback (most recent call last):\n  File \"t.py\", line 4, in <module>\n    {}\nKeyError: 'a'\n```"
    script = "import paddle\ntable = {'a': 1}\ntry:\n    paddle.relapsed()\nexcept ValueError:\n    table = {}\n"
    script += "table['a']"
    tracker.report(1, error.format("table['a']"), script)
    tracker.confirm("all")
    (other := tmp_path / "other.md").write_text(error.format("config['a']"))
    [answer] = tracker.cli("triage", "--json", other).rows
    assert (answer["status"], answer["labels"]) == ("regressed", ["failure/user-code"])


def test_a_script_that_catches_its_error_has_not_passed_while_it_prints_one(tracker):
    script = "import logging, paddle\ntry:\n    paddle.mended()\n    paddle.stricter()\nexcept Exception:\n"
    tracker.report(1, "mended", script + "    logging.exception('caught')")
    tracker.confirm("3.0.0", "3.1.0")
    assert (tracker.verdicts(1), tracker.status(1)) == ([R, "different"], "confirmed")


def test_a_failure_from_a_gpu_is_not_said_to_pass_on_a_cpu(tracker):
    error = "OSError: (External) CUDNN error(9), CUDNN_STATUS_NOT_SUPPORTED. (at /paddle/phi/kernels/conv.cu:12)"
    tracker.report(1, f"```\n{error}\n```", "import paddle\npaddle.ones([1])")
    tracker.confirm("3.0.0")
    assert tracker.verdicts(1) == ["not-run"]


def test_a_missing_package_does_not_confirm_a_report_of_that_missing_package(tracker):
    error = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    import cv2\n'
    tracker.report(1, f"```\n{error}ModuleNotFoundError: No module named 'cv2'\n```", "import cv2")
    tracker.confirm("3.0.0")
    assert (tracker.verdicts(1), tracker.status(1)) == (["incompatible"], "unconfirmed")


def test_a_new_interpreter_overrules_the_forks(tracker):
    tracker.report(1, "always", "import os, paddle\nif os.getppid() != 1:\n    paddle.always()")
    tracker.report(2, "mended", "import os, paddle\nif os.getppid() == 1:\n    paddle.mended()")
    tracker.confirm("3.0.0")
    assert [(tracker.verdicts(n), tracker.status(n)) for n in (1, 2)] == [([R], "confirmed"), ([P], "unconfirmed")]


def test_a_class_is_not_fixed_while_a_users_mistake_still_trips_its_check(tracker):
    tracker.report(1, "mended")
    for number in range(2, 8):
        tracker.report(number, "mended", f"import paddle\npaddle.mended(misused={number} == 7)" + " or 0" * number)
    tracker.confirm("3.0.0", "3.1.0", options=["--max-scripts=5"])
    assert tracker.status(1) == "confirmed"
    assert tracker.verdicts(7) == ["not-run", "not-run"]
    tracker.confirm("3.0.0", "3.1.0")
    assert (tracker.verdicts(1), tracker.verdicts(7), tracker.status(1)) == ([R, P], [R, R], "confirmed")


def test_history_grows_over_confirms_and_only_later_reports_are_suspect(tracker, toy_workspace):
    tracker.report(1, "mended")
    tracker.confirm("3.1.0")
    assert tracker.status(1) == "unconfirmed"
    tracker.confirm("3.0.0", "9.9.9")
    assert tracker.status(1) == "fixed"
    for number, version in enumerate(("2.6.2", "3.1.0", "3.2.0", "0.0.0"), 2):
        tracker.report(number, "mended", "", version=version)
    tracker.classify()
    assert suspects(toy_workspace) == [("toy/paddle#3",), ("toy/paddle#4",)]


def test_one_script_teaches_that_two_wordings_are_one_class(tracker):
    tracker.report(1, "reworded")
    tracker.report(2, "reworded anew", "", version="3.1.0")
    tracker.classify()
    assert tracker.class_of(1) != tracker.class_of(2)
    tracker.confirm("3.0.0", "3.1.0")
    assert tracker.class_of(1) == tracker.class_of(2)
    assert {run["class_id"] for run in tracker.runs(1)} == {tracker.class_of(1)}


def test_only_what_changed_is_run_again(tracker):
    tracker.report(1, "always")
    tracker.confirm("3.0.0")
    first = tracker.export("runs")
    assert "1 unchanged" in tracker.confirm("3.0.0").err
    assert tracker.export("runs") == first
    tracker.confirm("3.0.0", options=["--again"])
    assert len(tracker.runs(1)) == 2
    tracker.report(1, "always", "import paddle\nprint('edited')")
    tracker.confirm("3.0.0")
    assert ([run["verdict"] for run in tracker.runs(1)], tracker.status(1)) == ([R, R, P], "unconfirmed")


def test_the_budget_goes_to_the_largest_and_the_newest_class(tracker):
    for number, fault in enumerate(("always", "always", "always", "mended", "mended", "relapsed", "reworded"), 1):
        tracker.report(number, fault)
    assert "2 classes left" in tracker.confirm("3.0.0", options=["--max-scripts=2"]).err
    assert [tracker.status(n) for n in (1, 4, 6, 7)] == ["confirmed", "unconfirmed", "unconfirmed", "confirmed"]
    tracker.confirm("3.0.0", options=["--max-scripts=2"])
    assert {tracker.status(n) for n in (4, 6)} == {"confirmed"}


def test_a_wrong_result_is_judged_by_its_assertion(tracker):
    script = "import paddle\nassert paddle.half(3) == 1.5"
    tracker.report(1, "The result is wrong: I expected 1.5 but got 1.", script, title="half gives a wrong result")
    tracker.confirm("3.0.0", "3.1.0")
    [repro] = [row for row in tracker.export("repros") if row["number"] == 1]
    assert (tracker.verdicts(1), repro["fixed_in"], repro["class_id"]) == ([R, P], "3.1.0", None)


@pytest.mark.parametrize(
    ("repo", "arguments", "reason"),
    [
        ("toy/paddle", ["--release=9.9.9"], "9.9.9 cannot be installed"),
        ("toy/paddle", ["--release=3.0.0", "--device=gpu"], "no GPU"),
        ("toy/unknown", [], "no environment"),
    ],
)
def test_where_nothing_can_run_the_reason_is_recorded_once(tracker, repo, arguments, reason):
    tracker.report(1, "always", repo=repo)
    assert reason in tracker.confirm(options=arguments).err
    tracker.confirm(options=arguments)
    [run] = tracker.runs(1)
    assert run["verdict"] == "not-run" and reason in run["reason"]


def test_without_a_sandbox_no_script_runs(tracker, toy_workspace, tmp_path, index, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("FAULTATLAS_CACHE", str(tmp_path / "cache"))
    with (toy_workspace.home / "faultatlas.toml").open("a") as settings:
        settings.write(f'conda_channel = "{index.url}/empty-channel"\n')
    tracker.report(1, "always", f"import os\nopen({str(tmp_path / 'ran')!r}, 'w')")
    tracker.confirm()
    [run] = tracker.runs(1)
    assert run["verdict"] == "not-run" and "no working sandbox" in run["reason"]
    assert not (tmp_path / "ran").exists()


def test_on_a_gpu_host_each_run_records_what_it_could_use(tracker, fit_cards):
    fit_cards("NVIDIA H100, 560.35.03, 9.0")
    tracker.report(1, "always", "import paddle\npaddle.set_device('gpu')\npaddle.always()")
    tracker.report(2, "reworded", "import paddle\npaddle.set_device('cpu')\npaddle.reworded()")
    tracker.confirm(*toy.RELEASES[:2])
    fields = ("release", "device", "verdict", "gpu", "driver", "cuda")
    assert [tuple(run[field] for field in fields) for run in tracker.runs(1)] == [
        ("3.0.0", "gpu", "not-run", None, None, None),
        ("3.0.0", "cpu", "not-run", None, None, None),
        ("3.1.0", "gpu", R, "NVIDIA H100", "560.35.03", "12.6"),
    ]
    assert [(run["release"], run["device"]) for run in tracker.runs(2) if run["verdict"] == R] == [
        ("3.0.0", "cpu"),
        ("3.1.0", "cpu"),
    ]


@pytest.mark.parametrize("argument", ["--release=soon", "--device=tpu", "--profile=none", "--max-scripts=0"])
def test_a_wrong_call_is_one_line(tracker, argument):
    result = tracker.cli("confirm", argument)
    assert result.status == 2
    assert len(result.err.splitlines()) == 1


def test_a_regressions_script_is_minimised_so_that_it_still_shows_the_regression(tracker):
    padding = "import paddle, os\nprint(os.getpid())\nx = paddle.half(4)\n"
    tracker.report(1, "dropped", f"{padding}if paddle.MINOR < 2:\n    paddle.MINOR = 0\npaddle.dropped()")
    # Without its fifth line, this one would fail on every release.
    tracker.report(2, "relapsed", f"{padding}paddle.MINOR += 5\npaddle.MINOR -= 5\npaddle.relapsed()")
    tracker.report(3, "always", f"{padding}paddle.always()")

    def minimal():
        return {row["number"]: (row["minimal_code"], row["minimal_on"]) for row in tracker.export("repros")}

    tracker.confirm("all")
    assert minimal()[1] == ("import paddle, os\npaddle.dropped()\n", "3.2.0")
    assert minimal()[2][0].count("+= 5") == minimal()[2][0].count("-= 5")
    assert minimal()[3] == (None, None)
    tracker.confirm("all", options=["--minimize"])
    assert minimal()[3] == ("import paddle, os\npaddle.always()\n", "3.2.0")


def test_a_minimal_script_is_made_again_once_it_has_a_fix_or_a_regression_to_show(tracker):
    tracker.report(1, "mended", "import paddle\nbad = True\nbad = False\npaddle.mended(bad)")
    tracker.report(2, "stricter", "import paddle\npaddle.MINOR += 5\npaddle.MINOR -= 5\npaddle.stricter()")

    def minimal():
        return {row["number"]: row["minimal_code"] for row in tracker.export("repros")}

    tracker.confirm("3.0.0", options=["--minimize"])
    assert minimal()[1] is not None
    tracker.confirm("3.0.0", "3.1.0")
    assert minimal()[1] is None
    assert minimal()[2].count("+= 5") == minimal()[2].count("-= 5")
    tracker.confirm("3.0.0", "3.1.0", options=["--minimize"])
    assert minimal()[1] == "import paddle\nbad = False\npaddle.mended(bad)\n"
