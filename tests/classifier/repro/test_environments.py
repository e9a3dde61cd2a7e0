import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import pytest

from faultatlas_classifier.repro.bench import Job
from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.environments import cached_environments
from faultatlas_classifier.repro.releases.recipes import load_recipe, release_order
from faultatlas_classifier.repro.releases.shelf import Slot
from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from faultatlas_miner.errors import FaultatlasError, UsageError
from tests.classifier.repro import toy

VERSION = "import paddle; print(paddle.__version__, end='')"


@pytest.fixture
def new_lab(toy_workspace, tmp_path):
    """Labs that share an empty cache."""

    def make(recipe=None, **settings):
        recipe = recipe or load_recipe("paddle", toy_workspace.profiles.folder)
        return Lab(recipe, tmp_path / "cache", replace(toy_workspace.settings.confirm, **settings))

    return make


def version_of(lab, choice):
    with lab:
        [release] = lab.releases([choice])
        return release.name, lab.bench(release).run(VERSION).output


def test_a_release_is_built_once_even_when_asked_for_at_once(new_lab, index):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(version_of, [new_lab() for _ in range(3)], ["3.1.0"] * 3)) == {("3.1.0", "3.1.0")}
    assert len(cached_environments(new_lab().cache)) == 1
    asked = len(index.requests)
    assert version_of(new_lab(), "v3.1") == ("3.1.0", "3.1.0")
    assert len(index.requests) == asked


def test_a_fork_can_read_but_not_change_an_environment_in_the_temporary_folder(new_lab):
    probe = "import os, paddle.nn, sys; print(*(os.access(path, os.W_OK) for path in (paddle.__file__, sys.prefix)))"
    with new_lab() as lab:
        [[attempt]] = lab.bench(lab.releases(["3.1.0"])[0]).run_all([Job(probe)])
    assert (attempt.cold, attempt.output) == (False, "False False\n")


def test_new_releases_are_found_on_the_index(new_lab):
    lab = new_lab()
    assert "3.2.0" not in lab.recipe.known
    assert [release.name for release in lab.releases(["all"])] == list(toy.RELEASES)
    assert version_of(lab, "latest") == ("3.2.0", "3.2.0")


def test_the_nightly_is_the_newest_on_its_index(new_lab):
    assert version_of(new_lab(), "nightly") == ("3.3.0.dev20240102", "3.3.0.dev20240102")


def test_a_wheel_file_is_a_release_of_its_own(new_lab, tmp_path):
    first, version = version_of(new_lab(), str(toy.publish(tmp_path, "3.1.0")))
    patched, _ = version_of(new_lab(), str(toy.publish(tmp_path, "3.1.0", extra="PATCH = 1\n")))
    assert version == "3.1.0" and first != patched
    assert release_order("3.1.0") < release_order(first) < release_order("3.1.1")


def test_an_existing_interpreter_is_used_as_it_is(new_lab):
    version_of(new_lab(), "3.0.0")
    [slot] = cached_environments(new_lab().cache)
    assert version_of(new_lab(), str(slot.folder / "venv")) == ("3.0.0", "3.0.0")


def test_dependencies_are_pinned_on_known_releases_only(new_lab, index):
    for version in ("1.0", "2.0"):
        toy.write_wheel(index.folder / "simple" / "helper", "helper", version, {"helper.py": ""})
    recipe = new_lab().recipe
    era = recipe.eras[0].model_copy(update={"requirements": ("helper",), "pins": "helper==1.0"})
    with new_lab(recipe.model_copy(update={"eras": (era,)})) as lab:
        found = [lab.bench(release).interpreter.packages["helper"] for release in lab.releases(["3.1.0", "3.2.0"])]
    assert found == ["1.0", "2.0"]


def test_a_release_without_a_wheel_leaves_nothing_and_shows_no_password(new_lab, index):
    lab = new_lab(index=index.url.replace("://", "://user:hunter2@") + "/simple")
    with pytest.raises(Unavailable, match=r"9\.9\.9 cannot be installed") as raised:
        version_of(lab, "9.9.9")
    assert "hunter2" not in str(raised.value)
    assert cached_environments(lab.cache) == []


def test_a_release_that_cannot_be_imported_is_not_blamed_on_a_script(new_lab, tmp_path):
    wheel = toy.publish(tmp_path, "3.1.0", extra="raise ImportError('libssl.so.1.1 is missing')\n")
    with new_lab() as lab, pytest.raises(Unavailable, match=r"cannot be imported.*libssl"):
        lab.bench(lab.releases([str(wheel)])[0]).check()


@pytest.mark.parametrize("choice", ["", "newest", "3.1.0 requests", "--index=x", "../3.1.0", "missing.whl"])
def test_what_is_no_release_is_a_wrong_call(new_lab, choice):
    with pytest.raises(UsageError, match="is not a version"):
        new_lab().releases([choice])


def test_a_file_of_another_kind_is_refused(new_lab, tmp_path):
    with pytest.raises(UsageError, match="not a wheel of paddlepaddle"):
        new_lab().releases([str(toy.write_wheel(tmp_path, "other", "1.0", {}))])
    with pytest.raises(FaultatlasError, match="not a working Python"):
        new_lab().releases([__file__])


def test_a_killed_build_is_made_again_once_its_installer_has_gone(tmp_path):
    slot = Slot(tmp_path / "slot")
    installer = "import time; open('started', 'w'); time.sleep(0.5); open('half', 'w')"
    builder = f"""
import contextlib, pathlib, sys
from faultatlas_classifier.repro.releases.shelf import Slot
build = lambda shell: shell([sys.executable, "-c", {installer!r}])
Slot(pathlib.Path({str(slot.folder)!r})).ensure(build, {{}}, contextlib.ExitStack())
"""
    with subprocess.Popen([sys.executable, "-c", builder]) as process:
        while not (slot.folder / "started").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    with ExitStack() as using:
        slot.ensure(lambda shell: (slot.folder / "whole").touch(), {"built": "again"}, using)
    assert slot.manifest == {"built": "again"}
    assert sorted(path.name for path in slot.folder.iterdir()) == ["faultatlas.json", "whole"]


def test_an_environment_in_use_is_not_removed(new_lab):
    with new_lab() as lab:
        lab.bench(lab.releases(["3.0.0"])[0])
        [slot] = cached_environments(lab.cache)
        assert not slot.remove()
    assert slot.remove() and not slot.folder.exists()


@pytest.mark.parametrize("profile", ["paddle", "pytorch"])
def test_every_known_release_has_an_era_and_a_cpu_build(profile):
    recipe = load_recipe(profile)
    assert all(recipe.era_of(release) and recipe.builds_for(release, None) for release in [*recipe.known, "0.0.0"])


def test_a_faulty_recipe_is_named(tmp_path):
    (tmp_path / "releases").mkdir()
    (tmp_path / "releases" / "paddle.toml").write_text(toy.recipe_text().replace('">=3.1"', '"soon"'))
    with pytest.raises(FaultatlasError, match=r"paddle\.toml: builds\.\d\.releases"):
        load_recipe("paddle", tmp_path)
