"""Several commands at once on one workspace."""

import re
import subprocess

from tests.github.fixtures import FAULTATLAS, REPO, shape_error
from tests.github.webhooks import bot_server, payload_of
from tests.trackers import Tracker, quota, row, write


def test_a_run_the_bot_a_report_and_other_commands(cli, workspace, rest_github, tmp_path):
    github, tracker = rest_github.tracker, Tracker(cli, tmp_path)
    # This profile runs no scripts, which would take most of the time.
    generic = ("--profile", "generic")
    class_id = tracker.add({number: shape_error(number) for number in (101, 102)}, "--repo", REPO, *generic)[101]
    (workspace.home / "faultatlas.toml").write_text("[bot]\nwrite_interval = 0\napply = true")
    numbers = [github.open(shape_error(width)) for width in range(3)]
    more = write(tmp_path / "more.jsonl", [row(number, quota(number)) for number in range(200, 210)])
    commands = [["run", REPO, *generic], ["report", "--week", "2024-W03"], ["bot", "poll", REPO]]
    with bot_server(tmp_path / "log") as server:
        running = [subprocess.Popen([FAULTATLAS, *c], stderr=subprocess.PIPE, text=True) for c in commands]
        assert [server.deliver(payload_of(rest_github, number), number) for number in numbers] == [202] * 3
        tracker.run("import", more, *generic)
        tracker.run("rename", class_id, "Mismatched widths")
        errors = [process.communicate()[1] for process in running]
        assert [process.returncode for process in running] == [0] * 3, errors
        server.drain()
    assert tracker.groups() == [[*numbers, 101, 102], list(range(200, 210))]
    assert tracker.show(class_id)["title"] == "Mismatched widths"
    assert ["failure/shape" in github.tickets[number].labels for number in numbers] == [True] * 3
    assert not re.search("Traceback|tried again", (tmp_path / "log").read_text())
