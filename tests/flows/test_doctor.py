# ruff: noqa: F811

import json
import shutil
from types import SimpleNamespace

import pytest

from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from tests.classifier.repro.fixtures import bwrap, fit_cards, index, toy_workspace  # noqa: F401
from tests.github.fixtures import REPO


@pytest.fixture
def doctor(cli, toy_workspace, rest_github, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**12))
    # Loading the real framework takes seconds, and shows nothing more than the toy's recipe does.
    recipe = toy_workspace.home / "profiles/releases/paddle.toml"
    recipe.write_text(recipe.read_text().replace('preload = "import paddle"', 'preload = "import json"'))
    toy_workspace.settings_file.write_text(f'sources = ["{REPO}"]\n')

    def examine():
        result = cli("doctor", "--json")
        checks = {row["name"]: row for row in map(json.loads, result.out.splitlines())}
        assert result.status == any(check["result"] == "failed" for check in checks.values())
        assert all(bool(check["fix"]) == (check["result"] != "ok") for check in checks.values())
        return checks

    return examine


def test_a_sound_host_passes_every_check(doctor, fit_cards):
    fit_cards("NVIDIA A100, 560.35, 8.0")
    checks = doctor()
    assert {name: check["result"] for name, check in checks.items()} == dict.fromkeys(
        ("disk", "settings", "store", "token", "prefect", "sandbox", "release", "gpu"), "ok"
    )
    assert "1 x NVIDIA A100" in checks["gpu"]["detail"]


def test_each_fault_comes_with_its_fix(doctor, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "token-that-was-revoked")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    monkeypatch.setattr("faultatlas_classifier.repro.lab.Lab.bwrap", Unavailable("no working sandbox"))
    checks = doctor()
    assert "revoked" not in str(checks)
    found = {name: (check["result"], check["fix"]) for name, check in checks.items()}
    for name, result, words in [
        ("token", "failed", "GITHUB_TOKEN"),
        ("disk", "failed", "releases prune"),
        ("sandbox", "failed", "bubblewrap"),
        ("gpu", "warning", "nvidia-smi"),
    ]:
        assert found[name][0] == result
        assert words in found[name][1]


def test_no_token_is_a_warning_and_broken_settings_end_the_checks(doctor, monkeypatch, workspace):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert doctor()["token"]["result"] == "warning"
    workspace.settings_file.write_text("sorces = []")
    checks = doctor()
    assert list(checks) == ["disk", "settings"]
    assert "sorces" in checks["settings"]["detail"]
