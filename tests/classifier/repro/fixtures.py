"""Fixtures of the repro lab, which the tests of its commands use too."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.recipes import load_recipe
from faultatlas_classifier.repro.repros import bundled_repros
from faultatlas_classifier.repro.sandbox import gpus
from faultatlas_flows.workspace import Workspace
from tests.classifier.repro import toy
from tests.classifier.repro.tracker import Tracker


@pytest.fixture(scope="session")
def bwrap():
    with Lab(load_recipe("paddle"), Workspace.from_environment().cache) as lab:
        assert isinstance(lab.bwrap, Path), lab.bwrap
        yield lab.bwrap


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    for release in toy.RELEASES:
        toy.publish(folder / "simple", release)
    for variant in ("cu118", "cu126"):
        toy.publish(folder / variant, "3.1.0", "paddlepaddle-gpu", f"VARIANT = {variant!r}\n")
    for nightly in ("3.3.0.dev20240101", "3.3.0.dev20240102"):
        toy.publish(folder / "nightly-cpu", nightly)
    with toy.serve(folder) as (url, requests):
        yield SimpleNamespace(url=url, requests=requests, folder=folder, cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture
def toy_workspace(workspace, index, bwrap, monkeypatch):
    """A workspace whose Paddle is the toy, on a machine without a GPU. Every index that it knows is on loopback."""
    monkeypatch.setenv("FAULTATLAS_CACHE", str(index.cache))
    monkeypatch.setenv("PATH", f"{bwrap.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    toy.install_recipe(workspace.home / "profiles")
    (workspace.home / "faultatlas.toml").write_text(
        f'[confirm]\nindex = "{index.url}/simple"\ngpu_index = "{index.url}/{{variant}}"\n'
        f'nightly_index = "{index.url}/nightly-{{variant}}"\n'
    )
    return workspace


@pytest.fixture
def fit_cards(tmp_path, monkeypatch):
    """Make the machine seem to have cards: an nvidia-smi that lists them, and plain files for their devices."""

    def fit(*cards):
        folder = tmp_path / "cards"
        folder.mkdir(exist_ok=True)
        rows = [f"{number}, GPU-{number}abc, {card}" for number, card in enumerate(cards)]
        (folder / "nvidia-smi").write_text(f"#!{sys.executable}\nprint({chr(10).join(rows)!r})\n")
        (folder / "nvidia-smi").chmod(0o755)
        for name in ["nvidiactl", *(f"nvidia{number}" for number in range(len(cards)))]:
            (folder / name).write_text(name)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(gpus, "DEVICES", folder)
        monkeypatch.setattr(gpus, "DRIVER_CARDS", folder / "driver")
        return folder

    return fit


@pytest.fixture
def tracker(toy_workspace, cli, tmp_path, monkeypatch):
    """Only the bundled repros for a GPU are kept: the others are for the real Paddle, and would only take time."""
    for_a_gpu = [repro for repro in bundled_repros("paddle") if repro.header.gpu]
    monkeypatch.setattr(
        "faultatlas_classifier.repro.tracker.bundled_repros", lambda name: for_a_gpu * (name == "paddle")
    )
    return Tracker(cli, tmp_path)
