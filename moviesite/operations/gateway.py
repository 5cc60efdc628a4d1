"""Runs the WSGI site under an ASGI server. A thread gets a request once it is whole, and never waits for a client.

Django's own ASGI handler opens a database connection for each request, and asgiref's adapter stores a body of any
size before the site can refuse it.
"""

import asyncio
import logging
import sys
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import unquote_to_bytes
from weakref import WeakValueDictionary
from wsgiref.types import WSGIApplication, WSGIEnvironment
from wsgiref.util import FileWrapper

from django.conf import settings
from django.db import Error

from moviesite.core.outages import describe_outage
from moviesite.operations.guards import find_uploader
from moviesite.web.turns import ATTEMPT, LONGEST_PAUSE, LONGEST_WAIT, SHORTEST_PAUSE, SLOW_SECONDS, Attempt, giving_way

logger = logging.getLogger(__name__)

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

BYTES_IN_MEMORY = 256 * 2**10
BYTES_PER_WRITE = 64 * 2**10
# Each may hold a large file on the disk. A member's further uploads wait their turn.
UPLOADS_AT_ONCE = 2
SECONDS_TO_DISCARD = 30
UNPREFIXED = {"CONTENT_LENGTH", "CONTENT_TYPE"}


@dataclass
class Reply:
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""
    file: FileWrapper | None = None


UNAVAILABLE = Reply(503, [("Content-Type", "text/plain")], b"The site cannot take that just now. Try again later.\n")


class ClientGoneError(Exception):
    pass


class Gateway:
    def __init__(self, application: WSGIApplication, threads: int) -> None:
        self.application, self.threads = application, ThreadPoolExecutor(threads)
        self.turns: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()
        self.under_way = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        self.under_way += 1
        try:
            with suppress(ClientGoneError):
                reply, is_read = await self.answer(environ_of(scope), receive)
                await self.send_reply(reply, send, unread=None if is_read else receive)
        finally:
            self.under_way -= 1

    def in_thread(self, work: Callable[..., Any], *arguments: Any) -> "asyncio.Future[Any]":
        return asyncio.get_running_loop().run_in_executor(self.threads, work, *arguments)

    async def answer(self, environ: WSGIEnvironment, receive: Receive) -> tuple[Reply, bool]:
        """Also says whether the body was read. One that the site will refuse by its headers is not."""
        length = int(environ.get("CONTENT_LENGTH") or 0)
        if not length:
            return await self.answer_in_turn(environ), "HTTP_TRANSFER_ENCODING" not in environ
        try:
            if length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                return await self.answer_with_body(environ, receive), True
            if (member := await self.in_thread(find_uploader, environ)) is None:
                return await self.answer_in_turn(environ), False
            async with self.turns.setdefault(member, asyncio.Semaphore(UPLOADS_AT_ONCE)):
                return await self.answer_with_body(environ, receive), True
        except (OSError, Error) as error:
            logger.error("Cannot take a request's body: %s", describe_outage(error) or error)
            return UNAVAILABLE, False

    async def answer_with_body(self, environ: WSGIEnvironment, receive: Receive) -> Reply:
        body = environ["wsgi.input"] = SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115 (closed once answered)
        try:
            await copy_body(receive, body.write)
            body.seek(0)
        except BaseException:
            body.close()
            raise
        # A rating that has arrived is stored, even if its tab is closed while it waits for a thread.
        reply: Reply = await asyncio.shield(self.answer_in_turn(environ))
        return reply

    async def answer_in_turn(self, environ: WSGIEnvironment) -> Reply:
        """A slow request waits for its turn here, where it holds no thread."""
        began, attempt = time.monotonic(), Attempt()
        with environ["wsgi.input"] as body:
            reply = await self.try_once(environ, attempt)
            while attempt.must_wait and (waited := time.monotonic() - began) < LONGEST_WAIT:
                await asyncio.sleep(min(max(waited / 5, SHORTEST_PAUSE), LONGEST_PAUSE))
                body.seek(0)
                reply = await self.try_once(environ, attempt := Attempt(is_retry=True))
        return reply

    async def try_once(self, environ: WSGIEnvironment, attempt: Attempt) -> Reply:
        """One that turns out to be slow gives way to the other threads from then on."""
        running: asyncio.Future[Reply] = self.in_thread(self.call_site, environ | {ATTEMPT: attempt})
        while time.monotonic() - attempt.began < SLOW_SECONDS:
            await asyncio.wait([running], timeout=SLOW_SECONDS)
            if running.done():
                return running.result()
        with giving_way():
            return await running

    def call_site(self, environ: WSGIEnvironment) -> Reply:
        reply = Reply(500, [])
        environ[ATTEMPT].began = time.monotonic()

        def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None, /) -> Any:
            # Django starts a cookie's value with a space.
            reply.status, reply.headers = int(status[:3]), [(name, value.strip()) for name, value in headers]

        content = with_roomy_stack(self.application, environ, start_response)
        if isinstance(content, FileWrapper) and environ["REQUEST_METHOD"] != "HEAD":
            reply.file = content
            return reply
        try:
            if environ["REQUEST_METHOD"] != "HEAD":
                reply.body = b"".join(content)
        finally:
            close(content)
        return reply

    async def send_reply(self, reply: Reply, send: Send, unread: Receive | None) -> None:
        headers = [*reply.headers, ("Connection", "close")] if unread else reply.headers
        encoded = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
        try:
            await send({"type": "http.response.start", "status": reply.status, "headers": encoded})
            if reply.file:
                reply.file.blksize = BYTES_PER_WRITE
                for block in reply.file:
                    await send({"type": "http.response.body", "body": block, "more_body": True})
            await send({"type": "http.response.body", "body": reply.body, "more_body": bool(unread)})
        finally:
            if reply.file:
                self.threads.submit(close, reply.file)  # Django looks at its database connection as it closes a file.
        if unread:
            # A browser shows the refusal only if it could send the whole request.
            with suppress(TimeoutError, ClientGoneError):
                await asyncio.wait_for(copy_body(unread, len), SECONDS_TO_DISCARD)
            await send({"type": "http.response.body"})


def with_roomy_stack(application: WSGIApplication, *arguments: Any) -> Iterable[bytes]:
    """CPython keeps frames in chunks of 16 KB, and maps and unmaps one whenever a call crosses the end of the last.

    A template's loop at just that depth slows its page by a quarter. A huge frame gets a chunk with room to spare.
    """
    return application(*arguments)


with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=2**14)


def close(content: Iterable[bytes]) -> None:
    if hasattr(content, "close"):
        content.close()


async def copy_body(receive: Receive, write: Callable[[bytes], object]) -> None:
    while (message := await receive())["type"] == "http.request":
        write(message["body"])
        if not message["more_body"]:
            return
    raise ClientGoneError


def environ_of(scope: Message) -> WSGIEnvironment:
    path = scope["raw_path"]
    if not path.startswith(b"/"):  # A request may give the whole URL.
        path = b"/" + path.partition(b"://")[2].partition(b"/")[2]
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(path).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": (scope["client"] or [""])[0],
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "http",
        "wsgi.input": BytesIO(),
        "wsgi.errors": sys.stderr,
        "wsgi.file_wrapper": FileWrapper,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    # gunicorn has dropped names with an underscore, so none can pass for the proxy's X-Forwarded-For.
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1").upper().replace("-", "_"), raw_value.decode("latin-1")
        if name in UNPREFIXED:
            environ[name] = value
        elif (key := f"HTTP_{name}") in environ:
            environ[key] += f"{'; ' if name == 'COOKIE' else ','}{value}"
        else:
            environ[key] = value
    return environ
