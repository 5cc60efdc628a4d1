"""A loopback HTTP server that stands in for an outside service, and the guard that keeps tests from the real ones."""

import ipaddress
import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


@dataclass
class Reply:
    body: bytes | str | dict | list = b""  # a dict or a list is sent as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # seconds before the first byte
    drip: float = 0  # seconds before each byte of the body
    cut_at: int | None = None  # promise the whole body, and hang up after this many bytes
    hang_up: bool = False  # send nothing at all

    @property
    def content(self):
        text = json.dumps(self.body) if isinstance(self.body, dict | list) else self.body
        return text.encode() if isinstance(text, str) else text


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes


class FakeServer(ThreadingHTTPServer):
    """`url` is its address, and `requests` lists what it was asked."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.scripts = {}
        self.stopping = threading.Event()

    def on(self, path, *replies: Reply | Callable[[Request], Reply]):
        """Answer `path` with these in turn, and with the last from then on. "*" is any other path, else 404."""
        self.scripts[path] = list(replies)

    def answer(self, request):
        self.requests.append(request)
        script = self.scripts.get(request.path) or self.scripts.get("*") or [Reply(status=404)]
        reply = script.pop(0) if len(script) > 1 else script[0]
        return reply(request) if callable(reply) else reply

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(
            Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, sent)
        )
        if not (self.server.stopping.wait(reply.delay) or reply.hang_up):
            with suppress(ConnectionError):  # the client gave up
                self.send(reply)

    def do_POST(self):
        self.do_GET()

    def send(self, reply):
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.content)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        body = reply.content[: reply.cut_at]
        for piece in [bytes([byte]) for byte in body] if reply.drip else [body]:
            if self.server.stopping.wait(reply.drip):
                return
            self.wfile.write(piece)

    def log_message(self, *arguments):
        """The requests are in `FakeServer.requests`."""


def require_loopback(host):
    """pytest.fail is no Exception, so a client's own error handling cannot hide it."""
    name = host.decode() if isinstance(host, bytes) else host
    with suppress(ValueError):
        if name in (None, "localhost") or ipaddress.ip_address(name).is_loopback:
            return
    pytest.fail(f"Tests stay on this machine, but this one asked for {name}.")


def keep_to_loopback(monkeypatch):
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def look_up_loopback(host, *arguments, **options):
        require_loopback(host)
        return look_up(host, *arguments, **options)

    def connect_to_loopback(self, address):
        if self.family in (socket.AF_INET, socket.AF_INET6):
            require_loopback(address[0])
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_loopback)
    monkeypatch.setattr(socket.socket, "connect", connect_to_loopback)
    # A proxy on loopback would carry a request past the guard.
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "*")
