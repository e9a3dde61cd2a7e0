import csv
import io
import subprocess

import pyarrow.parquet as pq
import pytest

from tests.flows.test_parse import COMMAND
from tests.trackers import Tracker, row, windows, write


@pytest.fixture
def tracker(cli, tmp_path):
    tracker = Tracker(cli, tmp_path)
    tracker.add({1: row(1, windows(3), title='=HYPERLINK("x")'), 2: row(2, "训练卡住了", title="问题\u2028二")})
    return tracker


def test_jsonl(tracker, cli):
    first, second = cli("export", "issues", "--format", "jsonl").rows
    [found] = cli("export", "classes").rows
    assert (first["repo"], first["class_id"], first["created_at"]) == (
        "example/paddle",
        found["class_id"],
        "2024-01-02T08:00:00Z",
    )
    assert (second["title"], second["class_id"], second["kind"]) == ("问题\u2028二", None, "hang")
    assert (found["issues"], found["status"]) == (1, "unconfirmed")


def test_csv_runs_no_formula(tracker, cli):
    rows = list(csv.DictReader(io.StringIO(cli("export", "issues", "--format", "csv").out)))
    assert [issue["title"] for issue in rows] == ['\'=HYPERLINK("x")', "问题\u2028二"]


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ("@SUM(1)", "'@SUM(1)"),
        ("\x00\ufeff=1+1", "'\x00\ufeff=1+1"),
        ("a;=1+1\t+2\n-3", "a;'=1+1\t'+2\n'-3"),
        ("a = -1; b = 2", "a = -1; b = 2"),
    ],
)
def test_no_cell_starts_a_formula_whatever_the_delimiter(title, cell, cli, tmp_path):
    cli("import", write(tmp_path / "a.jsonl", [row(1, "", title=title, labels=["x;=1"])]))
    [issue] = csv.DictReader(io.StringIO(cli("export", "issues", "--format", "csv").out))
    assert (issue["title"], issue["labels"]) == (cell, '["x;\'=1"]')


def test_parquet_through_a_pipe(tracker):
    data = subprocess.run(
        [COMMAND, "export", "failures", "--format", "parquet"], capture_output=True, check=True
    ).stdout
    [failure] = pq.read_table(io.BytesIO(data)).to_pylist()
    assert [frame["function"] for frame in failure["frames"]] == ["fold", "<module>"]


@pytest.mark.parametrize("table", ["issues", "failures", "classes", "repros", "runs"])
def test_an_empty_table_has_its_header(table, cli):
    [header] = cli("export", table, "--format", "csv").out.splitlines()
    assert "class_id" in header.split(",")
