"""The webhook server. It checks a delivery, stores it and answers; the worker does the rest."""

import asyncio
import hashlib
import hmac
import multiprocessing
import os
import socket
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path
from urllib.parse import parse_qs

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from faultatlas_flows.bot.database import connect
from faultatlas_flows.bot.events import issue_in, notice_of
from faultatlas_flows.bot.inbox import Delivery, Inbox
from faultatlas_flows.bot.options import Overrides
from faultatlas_flows.bot.worker import work
from faultatlas_miner.errors import FaultatlasError

LARGEST_BODY = 5_000_000
"""Bytes. An edit holds two bodies of at most 65,536 characters, each escaped."""

_SECONDS_TO_SEND = 30
_SECONDS_BETWEEN_RESTARTS = 5


def is_signed(secret: bytes, body: bytes, signature: str) -> bool:
    expected = f"sha256={hmac.new(secret, body, hashlib.sha256).hexdigest()}"
    return hmac.compare_digest(expected.encode(), signature.encode())


class Server:
    def __init__(self, home: Path, secret: str, overrides: Overrides) -> None:
        self._home, self._secret, self._overrides = home, secret.encode(), overrides
        self._inbox, self._reader = Inbox(connect(home)), Inbox(connect(home))
        self._arrived: asyncio.Queue[tuple[Delivery, asyncio.Future[bool]]] = asyncio.Queue()
        self._worker = self._start_worker()

    def app(self) -> Starlette:
        health = [Route(path, self._health) for path in ("/health", "/healthz")]
        routes = [*health, Route("/{anywhere:path}", self._receive, methods=["POST"])]
        return Starlette(routes=routes, lifespan=self._running)

    async def _receive(self, request: Request) -> Response:
        try:
            body = await asyncio.wait_for(_read(request), _SECONDS_TO_SEND)
        except (TimeoutError, ClientDisconnect):
            return PlainTextResponse("the body did not arrive", 408)
        if body is None:
            return PlainTextResponse(f"the body is over {LARGEST_BODY:,} bytes", 413)
        if not is_signed(self._secret, body, request.headers.get("x-hub-signature-256", "")):
            return PlainTextResponse("the signature is missing or wrong", 401)
        # A form is what GitHub sends until a webhook's content type is changed.
        payload = parse_qs(body.decode("latin-1")).get("payload", [""])[0] if body.startswith(b"payload=") else body
        try:
            issue = issue_in(payload, request.headers.get("x-github-event"))
        except FaultatlasError as error:
            return PlainTextResponse(str(error), 400)
        if issue is None:
            return PlainTextResponse("nothing to do")
        # Known by its body, since the header with its id is not signed.
        key = hashlib.sha256(body).hexdigest()
        stored = asyncio.get_running_loop().create_future()
        self._arrived.put_nowait((Delivery(key, notice_of(issue)), stored))
        return PlainTextResponse("stored", 202) if await stored else PlainTextResponse("could not be stored", 503)

    async def _health(self, _: Request) -> Response:
        working = self._worker.is_alive()
        return JSONResponse({"ok": working, **self._reader.counts()}, 200 if working else 503)

    async def _store_arrivals(self) -> None:
        """All that came during one commit go into the next, so a slow disk costs each delivery two syncs at most."""
        while True:
            batch = [await self._arrived.get()]
            batch += (self._arrived.get_nowait() for _ in range(self._arrived.qsize()))
            try:
                await asyncio.to_thread(self._inbox.add, [delivery for delivery, _ in batch])
                stored = True
            except sqlite3.Error:
                stored = False
            for _, future in batch:
                if not future.cancelled():
                    future.set_result(stored)

    async def _keep_a_worker(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_RESTARTS)
            if not self._worker.is_alive():
                self._worker = self._start_worker()

    def _start_worker(self) -> BaseProcess:
        worker = multiprocessing.get_context("spawn").Process(
            target=work, args=(self._home, self._overrides, os.getpid()), daemon=True
        )
        worker.start()
        return worker

    @asynccontextmanager
    async def _running(self, _: Starlette) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(self._store_arrivals()), asyncio.create_task(self._keep_a_worker())]
        yield
        for task in tasks:
            task.cancel()
        self._worker.terminate()


async def _read(request: Request) -> bytes | None:
    """None once it is too large, whether or not its length was announced."""
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            return None
    return bytes(body)


def serve(home: Path, secret: str, overrides: Overrides, host: str, port: int, ready: Callable[[int], None]) -> None:
    """`ready` is told the port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise FaultatlasError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    # An answer's head and body are sent apart, and the body would otherwise wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = Server(home, secret, overrides).app()
    ready(listener.getsockname()[1])
    config = uvicorn.Config(app, log_level="error", server_header=False, ws="none", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])
