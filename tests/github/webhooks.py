"""Running `faultatlas bot serve`, and delivering to it as GitHub does."""

import hashlib
import hmac
import json
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

from tests.github.fixtures import FAULTATLAS, eventually
from tests.github.server import GitHub

SECRET = "a secret for tests"


def payload_of(github: GitHub, number: int, action: str = "opened") -> bytes:
    issue = github.rest.issue(github.tracker.tickets[number])
    return json.dumps({"action": action, "issue": issue, "repository": {"full_name": github.tracker.name}}).encode()


def headers_for(body: bytes, delivery: object, event: str = "issues", secret: str = SECRET) -> dict[str, str]:
    signature = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return {"X-GitHub-Event": event, "X-GitHub-Delivery": str(delivery), "X-Hub-Signature-256": f"sha256={signature}"}


class BotServer:
    def __init__(self, process: subprocess.Popen[bytes], url: str) -> None:
        self.process, self.url = process, url

    def deliver(self, body: bytes, delivery: object, **signing: str) -> int:
        return requests.post(self.url, body, headers=headers_for(body, delivery, **signing), timeout=60).status_code

    def health(self) -> dict[str, Any]:
        return requests.get(f"{self.url}health", timeout=60).json()

    def drain(self) -> None:
        eventually(lambda: not self.health()["waiting"])


@contextmanager
def bot_server(log: Path, *options: str, environment: Mapping[str, str] = os.environ) -> Iterator[BotServer]:
    command = [FAULTATLAS, "bot", "serve", "--port", "0", *options]
    environment = {**environment, "FAULTATLAS_WEBHOOK_SECRET": SECRET}
    with log.open("w") as stream, subprocess.Popen(command, env=environment, stderr=stream) as process:
        try:
            eventually(lambda: process.poll() is not None or "Listening" in log.read_text())
            found = re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())
            assert found, log.read_text()
            yield BotServer(process, found[0])
        finally:
            process.terminate()
