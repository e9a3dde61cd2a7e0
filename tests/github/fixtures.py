"""Fixtures for the tests that talk to a GitHub on loopback."""

import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.github import peers
from tests.github.server import TOKEN, GitHub

FAULTATLAS = str(Path(sys.executable).with_name("faultatlas"))
REPO = "acme/paddle"


def shape_error(width: int = 3, home: str = "/home/alice") -> str:
    return f"""Training stops:
```
Traceback (most recent call last):
  File "{home}/train.py", line 12, in <module>
    y = paddle.matmul(a, b)
  File "/usr/lib/python3.10/site-packages/paddle/tensor/linalg.py", line 233, in matmul
    return _C_ops.matmul(x, y, transpose_x, transpose_y)
ValueError: (InvalidArgument) Input(Y) has error dim. Y'dims[0] must be equal to {width}, but received Y'dims[0] is 7.
  [Hint: Expected y_dims[y_ndim - 2] == K, but received y_dims[y_ndim - 2]:7 != K:{width}.] (at /paddle/paddle/phi/kernels/impl/matmul_kernel_impl.h:322)
```"""  # noqa: E501


IMPORT_ERROR = """```
Traceback (most recent call last):
  File "run.py", line 1, in <module>
    import paddle.fluid
ModuleNotFoundError: No module named 'paddle.fluid'
```"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(answer: Callable[[], Any]) -> Any:
    """Other processes work in their own time. The limit only keeps a broken test from hanging."""
    for _ in range(1200):
        if found := answer():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


@pytest.fixture
def pauses(monkeypatch):
    """The client's waits, which are noted in place of being made."""
    waits = []
    monkeypatch.setattr("faultatlas_miner.sources.github.client.sleep", waits.append)
    return waits


@pytest.fixture
def rest_github(monkeypatch, pauses):
    """Without GraphQL, so it needs nothing from npm."""
    with GitHub(REPO, graphql=False) as server:
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield server


@pytest.fixture
def github(rest_github):
    peers.require()
    rest_github.graphql = True
    return rest_github


@pytest.fixture(params=["github", "rest_github"])
def either_github(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def app_key():
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.TraditionalOpenSSL, forms.NoEncryption()).decode()


@pytest.fixture
def emulator(monkeypatch, app_key):
    peers.require()
    with peers.emulator(free_port(), REPO, app_key) as running:
        monkeypatch.setenv("GITHUB_API_URL", running.url)
        monkeypatch.setenv("GITHUB_TOKEN", "owner-token")
        yield running
