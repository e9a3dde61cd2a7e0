"""The client against a loopback GitHub that misbehaves."""

import threading
import time

import jwt
import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from faultatlas_miner.errors import UsageError
from faultatlas_miner.sources.github import client as module
from faultatlas_miner.sources.github.client import ATTEMPTS, Client
from faultatlas_miner.sources.github.errors import GitHubError
from faultatlas_miner.sources.github.host import Host
from faultatlas_miner.sources.github.rest import fetch_issue
from tests.github.fixtures import REPO
from tests.github.rest_api import Answer, refusal
from tests.github.server import HANG_UP, TOKEN, GitHub

ISSUES = f"/repos/{REPO}/issues"


def connect(max_wait=900):
    return Client.for_repo(REPO, lambda _: None, max_wait)


def used_up(status, seconds):
    reset = str(int(time.time()) + seconds)
    return refusal(status, "API rate limit exceeded", x_ratelimit_remaining="0", x_ratelimit_reset=reset)


@pytest.mark.parametrize(
    ("api", "graphql", "expected"),
    [
        ("https://git.example/api/v3/", "", ("https://git.example/api/v3", "https://git.example/api/graphql")),
        ("https://api.git.example", "", ("https://api.git.example", "https://api.git.example/graphql")),
        ("", "https://git.example/api/graphql", ("https://git.example/api/v3", "https://git.example/api/graphql")),
        ("", "https://api.git.example/graphql", ("https://api.git.example", "https://api.git.example/graphql")),
    ],
)
def test_either_address_implies_the_other(monkeypatch, api, graphql, expected):
    monkeypatch.setenv("GITHUB_API_URL", api)
    monkeypatch.setenv("GITHUB_GRAPHQL_URL", graphql)
    assert Host.from_environment() == Host(*expected)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("GITHUB_API_URL", "git.example/hunter2"),
        ("GITHUB_API_URL", "https://me:hunter2@git.example"),
        ("GITHUB_API_URL", "https://git.example:hunter2"),
        ("GITHUB_TOKEN", "hunter2\nX-Other: 1"),
        ("GITHUB_APP_ID", "hunter2"),
    ],
)
def test_a_bad_setting_is_named_but_not_quoted(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=variable) as error:
        connect()
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("fault", "least", "most"),
    [
        (lambda: refusal(403, "You have exceeded a secondary rate limit", retry_after="7"), 7, 7),
        (lambda: refusal(429, "Too many requests", retry_after="3"), 3, 3),
        (lambda: refusal(403, "You have exceeded a secondary rate limit"), 60, 60),
        (lambda: used_up(403, 600), 500, 602),
        (lambda: used_up(429, -5), 1, 1),
        (lambda: refusal(503, "Unavailable", retry_after="4"), 4, 4),
        (lambda: Answer(502, b"<html>Bad gateway"), 0.5, 0.5),
        (lambda: Answer(200, b'[{"cut": "sho'), 0.5, 0.5),
        (lambda: HANG_UP, 0.5, 0.5),
    ],
)
def test_it_waits_as_long_as_the_fault_calls_for(rest_github, pauses, fault, least, most):
    rest_github.at_request(1, lambda _: fault())
    assert connect().get(ISSUES).data == []
    [pause] = pauses
    assert least <= pause <= most


def test_it_does_not_call_with_a_quota_that_is_used_up(rest_github, pauses):
    rest_github.at_request(1, lambda _: Answer(200, [], used_up(200, 600).headers))
    client = connect()
    client.get(ISSUES)
    client.get(ISSUES)
    assert len(rest_github.requests) == 2
    assert pauses[0] > 500


def test_a_silent_server_is_asked_again(rest_github, monkeypatch):
    monkeypatch.setattr(module, "TIMEOUT_SECONDS", (10, 1))
    over = threading.Event()
    rest_github.at_request(1, lambda _: over.wait() and HANG_UP)
    assert connect().get(ISSUES).data == []
    over.set()


@pytest.mark.parametrize("fault", [refusal(500, "Oops"), HANG_UP, refusal(429, "Slow down", retry_after="1")])
def test_retries_are_bounded(rest_github, fault):
    rest_github.intercept = lambda _: fault
    with pytest.raises(GitHubError):
        connect().get(ISSUES)
    assert len(rest_github.requests) == ATTEMPTS


