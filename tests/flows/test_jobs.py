"""Jobs, their settings and their record, without Prefect."""

# ruff: noqa: F811

import re
import threading
import tomllib
from datetime import UTC, datetime, timedelta

import pytest

from faultatlas_flows import jobs
from faultatlas_flows.jobs import Job, Means
from faultatlas_flows.running import run_job
from faultatlas_flows.scheduling.turns import is_due
from faultatlas_flows.settings import Settings
from faultatlas_miner.progress import quiet
from faultatlas_miner.store.jobs import JobEntry
from tests.classifier.repro.fixtures import bwrap, index, toy_workspace, tracker  # noqa: F401
from tests.github.fixtures import REPO, shape_error
from tests.trackers import row, write


def directly(job):
    return lambda step, summary: step.run(job, summary, Means(quiet))


def test_init_writes_every_setting_with_its_default_and_overwrites_nothing(cli, workspace):
    assert cli("init", REPO, "acme/other").out.strip() == str(workspace.settings_file)
    assert workspace.settings == Settings(sources=(REPO, "acme/other"))
    text = workspace.settings_file.read_text()
    setting = r"(?m)^# (?=\w+ = )"
    assert Settings.model_validate(tomllib.loads(re.sub(setting + "(?!.*such as)", "", text))) == workspace.settings

    def keys(table):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in table.items()}

    assert keys(tomllib.loads(re.sub(setting, "", text))) == keys(Settings().model_dump())
    again = cli("init", "acme/third")
    assert (again.status, workspace.settings_file.read_text()) == (1, text)
    assert cli("init", 'x"]\n[bot]').status == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('update = "hourly"', "schedule.update: 'hourly' is not a cron schedule"),
        ('report = "0 0 31 2 *"', "schedule.report"),
        ('timezone = "Beijing"', "schedule.timezone: 'Beijing' is not a time zone"),
    ],
)
def test_a_wrong_schedule_is_named_before_anything_starts(cli, workspace, line, cause):
    workspace.home.mkdir()
    workspace.settings_file.write_text(f'sources = ["{REPO}"]\n[schedule]\n{line}')
    result = cli("serve")
    assert result.status == 1
    assert cause in result.err


def test_a_job_is_due_when_it_missed_a_turn_in_its_time_zone_or_was_cut_off():
    sunday = datetime(2024, 5, 12, 12)
    done, now = JobEntry(1, "report", sunday, sunday, []), datetime(2024, 5, 12, 23, tzinfo=UTC)
    assert is_due("0 6 * * 1", "Asia/Shanghai", done, now)
    assert not is_due("0 6 * * 1", "UTC", done, now)
    assert is_due("0 6 * * 1", "UTC", done._replace(ended_at=None), now)
    assert is_due("0 6 * * 1", "UTC", None, now)
    assert not is_due("", "UTC", None, now)


@pytest.mark.parametrize(
    ("now", "newest_issue", "weeks"),
    [
        ("2024-05-13T06:00", "2024-05-13T01:00", ["2024-W19", "2024-W20"]),
        ("2024-05-13T06:00", "2024-03-01T01:00", ["2024-W19"]),
        ("2024-05-17T16:00", "2024-05-16T01:00", ["2024-W20"]),
    ],
)
def test_the_scheduled_report_is_of_the_week_that_is_ending(cli, workspace, tmp_path, now, newest_issue, weeks):
    cli("import", write(tmp_path / "issues.jsonl", [row(1, "", created_at=newest_issue)]))
    assert jobs.weeks_due(workspace, datetime.fromisoformat(now)) == weeks


def test_a_scheduled_job_goes_on_past_a_failed_step_and_status_shows_it(cli, workspace, rest_github, tmp_path):
    rest_github.tracker.open(shape_error())
    job = Job("update", workspace.home, (tmp_path / "missing.jsonl",), (REPO,))
    summary = run_job(job, directly(job), quiet)
    assert (summary.classes, summary.labels) == (1, {"failure/shape": 1})
    assert rest_github.writes == []
    assert "dry run" in summary.notes[0]

    [status] = cli("status", "--json").rows
    assert (status["issues"], status["unclassified"], status["serving"]) == (1, 0, False)
    assert [(each["job"], each["outcome"]) for each in status["jobs"]] == [("update", "failed")]
    assert [each["problem"] for each in status["errors"]] == [f"import: {job.paths[0]}: no such file or folder"]
    assert datetime.now(UTC) - datetime.fromisoformat(status["repositories"][0]["synced_at"]) < timedelta(hours=1)
    rest_github.tracker.open(shape_error())
    cli("sync", REPO)
    assert "1 not classified yet" in cli("status").out


def test_jobs_take_turns_and_one_that_was_cut_off_shows_as_such(cli, workspace):
    began, waiting, order = threading.Event(), threading.Event(), []

    def outcomes():
        return [each["outcome"] for each in cli("status", "--json").rows[0]["jobs"]]

    def slow(step, summary):
        began.set()
        waiting.wait()
        order.append("first")
        return summary

    def cut_off(step, summary):
        order.append("second")
        raise KeyboardInterrupt

    first = threading.Thread(target=run_job, args=(Job("confirm", workspace.home), slow, quiet), daemon=True)
    first.start()
    began.wait()
    assert outcomes() == ["running"]
    with pytest.raises(KeyboardInterrupt):
        run_job(Job("update", workspace.home), cut_off, lambda _: waiting.set())
    assert order == ["first", "first", "second"]
    assert outcomes() == ["ok", "interrupted"]


def test_a_release_is_new_until_a_script_has_run_on_it_and_an_index_that_is_down_names_none(tracker, workspace, index):
    tracker.report(1, "always")
    tracker.classify()
    settings = workspace.settings_file.read_text() + 'releases = ["3.0.0"]\n'

    def run(name, settings):
        workspace.settings_file.write_text(settings)
        summary = run_job(job := Job(name, workspace.home), directly(job), quiet)
        return summary.notes[:1], bool(summary.problems)

    assert run("releases", settings + 'device = "gpu"') == (("New release: 3.2.0",), True)
    assert run("releases", settings) == (("New release: 3.2.0",), False)
    assert run("releases", settings) == (("No new release.",), False)
    down = settings.replace(f"{index.url}/simple", f"{index.url}/nothing-here")
    assert run("releases", down) == ((), True)
    assert "Newer releases may be missing" in run("confirm", down)[0][0]
    assert {each["release"] for each in tracker.runs(1)} == {"3.0.0", "3.2.0"}


def test_run_does_not_start_scripts_here_that_are_meant_for_a_pool(cli, workspace, tmp_path):
    workspace.home.mkdir()
    workspace.settings_file.write_text('[pool]\nname = "cards"')
    result = cli("run", write(tmp_path / "issues.jsonl", [row(1, "")]))
    assert result.status == 2
    assert "PREFECT_API_URL" in result.err
