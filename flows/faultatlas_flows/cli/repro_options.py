"""The options that the commands of the repro lab share."""

from typing import TYPE_CHECKING, Annotated

import typer

from faultatlas_classifier.repro.options import Device
from faultatlas_flows.cli.console import tell
from faultatlas_flows.workspace import Workspace
from faultatlas_miner.errors import UsageError

if TYPE_CHECKING:
    from faultatlas_classifier.repro.lab import Lab

_RELEASE = "A version, `installed` (the default), `latest`, `nightly`, a wheel file or a Python interpreter"

ReleaseOption = Annotated[str | None, typer.Option("--release", metavar="V", help=f"{_RELEASE}.")]
ReleasesOption = Annotated[
    list[str] | None, typer.Option("--release", metavar="V", help=f"{_RELEASE}, or `all`. Repeat it for several.")
]
DeviceOption = Annotated[Device | None, typer.Option(help="Default: the GPU when there is one.")]
ProfileOption = Annotated[str | None, typer.Option(help="The framework. Default: the one with the most issues.")]


def open_lab(workspace: Workspace, profile: str | None) -> "tuple[str, Lab]":
    """The chosen profile's name, and a lab for it."""
    from faultatlas_classifier.repro.lab import Lab
    from faultatlas_flows import frameworks

    name = workspace.profiles.get(profile or frameworks.main_profile(workspace)).name
    recipe = frameworks.recipe_of(workspace, name)
    if recipe is None:
        raise UsageError(f"the {name} profile has no environment to run scripts in")
    return name, Lab(recipe, workspace.cache, workspace.settings.confirm, tell)
