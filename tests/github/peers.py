"""What `install-peers` brings: GitHub's published schemas, its example webhooks and an emulator."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pytest
import requests

PEERS = Path(sys.prefix) / "github-peers"
_OPENAPI = PEERS / "openapi-24.0.0.json"
INSTALLED = _OPENAPI.exists()

_EMULATOR = """
import { createEmulator } from 'emulate'
const port = Number(process.argv[1]), seed = JSON.parse(process.argv[2])
await createEmulator({ service: 'github', hostname: '127.0.0.1', port, baseUrl: `http://127.0.0.1:${port}`, seed })
console.log('ready')
"""


def require() -> None:
    if not INSTALLED:
        pytest.skip("needs the npm packages that tests/github/install-peers installs")


@cache
def graphql_schema() -> Any:
    from graphql import build_client_schema

    introspection = json.loads((PEERS / "node_modules/@octokit/graphql-schema/schema.json").read_bytes())
    # GitHub's schema breaks a few of graphql-core's rules about deprecation.
    return build_client_schema(introspection, assume_valid=True)


@cache
def _openapi() -> Any:
    document = json.loads(_OPENAPI.read_bytes())
    # The property is nullable, but its list of values forgets to say so.
    document["components"]["schemas"]["issue"]["properties"]["state_reason"]["enum"].append(None)
    # And `archived_by` is nullable, but refers to a user that is not.
    schemas = document["components"]["schemas"]
    for label in (schemas["label"], schemas["issue"]["properties"]["labels"]["items"]["oneOf"][1]):
        label["properties"]["archived_by"] = {"$ref": "#/components/schemas/nullable-simple-user"}
    return document


@cache
def _validator(method: str, template: str, status: int | None) -> Any:
    from openapi_schema_validator import OAS30Validator

    operation = _openapi()["paths"][template][method.lower()]
    part = operation["requestBody"] if status is None else operation["responses"][str(status)]
    return OAS30Validator(part["content"]["application/json"]["schema"] | {"components": _openapi()["components"]})


def check_rest(method: str, template: str, status: int | None, body: object) -> None:
    """Raise unless the OpenAPI description allows this answer or, with no status, this request."""
    if INSTALLED:
        _validator(method, template, status).validate(body)


def example_webhooks(event: str) -> list[dict[str, Any]]:
    index = json.loads((PEERS / "node_modules/@octokit/webhooks-examples/api.github.com/index.json").read_bytes())
    return next(entry["examples"] for entry in index if entry["name"] == event)


class Emulator:
    """Calls as the repository's owner."""

    def __init__(self, url: str) -> None:
        self.url = url

    def call(self, method: str, path: str, body: object = None, token: str = "owner-token") -> Any:
        headers = {"Authorization": f"Bearer {token}"}
        response = requests.request(method, self.url + path, json=body, headers=headers, timeout=60)
        response.raise_for_status()
        return response.json() if response.content else None


@contextmanager
def emulator(port: int, repo: str, app_key: str | None = None) -> Iterator[Emulator]:
    owner, name = repo.split("/")
    logins = (owner, "labeller", "reporter")
    github: dict[str, Any] = {
        "users": [{"login": login} for login in logins],
        "repos": [{"owner": owner, "name": name}],
    }
    if app_key:
        installation = {"installation_id": 70, "account": owner}
        app = {"app_id": 7, "slug": "triage", "name": "Triage", "permissions": {"issues": "write", "metadata": "read"}}
        github["apps"] = [app | {"private_key": app_key, "installations": [installation]}]
    tokens = {"owner-token": {"login": owner}, "reporter-token": {"login": "reporter"}}
    command = [
        "node",
        "--input-type=module",
        "-e",
        _EMULATOR,
        str(port),
        json.dumps({"tokens": tokens, "github": github}),
    ]
    with subprocess.Popen(command, cwd=PEERS, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout and "ready\n" in process.stdout, "the emulator did not start"
            yield Emulator(f"http://127.0.0.1:{port}")
        finally:
            process.kill()