def test_a_denial_is_not_taken_for_a_rate_limit(rest_github, pauses):
    rest_github.intercept = lambda _: refusal(403, "Resource not accessible by integration")
    with pytest.raises(GitHubError, match="not accessible"):
        connect().get(ISSUES)
    assert pauses == []


def test_a_long_limit_ends_with_the_time_to_come_back(rest_github):
    rest_github.intercept = lambda _: used_up(403, 3000)
    with pytest.raises(GitHubError, match=r"try again after \d\d:\d\d UTC"):
        connect().get(ISSUES)


def test_a_write_that_may_have_happened_is_not_sent_again(rest_github):
    number = rest_github.tracker.open()
    rest_github.at_request(1, lambda request: rest_github.answer(request) and HANG_UP)
    with pytest.raises(GitHubError):
        connect().send("POST", f"{ISSUES}/{number}/comments", {"body": "Once"}, repeatable=False)
    assert len(rest_github.tracker.tickets[number].comments) == 1


def test_a_write_is_repeated_no_sooner_than_a_second_later(rest_github, pauses):
    number = rest_github.tracker.open()
    rest_github.at_request(1, lambda _: refusal(502, "Bad gateway"))
    connect().send("POST", f"{ISSUES}/{number}/labels", {"labels": ["failure/shape"]})
    assert pauses == [1]


def test_a_retired_api_version_is_not_a_deleted_issue(rest_github):
    rest_github.intercept = lambda _: refusal(410, "This API version is no longer supported")
    with pytest.raises(GitHubError, match="needs version"):
        fetch_issue(connect(), REPO, 1)


def test_a_redirected_write_stays_a_write(rest_github):
    number = rest_github.tracker.open()
    target = f"{rest_github.url}/repositories/4242/issues/{number}/labels"
    rest_github.at_request(1, lambda _: refusal(301, "Moved", location=target))
    connect().send("POST", f"{ISSUES}/{number}/labels", {"labels": ["failure/shape"]})
    assert rest_github.tracker.tickets[number].labels == ["failure/shape"]


def test_no_request_follows_a_redirect_or_a_link_to_another_server(rest_github):
    with GitHub() as other:
        rest_github.at_request(1, lambda _: refusal(302, "Found", location=other.url + ISSUES))
        with pytest.raises(GitHubError, match="another host"):
            connect().get(ISSUES)
        rest_github.tracker.fill(3)
        rest_github.rest.url, rest_github.rest.page_size = other.url, 1
        assert len(list(connect().items(ISSUES))) == 3
        assert other.requests == []


def test_a_token_that_the_server_repeats_is_not_shown(rest_github):
    rest_github.intercept = lambda request: refusal(400, f"Bad header {request.headers['authorization']}")
    with pytest.raises(GitHubError) as error:
        connect().get(ISSUES)
    assert TOKEN not in str(error.value)


def test_netrc_is_not_used(rest_github, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    connect().get(ISSUES)
    assert rest_github.requests[0].login == "labeller"


def test_an_app_trades_its_key_for_a_token_and_renews_it(rest_github, monkeypatch, app_key, tmp_path):
    (tmp_path / "app.pem").write_text(app_key)
    monkeypatch.setenv("GITHUB_APP_ID", "7")
    monkeypatch.setenv("GITHUB_APP_PRIVATE_KEY", str(tmp_path / "app.pem"))
    public = load_pem_private_key(app_key.encode(), None).public_key()
    issued = []

    def exchange(request):
        if "installation" not in request.path:
            return None
        claims = jwt.decode(request.headers["authorization"].split()[1], public, ["RS256"], issuer="7")
        assert claims["exp"] - claims["iat"] <= 600
        if request.method == "GET":
            return Answer(200, {"id": 70})
        issued.append(f"installation-{len(issued)}")
        rest_github.logins = {issued[-1]: "triage[bot]"}
        return Answer(201, {"token": issued[-1]})

    rest_github.intercept = exchange
    client = connect()
    client.get(ISSUES)
    client.get(ISSUES)
    assert len(issued) == 1
    rest_github.logins = {}
    client.get(ISSUES)
    assert (len(issued), rest_github.requests[-1].login) == (2, "triage[bot]")
