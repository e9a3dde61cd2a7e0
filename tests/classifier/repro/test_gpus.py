"""The GPU path without a GPU: cards are plain files, and the GPU build is a toy on a loopback index."""

import ast
from dataclasses import replace
from itertools import pairwise

import pytest

from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.recipes import load_recipe
from faultatlas_classifier.repro.sandbox.gpus import Gpu, find_gpus
from faultatlas_classifier.repro.sandbox.launcher import Unavailable

H100, T4 = "NVIDIA H100, 560.35.03, 9.0", "Tesla T4, 470.82.01, 7.5"


@pytest.fixture
def lab(toy_workspace):
    settings = replace(toy_workspace.settings.confirm, workers=4)
    with Lab(load_recipe("paddle", toy_workspace.profiles.folder), toy_workspace.cache, settings) as lab:
        yield lab


@pytest.mark.parametrize(
    ("profile", "release", "driver", "capability", "variant"),
    [
        ("paddle", "3.3.1", "560.35.03", "9.0", "cu126"),
        ("paddle", "3.3.1", "550.54.14", "8.0", "cu126"),
        ("paddle", "3.3.1", "535.104.05", "8.0", "cu118"),
        ("paddle", "3.3.1", "535.104.05", "9.0", None),
        ("paddle", "3.3.1", "580.65.06", "12.0", "cu129"),
        ("paddle", "3.3.1", "440.33.01", "7.0", None),
        ("paddle", "3.0.0rc1", "560.35.03", "9.0", "cu126"),
        ("paddle", "2.6.2", "560.35.03", "9.0", "cu120"),
        ("paddle", "2.6.2", "470.82.01", "8.6", "cu117"),
        ("paddle", "2.4.2", "560.35.03", "9.0", None),
        ("paddle", "1.8.5", "470.82.01", "7.0", "cu100"),
        ("paddle", "1.8.5", "560.35.03", "8.0", None),
        ("pytorch", "2.13.0", "580.65.06", "9.0", "cu130"),
        ("pytorch", "2.13.0", "560.35.03", "9.0", "cu126"),
        ("pytorch", "2.5.1", "470.82.01", "7.5", "cu118"),
    ],
)
def test_the_build_follows_from_release_driver_and_card(profile, release, driver, capability, variant):
    builds = load_recipe(profile).builds_for(release, Gpu("GPU-0", "card", driver, capability, ()))
    assert next((build.variant for build in builds), None) == variant


@pytest.mark.parametrize(
    ("visible", "found"), [("1", ["GPU-1abc"]), ("GPU-1,0", ["GPU-1abc", "GPU-0abc"]), ("", []), ("-1", [])]
)
def test_cuda_visible_devices_narrows_the_cards(fit_cards, monkeypatch, visible, found):
    fit_cards(H100, H100)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert [gpu.uuid for gpu in find_gpus()] == found


def test_a_cards_device_file_is_the_one_that_the_driver_names(fit_cards):
    card = fit_cards(H100) / "driver" / "0000:3b:00.0"
    card.mkdir(parents=True)
    (card / "information").write_text("GPU UUID: \t GPU-0abc\nDevice Minor: \t 5\n")
    assert find_gpus()[0].nodes[0].name == "nvidia5"


@pytest.mark.parametrize(("card", "variant"), [(H100, "cu126"), (T4, "cu118")])
def test_the_gpu_build_is_installed_from_its_variants_index(lab, fit_cards, card, variant):
    fit_cards(card)
    assert lab.default_device == "gpu"
    bench = lab.bench(lab.releases(["3.1.0"])[0], "gpu")
    assert bench.run("import paddle; print(paddle.VARIANT)").output == f"{variant}\n"
    assert (bench.device, bench.cuda, bench.gpu.driver) == ("gpu", "12.6", card.split(", ")[1])


def test_a_script_gets_one_card_and_has_it_to_itself(lab, fit_cards):
    fit_cards(H100, H100, T4)
    probe = """
import glob, os, time
start = time.time()
time.sleep(0.1)
print([sorted(glob.glob("/dev/nvidia*")), os.environ["CUDA_VISIBLE_DEVICES"], start, time.time()])
"""
    attempts = [attempt for [attempt] in lab.bench(lab.releases(["3.1.0"])[0], "gpu").run_all([Job(probe)] * 6)]
    assert all(attempt.cold for attempt in attempts)
    seen = sorted(ast.literal_eval(attempt.output) for attempt in attempts)
    assert {(*nodes, card) for nodes, card, _, _ in seen} == {
        (f"/dev/nvidia{number}", "/dev/nvidiactl", f"GPU-{number}abc") for number in (0, 1)
    }
    assert all(one[3] <= other[2] for one, other in pairwise(seen) if one[1] == other[1])


def test_a_cpu_run_sees_no_card(lab, fit_cards):
    fit_cards(H100)
    bench = lab.bench(lab.releases(["3.1.0"])[0], "cpu")
    assert bench.run("import glob; print(glob.glob('/dev/nvidia*'))").output == "[]\n"


def test_where_no_build_fits_the_card_is_named(lab, fit_cards):
    fit_cards("NVIDIA H100, 535.104.05, 9.0")
    with pytest.raises(Unavailable, match=r"no build of 3\.1\.0 fits NVIDIA H100 .*driver 535"):
        lab.bench(lab.releases(["3.1.0"])[0], "gpu")


def test_a_build_that_cannot_reach_the_card_is_no_gpu_bench(lab, fit_cards):
    (fit_cards(H100) / "nvidia0").unlink()
    with pytest.raises(Unavailable, match="cannot use the GPU"):
        lab.bench(lab.releases(["3.1.0"])[0], "gpu")
