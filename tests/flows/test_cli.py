import pytest


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["frobnicate"], 2, "frobnicate"),
        (["import"], 2, "PATH"),
        (["export", "people"], 2, "people"),
        (["import", "missing.jsonl"], 1, "missing.jsonl: no such file"),
        (["import", ".", "--repo", "nope"], 2, "OWNER/REPO"),
        (["import", ".", "--profile", "nope"], 2, "no profile 'nope'"),
        (["parse", ".", "--profile", "nope"], 2, "no profile 'nope'"),
        (["parse", ".", "--encoding", "nope"], 2, "no encoding 'nope'"),
        (["parse", ".", "--encoding", "hex"], 2, "no encoding 'hex'"),
        (["classes", "--kind", "nope"], 2, "shape"),
        (["show", "f0000000"], 1, "no class"),
        (["undo"], 1, "no decision"),
        (["evaluate"], 1, "--labels"),
        (["run"], 2, "faultatlas.toml"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(arguments, status, cause, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments)
    assert (result.status, result.out) == (status, "")
    [line] = [line for line in result.err.splitlines() if "━" not in line]
    assert cause in line


def test_a_mistyped_setting_is_named(cli, workspace):
    workspace.home.mkdir()
    (workspace.home / "faultatlas.toml").write_text("sorces = []")
    assert "faultatlas.toml: sorces" in cli("run").err
