"""NULs, halves of surrogate pairs and undecodable bytes, wherever a user can put one."""

import csv
import io
import os
import subprocess

import pyarrow.parquet as pq
import pytest

from tests.flows.test_parse import COMMAND
from tests.trackers import Tracker, row, traceback, windows, write

ODD = "a\x00b\ud83dc\udcffd"
STORED = "a\x00b?c?d"
UNDECODABLE = os.fsdecode(b"\xb6\xce")


def odd_row(number):
    body = f"```python\nimport paddle\nprint('{ODD}')\n```\n" + traceback(
        f"ValueError: the {ODD} is no tensor of rank {number}", f"{ODD}.py:{ODD}", "paddle/tensor/math.py:fold"
    )
    comments = [{"body": f"{ODD} &#xd800; &#0;", "user": {"login": ODD}}]
    fields = {"title": ODD, "user": {"login": ODD}, "labels": [ODD], "state": ODD, "comments": comments, ODD: ODD}
    return row(number, body, html_url=f"https://github.com/example/paddle/issues/{number}#{ODD}", **fields)


def test_in_every_field(cli, tmp_path):
    tracker = Tracker(cli, tmp_path)
    class_id = tracker.add({number: odd_row(number) for number in (1, 2)})[1]
    [triaged] = cli("triage", "--json", write(tmp_path / "new.jsonl", [odd_row(3)])).rows
    assert triaged["class_id"] == class_id
    assert [member["title"] for member in tracker.show(class_id)["members"]] == [STORED] * 2
    for command in (["show", class_id], ["classes"], ["triage", tmp_path / "new.jsonl"], ["search", "tensor"]):
        shown = tracker.run(*command).out
        assert class_id in shown
        assert "\x00" not in shown
    assert cli("export", "issues").rows[0]["labels"] == [STORED]
    assert next(csv.DictReader(io.StringIO(cli("export", "issues", "--format", "csv").out)))["title"] == STORED
    data = subprocess.run([COMMAND, "export", "issues", "--format", "parquet"], capture_output=True, check=True).stdout
    assert pq.read_table(io.BytesIO(data))["author"].to_pylist() == [STORED] * 2
    tracker.run("report", "--out", tmp_path / "out")
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert class_id in page
    assert "\x00" not in page


def test_in_file_names_and_arguments(cli, tmp_path):
    tracker, files = Tracker(cli, tmp_path), [tmp_path / os.fsdecode(name) for name in (b"\xb6.md", b"\xb7.md")]
    for file in files:
        file.write_text(windows(3))
    assert "2 new" in tracker.run("import", *files).err
    tracker.run("classify")
    [class_id] = (found["class_id"] for found in cli("classes", "--json").rows)
    tracker.run("rename", class_id, f"odd {UNDECODABLE}")
    assert [found["title"] for found in cli("search", "--json", UNDECODABLE).rows] == ["odd \\udcb6\\udcce"]
    tracker.run("split", class_id, files[1])
    assert [found["issues"] for found in cli("classes", "--json").rows] == [1, 1]


@pytest.mark.parametrize("command", ["show {}", "merge {} {}", "mark {} shape", "undo {}"])
def test_as_an_id(command, cli):
    result = cli(*command.replace("{}", UNDECODABLE).split())
    assert (result.status, "there is no" in result.err) == (1, True)
