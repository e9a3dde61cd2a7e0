"""Credentials: none, a token, or a GitHub App's key."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from faultatlas_miner.errors import UsageError
from faultatlas_miner.sources.github.errors import GitHubError

Exchange = Callable[[str, str, str], Any]
"""Sends a method to a path with a bearer token, and returns the answer's JSON."""

# An installation token lasts an hour.
_RENEW_AFTER_SECONDS = 50 * 60


@dataclass
class Token:
    value: str = field(repr=False)

    def token(self, exchange: Exchange) -> str:
        return self.value

    def renew(self) -> bool:
        return False


@dataclass
class App:
    """A GitHub App's installation on one repository."""

    app_id: str
    key: str = field(repr=False)
    repo: str
    _token: str = field(default="", repr=False)
    _good_until: float = 0

    def token(self, exchange: Exchange) -> str:
        if time.time() >= self._good_until:
            try:
                installation = int(exchange("GET", f"/repos/{self.repo}/installation", self.jwt())["id"])
                self._token = exchange("POST", f"/app/installations/{installation}/access_tokens", self.jwt())["token"]
            except GitHubError as error:
                # Without its status, so that a 404 is not taken for a deleted issue.
                raise GitHubError(f"app {self.app_id} got no token for {self.repo}: {error}") from None
            self._good_until = time.time() + _RENEW_AFTER_SECONDS
        return self._token

    def renew(self) -> bool:
        """Drop a token that was refused. Returns whether asking again could help."""
        self._good_until = 0
        return True

    def jwt(self) -> str:
        import jwt

        now = int(time.time())
        try:
            # Both ends leave a minute for a clock that is off.
            return jwt.encode({"iat": now - 60, "exp": now + 540, "iss": self.app_id}, self.key, "RS256")
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise UsageError("GITHUB_APP_PRIVATE_KEY is not an RSA private key in PEM form") from None


Credentials = Token | App


def credentials_for(repo: str) -> Credentials | None:
    """From the environment. An app wins, because Actions offers a token whether or not it is wanted."""
    app_id, key, token = (
        os.environ.get(name, "").strip() for name in ("GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY", "GITHUB_TOKEN")
    )
    if bool(app_id) != bool(key):
        raise UsageError("a GitHub App needs both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY")
    if app_id:
        return App(app_id, key if key.startswith("-----") else _read_key(key), repo)
    # `requests` would refuse it too, but with the token in its message.
    if token and not re.fullmatch(r"[!-~]+", token):
        raise UsageError("GITHUB_TOKEN holds a space or a character that no token has")
    return Token(token) if token else None


def _read_key(path: str) -> str:
    try:
        return Path(path).expanduser().read_text(encoding="ascii")
    except (OSError, ValueError):
        # Not quoted: it may be a damaged key rather than a path.
        raise UsageError("GITHUB_APP_PRIVATE_KEY is neither a PEM key nor a readable file that holds one") from None
