"""`releases` on a toy framework."""

# ruff: noqa: F811

from tests.classifier.repro.fixtures import bwrap, index, toy_workspace, tracker  # noqa: F401


def listing(cli):
    return {row["release"]: (row["source"], row["cached"]) for row in cli("releases", "--json").rows}


def test_releases_are_listed_and_pruned_and_their_runs_are_kept(tracker, tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTATLAS_CACHE", str(tmp_path / "cache"))
    tracker.report(1, "mended")
    tracker.confirm("3.0.0", "3.2.0")
    found = listing(tracker.cli)
    assert [found[release] for release in ("3.0.0", "3.1.0", "3.2.0")] == [
        ("known", ["cpu"]),
        ("known", []),
        ("index", ["cpu"]),
    ]
    environments = tmp_path / "cache" / "environments"
    (environments / "paddle-3.1.0-cpu-interrupted").mkdir()
    for arguments, left in (((), ["3.0.0", "3.2.0"]), (("3.0.0",), ["3.2.0"]), (("all",), [])):
        assert tracker.cli("releases", "prune", *arguments).status == 0
        assert sorted(folder.name.split("-")[1] for folder in environments.glob("paddle-*")) == left
    assert tracker.cli("releases", "prune", "3.0.0").status == 2
    assert tracker.status(1) == "fixed"


def test_the_known_releases_are_listed_when_the_index_is_not_there(cli, toy_workspace, index):
    (toy_workspace.home / "faultatlas.toml").write_text(f'[confirm]\nindex = "{index.url}/none"\n')
    result = cli("releases")
    assert result.status == 0 and "3.1.0" in result.out and "HTTP 404" in result.err
