"""After `kill -9` or a full disk, the store opens and the next run ends as an undisturbed one does."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from faultatlas_flows.workspace import Workspace
from faultatlas_miner.store.issues import TABLES
from tests.classifier.repro.fixtures import bwrap, index, toy_workspace, tracker  # noqa: F401
from tests.flows import mishaps
from tests.github.fixtures import FAULTATLAS, REPO, eventually, shape_error
from tests.github.server import HANG_UP
from tests.trackers import Tracker, quota, row, windows, write

RESULTS = (
    *(f"FROM {table}" for table in (*TABLES, "redirects")),
    # The id of a class that a person splits off depends on when they did.
    "SELECT * EXCLUDE (class_id) FROM classes",
    "SELECT list(issue_key ORDER BY issue_key) FROM assignments GROUP BY class_id",
    "SELECT DISTINCT number, release, verdict FROM runs WHERE number IS NOT NULL",
)


@dataclass
class Job:
    """A command line, and the workspace as it is before it."""

    cli: object
    monkeypatch: pytest.MonkeyPatch
    home: Path
    arguments: tuple = ()

    def finished_in(self, home):
        with self.monkeypatch.context() as patch:
            patch.setenv("FAULTATLAS_HOME", str(home))
            result = self.cli(*self.arguments)
        assert result.status == 0, result.err
        return results(home)

    def undisturbed(self):
        copy = self.home.with_name("undisturbed")
        return self.finished_in(shutil.copytree(self.home, copy) if self.home.exists() else copy)

    def kill(self, moment, count=1):
        """Returns the processes that it had started, once they have all gone."""
        command = mishaps.command("kill", moment, count, *self.arguments)
        environment = os.environ | {"TMPDIR": str(self.home.parent)}
        with (log := self.home.with_name("killed.log")).open("w") as out:
            assert subprocess.run(command, cwd=mishaps.ROOT, env=environment, stdout=out).returncode == -signal.SIGKILL
        children = json.loads(log.read_text().splitlines()[-1])
        eventually(lambda: not any(map(is_running, children)))
        return children

    def on_full_disks(self, sandbox, *kilobytes):
        """The workspaces that are left. The command must fail on the fullest, in one line that says why."""
        (disk := self.home.with_name("disk")).mkdir()
        command = mishaps.command("fill", disk, ",".join(map(str, kilobytes)), *self.arguments)
        mount = [sandbox, "--dev-bind", "/", "/", "--size", str(32 << 20), "--tmpfs", disk]
        ended = subprocess.run([*mount, *command], cwd=mishaps.ROOT, capture_output=True, text=True)
        assert (ended.returncode, ended.stderr) == (0, "")
        runs = [json.loads(line) for line in ended.stdout.splitlines()]
        assert (len(runs), runs[0]["status"]) == (len(kilobytes), 1)
        for run in runs:
            messages = [line for line in run["errors"].splitlines() if line.startswith("faultatlas:")]
            assert ["No space left on device" in line for line in messages] == [True] * run["status"], run
        return [Path(run["home"]) for run in runs]


def results(home):
    with Workspace(home).store.read() as connection:
        return {query: connection.execute(f"{query} ORDER BY ALL").fetchall() for query in RESULTS}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def job(request, cli, workspace, tmp_path, monkeypatch):
    job, name = Job(cli, monkeypatch, workspace.home), getattr(request, "param", "import")
    issues = {number: windows(number) if number % 2 else quota(number) for number in range(1, 31)}
    if name == "import":
        job.arguments = (name, write(tmp_path / "a.jsonl", [row(*issue) for issue in issues.items()]))
    elif name == "sync":
        request.getfixturevalue("rest_github").tracker.fill(5)
        job.arguments = (name, REPO)
    elif name == "confirm":
        (reporters := request.getfixturevalue("tracker")).report(1, "always")
        reporters.classify()
        job.arguments = (name, "--release", "3.0.0")
    else:
        ids = Tracker(cli, tmp_path).add(issues)
        cli("import", write(tmp_path / "more.jsonl", [row(40, shape_error())]))
        job.arguments = (name, *{"merge": (ids[1], ids[2]), "split": (ids[1], 3)}.get(name, ()))
    return job


@pytest.mark.parametrize(
    ("job", "moment", "count"),
    [
        ("import", "opened", 1),
        ("sync", "uncommitted", 2),
        ("classify", "uncommitted", 1),
        ("split", "committed", 1),
        ("confirm", "uncommitted", 2),
    ],
    indirect=["job"],
)
def test_a_kill(job, moment, count):
    expected = job.undisturbed()
    job.kill(moment, count)
    assert job.finished_in(job.home) == expected


def test_a_killed_import_keeps_its_commits_and_takes_its_workers_along(job):
    expected = job.undisturbed()
    assert job.kill("committed", 2)
    kept = results(job.home)["FROM issues"]
    assert 0 < len(kept) < 30
    assert set(map(str, kept)) < set(map(str, expected["FROM issues"]))
    assert job.finished_in(job.home) == expected


@pytest.mark.parametrize("job", ["report"], indirect=True)
def test_a_killed_report_takes_its_kernel_along(job):
    before = results(job.home)
    # As systemd does in a user's session, adopt the orphans, which then never see process 1 as their parent.
    prctl, adopt_orphans = ctypes.CDLL(None).prctl, 36
    prctl(adopt_orphans, 1, 0, 0, 0)
    try:
        [kernel] = job.kill("kernel")
    finally:
        prctl(adopt_orphans, 0, 0, 0, 0)
    assert os.waitstatus_to_exitcode(os.waitpid(kernel, 0)[1]) == 1
    assert results(job.home) == before


@pytest.mark.parametrize(
    ("job", "kilobytes"),
    [("import", (0, 8, 300)), ("sync", (16,)), ("merge", (0, 8))],
    indirect=["job"],
)
def test_a_full_disk(job, kilobytes, bwrap):  # noqa: F811
    expected = job.undisturbed()
    for home in job.on_full_disks(bwrap, *kilobytes):
        assert job.finished_in(home) == expected


@pytest.mark.parametrize("job", ["classify"], indirect=True)
def test_a_poll_that_meets_a_full_disk_and_a_kill_sends_nothing_twice(job, bwrap, rest_github):  # noqa: F811
    (job.home / "faultatlas.toml").write_text("[bot]\nwrite_interval = 0")
    tickets = [rest_github.tracker.tickets[rest_github.tracker.open(windows(3))] for _ in range(6)]
    job.arguments = ("bot", "poll", REPO, "--apply", "--comment")
    *_, home = job.on_full_disks(bwrap, 0, 20, 150)
    assert 0 < len(rest_github.writes) < 11

    def kill_once_commented(request):
        if request.method != "POST" or not request.path.endswith("/comments"):
            return None
        rest_github.answer(request)
        eventually(lambda: started)[0].kill()
        return HANG_UP

    started, rest_github.intercept = [], kill_once_commented
    started.append(subprocess.Popen([FAULTATLAS, *job.arguments], env=os.environ | {"FAULTATLAS_HOME": str(home)}))
    assert started[0].wait() == -signal.SIGKILL
    rest_github.intercept = lambda _: None
    job.finished_in(home)
    assert [(len(ticket.labels), len(ticket.comments)) for ticket in tickets] == [(2, 1)] * 6
