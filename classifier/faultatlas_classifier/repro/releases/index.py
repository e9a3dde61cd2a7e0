"""Asking a package index which releases it has."""

import os
import platform
import re
from urllib.parse import unquote

import requests
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from faultatlas_classifier.repro.sandbox.launcher import Unavailable

_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")
_LINK = re.compile(r"<a\s([^>]*)>\s*([^<\s]+\.whl)\s*</a>")


def configured_index(setting: str | None) -> str | None:
    return setting or next(filter(None, map(os.environ.get, _VARIABLES)), None)


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s@]+@", "", text)


def versions_on(index: str | None, distribution: str) -> list[Version]:
    """The versions that have a Linux wheel for this machine and were not withdrawn, oldest first."""
    page = f"{(index or 'https://pypi.org/simple').rstrip('/')}/{distribution}/"
    try:
        response = requests.get(page, headers={"Accept": "text/html"}, timeout=30)
        response.raise_for_status()
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if error.response is not None else type(error).__name__
        raise Unavailable(f"cannot read {without_credentials(page)}: {cause}") from error
    platforms = re.compile(rf"any|(many)?linux.*_{re.escape(platform.machine())}")
    versions = set()
    for attributes, name in _LINK.findall(response.text):
        try:
            _, version, _, tags = parse_wheel_filename(unquote(name).rpartition("/")[2])
        except InvalidWheelFilename:
            continue
        if "data-yanked" not in attributes and any(platforms.fullmatch(tag.platform) for tag in tags):
            versions.add(Version(version.public))
    return sorted(versions)
