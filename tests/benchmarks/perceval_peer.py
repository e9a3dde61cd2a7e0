"""Perceval, the usual GitHub miner, reading the loopback GitHub from an environment of its own."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.benchmarks.peers import install_peer
from tests.github.rest_api import Answer, Request
from tests.github.server import GitHub

_UNUSED_FIELDS = {"assignees": [], "reactions": {"total_count": 0}}


def fetch_with_perceval(github: GitHub) -> str:
    """Its lookups of people are switched off and nothing has reactions, both of which spare it requests."""
    paths = []

    def serve(request: Request) -> Answer:
        paths.append(request.path)
        answer = github.answer(request)
        if isinstance(answer.body, list):
            answer.body = [item | _UNUSED_FIELDS for item in answer.body]
        return answer

    with TemporaryDirectory() as folder, patch.object(github, "serve", serve):
        perceval = install_peer(Path(folder), ["perceval==1.6.1"]).with_name("perceval")
        options = ["--enterprise-url", github.url.removesuffix("/api/v3"), "--category", "issue"]
        options += ["--filter-classified", "--no-archive", "--json-line"]
        started = time.perf_counter()
        with patch.object(github.rest, "checked_items", 0):
            done = subprocess.run([perceval, "github", *github.tracker.name.split("/"), *options], capture_output=True)
        seconds = time.perf_counter() - started
    issues = done.stdout.count(b"\n")
    return f"Perceval: exit {done.returncode}, {issues:,} issues, {len(paths):,} requests, {seconds:.0f} s"
