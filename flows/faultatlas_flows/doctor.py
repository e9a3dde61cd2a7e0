"""Checking what a workspace needs from its machine, and saying how to get what is missing."""

import shutil
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

from faultatlas_classifier.repro.lab import Lab
from faultatlas_classifier.repro.releases.choices import INSTALLED
from faultatlas_classifier.repro.sandbox.launcher import Unavailable
from faultatlas_flows import frameworks
from faultatlas_flows.bot.setup import bot_settings
from faultatlas_flows.scheduling import api
from faultatlas_flows.sources import configured_sources
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import FaultatlasError
from faultatlas_miner.progress import quiet
from faultatlas_miner.sources.github.client import Client
from faultatlas_miner.sources.github.errors import GitHubError

Result = Literal["ok", "warning", "failed"]

_GB = 10**9
_ENOUGH_BYTES = {"workspace": 2 * _GB, "cache": 10 * _GB}
_TOO_FEW_BYTES = _GB // 10


class Check(NamedTuple):
    name: str
    result: Result
    detail: str
    fix: str = ""


def examine(workspace: Workspace) -> Iterator[Check]:
    yield from _guarded("disk", "Free some room, or set FAULTATLAS_HOME and FAULTATLAS_CACHE.", _disk, workspace)
    # The rest depend on these two.
    for name, fix, check in (
        ("settings", "Correct that line; `faultatlas init` in an empty workspace shows every setting.", _settings),
        ("store", "Close other programs that have the file open, or do as the message says.", _store),
    ):
        yield from (found := _guarded(name, fix, check, workspace))
        if found[-1].result == "failed":
            return
    yield from _guarded("token", "Correct that variable.", _token, workspace)
    yield from _guarded(
        "prefect", "Start that server, or correct PREFECT_API_URL or Prefect's profile.", _prefect, workspace
    )
    yield from _guarded("sandbox", "Correct the recipe or the release that the message names.", _lab, workspace)


def _guarded(name: str, fix: str, check: Callable[[Workspace], Iterator[Check]], workspace: Workspace) -> list[Check]:
    found: list[Check] = []
    try:
        found.extend(check(workspace))
    except (FaultatlasError, OSError) as error:
        found.append(Check(name, "failed", str(error), fix))
    return found


def _disk(workspace: Workspace) -> Iterator[Check]:
    for role, folder in (("workspace", workspace.home), ("cache", workspace.cache)):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
        free = shutil.disk_usage(folder).free
        detail = f"{free / _GB:,.1f} GB free for the {role}, {folder}"
        if free >= _ENOUGH_BYTES[role]:
            yield Check("disk", "ok", detail)
        else:
            fix = (
                f"Make room for {_ENOUGH_BYTES[role] // _GB} GB: `faultatlas releases prune all` deletes the cached "
                "releases, and FAULTATLAS_HOME and FAULTATLAS_CACHE choose other disks."
            )
            yield Check("disk", "failed" if free < _TOO_FEW_BYTES else "warning", detail, fix)


def _settings(workspace: Workspace) -> Iterator[Check]:
    for name in workspace.profiles.names():
        workspace.profiles.get(name)
    if missing := [path for path in configured_sources(workspace).paths if not path.exists()]:
        yield Check("settings", "warning", f"{missing[0]} does not exist", f"Correct {workspace.settings_file}.")
    elif workspace.settings.sources:
        yield Check("settings", "ok", str(workspace.settings_file))
    else:
        yield Check("settings", "warning", "no sources are listed", "`serve` needs some: `faultatlas init OWNER/REPO`.")


def _store(workspace: Workspace) -> Iterator[Check]:
    with workspace.store.read():
        size = workspace.store.path.stat().st_size
    yield Check("store", "ok", f"{size / 10**6:,.0f} MB, {workspace.store.path}")


