"""A workspace's own Prefect server, for when none is configured."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from faultatlas_flows.scheduling.api import NO_TELEMETRY
from faultatlas_miner.errors import FaultatlasError

_USUAL_PORT = 4200
_SECONDS_TO_START, _SECONDS_TO_STOP = 300, 15


@contextmanager
def local_server(home: Path, port: int | None) -> Iterator[str]:
    """Run one on loopback, with its data in `home`, and point this process and its children at it. Yields its address.

    Whoever can call the API can run code as this user, and every local user and web page can reach loopback. So it has
    a password, which the profile in `home` gives to the `prefect` command.
    """
    home.mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)
    if not (file := home / "password").exists() or not file.stat().st_size:
        file.write_text(f"admin:{secrets.token_urlsafe(24)}\n")
    password = file.read_text().strip()
    with _listen(port) as listener, (home / "server.log").open("wb") as log:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        client = {"PREFECT_API_URL": f"{address}/api", "PREFECT_API_AUTH_STRING": password}
        profile = "".join(f"{name} = {json.dumps(value)}\n" for name, value in client.items())
        (home / "profiles.toml").write_text(f'active = "local"\n\n[profiles.local]\n{profile}')
        direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
        os.environ.update(NO_TELEMETRY | client, PREFECT_HOME=str(home), no_proxy=direct, NO_PROXY=direct)
        own = {"PREFECT_SERVER_API_AUTH_STRING": password, "PREFECT_UI_STATIC_DIRECTORY": str(home / "ui")}
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            env={name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")} | own,
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            # Ctrl-C must not reach it, because the schedules are paused through it afterwards.
            start_new_session=True,
        )
    with server:
        _await_answer(server, address, home / "server.log")
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        # Prefect may have been imported, and have read its settings, before the variables were set.
        with temporary_settings({PREFECT_API_URL: client["PREFECT_API_URL"], PREFECT_API_AUTH_STRING: password}):
            yield address


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", _USUAL_PORT))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError as error:
        raise FaultatlasError(f"cannot listen on port {port}: {error.strerror}") from error


def _await_answer(server: subprocess.Popen[bytes], address: str, log: Path) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(requests.RequestException):
            if requests.get(f"{address}/api/health", timeout=2).ok:
                return
        time.sleep(0.1)
    raise FaultatlasError(f"the Prefect server did not start; see {log}")


def _end_with_the_parent() -> None:
    """Standard input closes however the parent ends, even by `kill -9`."""
    os.read(sys.stdin.fileno(), 1)
    # The profile would lead `faultatlas run` to a server that is gone.
    Path("profiles.toml").unlink(missing_ok=True)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_STOP)
    os._exit(1)


def _serve(listener: int) -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    config = uvicorn.Config(create_app(final=True), log_level="warning", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([socket.socket(fileno=listener)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
