"""The lab on real frameworks. FAULTATLAS_TEST_RELEASES=1 adds the tests that download releases."""

import os

import pytest

from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.recipes import covers, load_recipe
from faultatlas_classifier.repro.repros import bundled_repros
from faultatlas_classifier.repro.sandbox.gpus import find_gpus
from tests.classifier.repro.tracker import Tracker

downloads = pytest.mark.skipif(not os.environ.get("FAULTATLAS_TEST_RELEASES"), reason="downloads several releases")
BUNDLED = {repro.name: repro for repro in bundled_repros("paddle")}
# The bundled repros that are meant to pass on some releases, with those releases.
PASSING = {
    "fluid_integer_attribute": lambda release: True,
    "fluid_removed": lambda release: release < "2.6",
    "mixed_integer_and_float": lambda release: release < "3.0",
    "onednn_upsample": lambda release: release < "3.3",
}


@pytest.mark.parametrize(
    "choice", ["installed", *(pytest.param(release, marks=downloads) for release in load_recipe("paddle").known)]
)
def test_each_bundled_repro_fails_as_its_header_says(workspace, choice):
    with Lab(load_recipe("paddle"), workspace.cache) as lab:
        bench = lab.bench(lab.releases([choice])[0])
        repros = [r for r in BUNDLED.values() if covers(r.header.releases, bench.release) and not r.header.gpu]
        for repro, [attempt] in zip(repros, bench.run_all([Job(repro.code) for repro in repros]), strict=True):
            assert not attempt.cold
            if repro.name in PASSING and PASSING[repro.name](bench.release):
                assert attempt.status == 0, repro.name
            else:
                assert attempt.status and repro.header.expect.search(attempt.output), (repro.name, attempt.output)


def test_the_installed_release_confirms_a_reporters_crash_and_a_class_without_a_script(cli, workspace, tmp_path):
    crash = "import paddle\npaddle.floor_divide(paddle.to_tensor([-2**31], 'int32'), paddle.to_tensor([-1], 'int32'))"
    with Lab(load_recipe("paddle"), workspace.cache) as lab:
        bench = lab.bench(lab.releases()[0])
        scripts = (crash, "import paddle\npaddle.zeros([7, 2]) * paddle.zeros([7, 9])")
        outputs = [attempt.output for [attempt] in bench.run_all([Job(code) for code in scripts])]
    tracker = Tracker(cli, tmp_path)
    tracker.report(1, f"```\n{outputs[0]}\n```", crash)
    tracker.report(2, f"```\n{outputs[1]}\n```", "")
    tracker.confirm(options=["--device=cpu"])
    assert [tracker.status(number) for number in (1, 2)] == ["confirmed", "confirmed"]
    runs = {run["name"]: run for run in tracker.export("runs")}
    assert runs["broadcast_mismatch"]["class_id"] == tracker.class_of(2) and runs["broadcast_mismatch"]["cold"]
    assert runs["gpu_out_of_memory"]["verdict"] == "not-run"
    assert (runs["reduce_axis"]["class_id"], runs["reduce_axis"]["verdict"]) == (None, "different")


@downloads
def test_the_onednn_regression_is_found_in_3_3_0(cli, tmp_path):
    (tmp_path / "onednn.py").write_text(BUNDLED["onednn_upsample"].code)
    releases = [f"--release={release}" for release in ("3.2.2", "3.3.0", "3.3.1")]
    rows = cli("repro", "run", tmp_path / "onednn.py", *releases, "--device=cpu", "--json").rows
    assert [row["verdict"] for row in rows] == ["passed", "reproduced", "reproduced"]
    assert rows[0]["regressed_in"] == "3.3.0"


@pytest.mark.skipif(not find_gpus(), reason="needs a GPU")
@pytest.mark.parametrize("profile", ["paddle", "pytorch"])
def test_a_real_gpu_runs_out_of_memory_and_trips_an_assertion(cli, profile):
    result = cli("gpu-check", "--profile", profile, "--release", load_recipe(profile).known[-1])
    assert result.status == 0, result.out + result.err