def _token(workspace: Workspace) -> Iterator[Check]:
    writes = bot_settings(workspace).apply
    repos = configured_sources(workspace).repos
    get_one = f"Set GITHUB_TOKEN to a token that can read{' and write' if writes else ''} the repository's issues."
    if not repos:
        yield Check("token", "ok", "not checked: `sources` lists no repository")
    for repo in repos:
        client = Client.for_repo(repo, quiet, max_wait=0)
        try:
            client.get(f"/repos/{repo}/issues", per_page=1)
        except GitHubError as error:
            unreached = f"Check the network and GITHUB_API_URL, which is {client.host.api_url}."
            fixes = {None: unreached, 404: f"Check the name. If it is private: {get_one}"}
            yield Check("token", "failed", f"{repo}: {error}", fixes.get(error.status, get_one))
            continue
        quota = f", {client.quota.remaining:,} requests left" if client.quota else ""
        if client.credentials:
            untried = "; writing was not tried" if writes else ""
            yield Check("token", "ok", f"reads the issues of {repo}{quota}{untried}")
        else:
            yield Check("token", "warning", f"none, so {repo} is read at 60 requests an hour{quota}", get_one)


def _prefect(workspace: Workspace) -> Iterator[Check]:
    pool = workspace.settings.pool
    if not api.is_configured():
        detail = "no API is configured, so `serve` starts a server that only this machine reaches"
        fix = "The [pool] needs a server that its workers reach too: set PREFECT_API_URL." if pool.name else ""
        yield Check("prefect", "warning" if fix else "ok", detail, fix)
        return
    api.require_answer()
    yield Check("prefect", "ok", "the configured API answers")
    if pool.name:
        from faultatlas_flows.scheduling.pool import workers_online

        online = workers_online(pool.name)
        fix = f"On the GPU host: prefect worker start --pool {pool.name} --work-queue {pool.queue} -t process -l 1"
        yield Check("workers", "ok" if online else "warning", f"{online} online in {pool.name}", "" if online else fix)


def _lab(workspace: Workspace) -> Iterator[Check]:
    recipe = frameworks.recipe_of(workspace, frameworks.main_profile(workspace))
    assert recipe
    # With a pool, flows run no script here.
    lacking: Result = "warning" if workspace.settings.pool.name else "failed"
    with Lab(recipe, workspace.cache, workspace.settings.confirm) as lab:
        if isinstance(lab.bwrap, Unavailable):
            fix = (
                "On Linux, install your distribution's `bubblewrap` package and allow user namespaces "
                "(sysctl user.max_user_namespaces; in a container, its seccomp profile). Until then no script is run."
            )
            yield Check("sandbox", lacking, str(lab.bwrap), fix)
        else:
            yield Check("sandbox", "ok", f"{lab.bwrap} runs a script")
            yield _framework(lab)
        yield _gpu(lab, lacking)


def _framework(lab: Lab) -> Check:
    [release] = lab.releases([INSTALLED])
    try:
        lab.bench(release).check()
    except Unavailable as obstacle:
        fix = f"Install {lab.recipe.distributions[0]} with faultatlas, or list `releases` under [confirm]."
        return Check("release", "warning", str(obstacle), fix)
    return Check("release", "ok", f"{lab.recipe.module} {release.name} imports in the sandbox")


def _gpu(lab: Lab, lacking: Result) -> Check:
    if lab.gpus:
        card = f"{len(lab.gpus)} x {lab.gpus[0].name}, driver {lab.gpus[0].driver}"
        return Check("gpu", "ok", f"{card}; `faultatlas gpu-check` tries it from end to end")
    fix = "Install NVIDIA's driver until `nvidia-smi` lists a card, and check CUDA_VISIBLE_DEVICES; or use a [pool]."
    if lab.settings.device == "cpu":
        return Check("gpu", "ok", "none, and the settings ask for the CPU")
    detail = "none found, so scripts that need one are `not-run` here"
    return Check("gpu", lacking if lab.settings.device == "gpu" else "warning", detail, fix)
