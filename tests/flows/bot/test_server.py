"""`faultatlas bot serve`, in a process of its own, and its worker."""

import json
import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue
from threading import Thread
from urllib.parse import urlencode

import psutil
import pytest
import requests

from faultatlas_flows.bot import worker
from faultatlas_flows.bot.database import connect
from faultatlas_flows.bot.events import Notice
from faultatlas_flows.bot.inbox import Delivery, Inbox
from faultatlas_flows.bot.server import LARGEST_BODY, is_signed
from tests.github.fixtures import IMPORT_ERROR, REPO, eventually, shape_error
from tests.github.rest_api import refusal
from tests.github.server import HANG_UP
from tests.github.webhooks import SECRET, bot_server, payload_of


def test_the_signature_of_githubs_own_example():
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed(b"It's a Secret to Everybody", b"Hello, World!", signature)
    assert not is_signed(b"It's a Secret to Everybody", b"Hello, World!", "sha256=é")


def test_it_does_not_start_without_a_secret_or_a_port(cli, monkeypatch):
    assert cli("bot", "serve").status == 2
    monkeypatch.setenv("FAULTATLAS_WEBHOOK_SECRET", SECRET)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("bot", "serve", "--port", taken.getsockname()[1])
    assert (result.status, "cannot listen" in result.err) == (1, True)


def test_deliveries_bad_repeated_and_out_of_order(tracker, rest_github, workspace, tmp_path):
    ticket = tracker.tickets[number := tracker.open(IMPORT_ERROR)]
    opened = payload_of(rest_github, number)
    tracker.edit(number, shape_error())
    edited = payload_of(rest_github, number, "edited")
    with bot_server(tmp_path / "log", "--apply", "--comment") as server, workspace.store.turn():
        assert server.deliver(opened, 1, secret="another") == requests.post(server.url, opened).status_code == 401
        assert server.deliver(b" " * (LARGEST_BODY + 1), 2) == 413
        assert requests.post(server.url, iter([b" " * (LARGEST_BODY + 1)])).status_code == 413
        assert server.deliver(b"{", 3) == server.deliver(b'{"action": "opened"}', 3) == 400
        assert server.deliver(b'{"zen": "Hello"}', 4, event="ping") == 200
        assert server.health() == {"ok": True, "waiting": 0, "done": 0, "failed": 0}
        # A flow that is in the middle of a write holds up no answer.
        with workspace.store.write():
            as_form = urlencode({"payload": edited}).encode()
            assert [server.deliver(as_form, 6), server.deliver(opened, 5), server.deliver(opened, 5)] == [202] * 3
        server.drain()
        assert server.health()["done"] == 2
    assert (ticket.labels, len(ticket.comments), len(rest_github.writes)) == (["failure/shape", "failure/known"], 1, 3)


def test_a_kill_in_the_middle_of_a_comment_neither_loses_nor_repeats(tracker, rest_github, tmp_path):
    numbers = [tracker.open(shape_error()) for _ in range(2)]
    delivered = []

    def kill(request):
        if request.method != "POST" or not request.path.endswith("/comments"):
            return None
        eventually(lambda: delivered)
        rest_github.intercept = lambda _: None
        rest_github.answer(request)
        server.process.kill()
        return HANG_UP

    rest_github.intercept = kill
    with bot_server(tmp_path / "log", "--apply", "--comment") as server:
        statuses = [server.deliver(payload_of(rest_github, number), number) for number in numbers]
        children = psutil.Process(server.process.pid).children()
        delivered += statuses
        assert server.process.wait() == -9
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
    with bot_server(tmp_path / "log", "--apply", "--comment") as server:
        server.drain()
    assert [(len(tracker.tickets[n].labels), len(tracker.tickets[n].comments)) for n in numbers] == [(2, 1)] * 2


def test_what_fails_or_is_over_the_cap_waits_for_later(tracker, rest_github, workspace, configure, monkeypatch):
    configure("max_issues = 1")
    numbers = [tracker.open(shape_error()) for _ in range(3)]
    inbox = Inbox(connect(workspace.home))
    inbox.add([Delivery(str(number), Notice(REPO, number)) for number in numbers])
    handler = worker.Worker(workspace.home, {"apply": True})
    rest_github.at_request(1, lambda _: refusal(401, "Bad credentials"))
    assert all(handler.step() for _ in numbers)
    assert [bool(tracker.tickets[number].labels) for number in numbers] == [False, True, False]
    configure("max_issues = ")
    assert not handler.step()
    configure("max_issues = 2")
    while handler.step():
        pass
    assert all(tracker.tickets[number].labels for number in numbers)
    assert inbox.counts() == {"waiting": 0, "done": 3, "failed": 0}


@pytest.fixture
def recorder():
    """A webhook that keeps the payloads of opened issues."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if json.loads(body).get("action") == "opened":
                server.opened.put(body)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.opened = f"http://127.0.0.1:{server.server_port}/", Queue()
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_with_the_emulator_an_opened_issue_gets_a_label_and_one_comment(
    emulator, classes, cli, tmp_path, monkeypatch, app_key, recorder
):
    issues = f"/repos/{REPO}/issues"

    def report():
        return emulator.call("POST", issues, {"title": "Fails", "body": shape_error()}, "reporter-token")

    def subscribe(url):
        config = {"url": url, "content_type": "json", "secret": SECRET}
        emulator.call("POST", f"/repos/{REPO}/hooks", {"name": "web", "events": ["issues"], "config": config})

    def outcome(number):
        labels = {label["name"] for label in emulator.call("GET", f"{issues}/{number}")["labels"]}
        return labels, [("#1, #2, #3" in c["body"]) for c in emulator.call("GET", f"{issues}/{number}/comments")]

    labelled = ({"failure/shape", "failure/known"}, [True])
    for _ in range(5):
        report()

    # Through `bot event` on the emulator's own payloads, with a token and then as an app.
    subscribe(recorder.url)
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    for credentials in ({}, {"GITHUB_APP_ID": "7", "GITHUB_APP_PRIVATE_KEY": app_key}):
        with monkeypatch.context() as job:
            for name, value in credentials.items():
                job.setenv(name, value)
            issue = report()
            (tmp_path / "event.json").write_bytes(recorder.opened.get(timeout=60))
            for _ in range(2):
                assert cli("bot", "event", "--apply", "--comment").status == 0
            assert outcome(issue["number"]) == labelled

    # Through `bot serve`, with deliveries that the emulator signs and sends.
    with bot_server(tmp_path / "log", "--apply", "--comment") as server:
        subscribe(server.url)
        number = report()["number"]
        eventually(lambda: server.health()["done"] == 1)
        assert outcome(number) == labelled
        emulator.call("DELETE", f"{issues}/{number}/labels/failure%2Fshape")
        emulator.call("PATCH", f"{issues}/{number}", {"body": shape_error(9)})
        eventually(lambda: server.health()["done"] == 2)
        assert outcome(number) == ({"failure/known"}, [True])
