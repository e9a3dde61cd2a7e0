import subprocess
import sys
from pathlib import Path

from tests.trackers import traceback, windows

COMMAND = Path(sys.executable).with_name("faultatlas")


def test_json_has_one_line_per_issue_and_touches_no_store(cli, workspace, tmp_path):
    (tmp_path / "b.md").write_text(f"paddle 2.6.2\n{windows(3)}")
    (tmp_path / "a.txt").write_text("A question.")
    first, second = cli("parse", "--json", tmp_path / "b.md", tmp_path / "a.txt").rows
    [failure] = first["failures"]
    assert (first["number"], first["framework_version"], second["failures"]) == (None, "2.6.2", [])
    assert (failure["exception"], failure["error_code"], failure["source_file"]) == (
        "ValueError",
        "InvalidArgument",
        "unary.cc",
    )
    assert [(f["language"], f["function"], f["origin"]) for f in failure["frames"]] == [
        ("python", "fold", "framework"),
        ("python", "<module>", "user"),
    ]
    assert not workspace.home.exists()


def test_a_person_sees_the_frames_that_matter():
    text = traceback("KeyError: 'a\x07'", "paddle/nn/layer/layers.py:__call__", "net.py:forward")
    out = subprocess.run([COMMAND, "parse"], input=text, capture_output=True, text=True, check=True).stdout
    assert "KeyError in the body" in out
    assert [line.split()[2] for line in out.splitlines() if line.startswith("  >")] == ["forward"]
    assert "\x07" not in out


def test_parse_loads_no_heavy_library(tmp_path):
    (tmp_path / "a.md").write_text(windows(3))
    code = "import sys; from faultatlas_flows.cli.main import call; call(sys.argv[1:]); print(*sys.modules)"
    out = subprocess.run(
        [sys.executable, "-c", code, "parse", tmp_path / "a.md"], capture_output=True, text=True
    ).stdout
    assert "faultatlas_miner.parse.issue" in out
    assert not {"duckdb", "numpy", "pandas", "prefect", "pyarrow", "sklearn"} & set(out.split())
