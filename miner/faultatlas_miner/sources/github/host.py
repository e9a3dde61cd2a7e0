"""Which GitHub is meant, and which names are safe to put in its addresses."""

import os
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from faultatlas_miner.errors import UsageError
from faultatlas_miner.sources.rows import REPO

DEFAULT_API_URL = "https://api.github.com"


@dataclass(frozen=True)
class Host:
    api_url: str
    graphql_url: str

    @classmethod
    def from_environment(cls) -> Self:
        """Either address implies the other, so that an Enterprise token is never sent to the default."""
        api, graphql = _address("GITHUB_API_URL"), _address("GITHUB_GRAPHQL_URL")
        if not api:
            api = graphql.removesuffix("/graphql") or DEFAULT_API_URL
            api += "/v3" if api.endswith("/api") else ""
        return cls(api, graphql or f"{api.removesuffix('/v3')}/graphql")


def origin_of(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def is_repo(name: object) -> bool:
    """Whether it is `OWNER/REPO`, and so cannot leave its place in a path."""
    return isinstance(name, str) and bool(REPO.fullmatch(name)) and not name.endswith(("/.", "/.."))


def checked_repo(name: str) -> str:
    if not is_repo(name):
        raise UsageError(f"a repository is named OWNER/REPO, not {name!r}")
    return name


def _address(variable: str) -> str:
    url = os.environ.get(variable, "").strip().rstrip("/")
    try:
        scheme, host, _ = origin_of(url)
    except ValueError:
        scheme, host = "", None
    # The value is not repeated, since what is wrong with it may be a password.
    if url and (scheme not in ("http", "https") or not host or any(mark in url for mark in "@?#")):
        raise UsageError(f"{variable} must be an address such as https://HOST/api/v3, with no credentials in it")
    return url
