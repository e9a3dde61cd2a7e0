import json
import re
import signal
from pathlib import Path

import pandas as pd
import pytest

from faultatlas_flows.workspace import Workspace
from tests.reports.tracker import Tracker


def contents(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_report_is_whole_private_and_repeatable(workspace: Workspace, cli, tmp_path: Path) -> None:
    tracker = Tracker(workspace)
    tracker.history("steady", [2, 1, 2, 2])
    tracker.issue("fresh", text="维度不匹配 </script><!-- in /home/alice/train.py")
    tracker.save()

    result = cli("report")
    folder = workspace.reports / "2024-W20"
    assert (result.status, result.out.strip(), result.err) == (0, str(folder / "index.html"), "")
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert "<h1>1 new class</h1>" in page
    assert page.count("<svg") == 2
    assert page.count("</script>") == 2
    assert not re.search(r"\bsrc=|<link|@import|url\((?!#)", page), "the page must work offline"
    assert "Synthetic" not in page
    for name in ("index.html", "summary.md", "weekly.ipynb"):
        text = (folder / name).read_text(encoding="utf-8")
        assert "维度不匹配" in text
        assert "alice" not in text
        assert str(tmp_path) not in text
    cells = json.loads((folder / "weekly.ipynb").read_bytes())["cells"]
    assert all(cell["execution_count"] for cell in cells if cell["cell_type"] == "code")
    tables = {file.stem: pd.read_parquet(file) for file in (folder / "snapshot").iterdir()}
    assert len(tables["issues"]) == 8
    assert not any("alice" in table.to_csv() for table in tables.values())

    again = tmp_path / "it's [the] 报告"
    assert cli("report", "--out", str(again)).status == 0
    assert contents(again) == contents(folder)


def test_a_chosen_week_reaches_the_notebook(workspace: Workspace, cli, monkeypatch, tmp_path: Path) -> None:
    too_long_for_a_socket = tmp_path / ("x" * 110)
    too_long_for_a_socket.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(too_long_for_a_socket))
    tracker = Tracker(workspace)
    tracker.history("a", [1, 0, 1])
    tracker.save()
    usual = signal.signal(signal.SIGTERM, callers := lambda *_: None)
    page = Path(cli("report", "--week", "2024-W19").out.strip())
    assert signal.signal(signal.SIGTERM, usual) is callers
    assert page.parent.name == "2024-W19"
    assert "<h1>No issues this week</h1>" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"), [(("--week", "2024-W60"), "no week 60"), (("--out", __file__), "not a folder")]
)
def test_a_wrong_call_gets_one_line(workspace: Workspace, cli, arguments: tuple[str, str], cause: str) -> None:
    result = cli("report", *arguments)
    assert result.status == 2
    [line] = result.err.splitlines()
    assert cause in line
    assert not workspace.reports.exists()
