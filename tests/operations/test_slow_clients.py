"""One web process on loopback, with no proxy, and clients that take their time."""

import hashlib
import multiprocessing
import socket
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPResponse

import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from moviesite.operations import gateway, web
from moviesite.operations.connections import allow_connections

MEGABYTE = 2**20
TOKEN = "a" * 32
UNFINISHED = {
    "nothing": b"",
    "line": b"GET /hea",
    "headers": b"GET /health HTTP/1.1\r\nHost: localhost\r\nX-Slow: ",
    "body": b"POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\nlogin=",
    "large body": b"POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99000000\r\n\r\nlogin=",
    "chunks": b"POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nlo",
    "reading a file": b"GET /static/ninja/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "closing": b"GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n",
}


def with_test_pages(site):
    def application(environ, start_response):
        if not (path := environ["PATH_INFO"]).startswith("/test/"):
            return site(environ, start_response)
        start_response("200 OK", [])
        if path == "/test/slow":
            time.sleep(1.5)
        return [bytes(16 * MEGABYTE) if path == "/test/large" else repr(environ).encode()]

    return application


@pytest.fixture
def serve(transactional_db, monkeypatch):
    @contextmanager
    def start(**options):
        monkeypatch.setattr(web, "OPTIONS", web.OPTIONS | {"graceful_timeout": 3} | options)
        monkeypatch.setattr(web, "warm_up", lambda: None)
        application = with_test_pages(get_wsgi_application())
        allow_connections(1000)
        connections.close_all()
        with web.listen("127.0.0.1", 0) as listener, ExitStack() as clients:
            process = multiprocessing.get_context("fork").Process(
                target=lambda: web.WebServer(application, listener, 1).run()
            )
            process.start()
            try:
                yield Server(process, listener.getsockname(), clients)
            finally:
                clients.close()
                process.terminate()
                process.join()

    return start


class Server:
    def __init__(self, process, address, clients):
        self.process, self.address, self.clients = process, address, clients

    def send(self, start):
        client = self.clients.enter_context(socket.socket())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32_768)
        client.settimeout(60)
        client.connect(self.address)
        client.sendall(start)
        return client

    def ask(self, path, method="GET", **request):
        with closing(HTTPConnection(*self.address, timeout=60)) as client:
            client.request(method, path, **request)
            reply = client.getresponse()
            return reply.status, reply.read()


def reply_to(client):
    with HTTPResponse(client) as reply:
        reply.begin()
        return reply.status, reply.read()


def bytes_until_closed(client):
    total = 0
    with suppress(ConnectionError):
        while data := client.recv(MEGABYTE):
            total += len(data)
    return total


def test_hundreds_of_slow_clients_of_every_kind_leave_the_site_answering(serve):
    with serve() as server:
        slow = {kind: [server.send(start) for _ in range(40)] for kind, start in UNFINISHED.items()}
        readers = [server.send(b"GET /test/large HTTP/1.1\r\nHost: localhost\r\n\r\n") for _ in range(web.THREADS + 1)]

        assert server.ask("/health")[0] == server.ask("/accounts/login/")[0] == 200

        slow["headers"][0].sendall(b"done\r\n\r\n")
        assert reply_to(slow["headers"][0])[0] == 200
        assert reply_to(slow["large body"][0])[0] == 413
        assert reply_to(slow["chunks"][0])[0] == 411
        assert len(reply_to(slow["reading a file"][0])[1]) > MEGABYTE
        assert len(reply_to(readers[0])[1]) == 16 * MEGABYTE


def test_a_full_server_drops_the_quietest_for_a_newcomer(serve):
    with serve(worker_connections=20) as server:
        slow = [server.send(UNFINISHED["headers"]) for _ in range(60)]

        assert server.ask("/health")[0] == 200
        assert bytes_until_closed(slow[0]) == 0


def test_silent_clients_are_dropped(serve):
    with serve(keepalive=1) as server:
        reader = server.send(b"GET /test/large HTTP/1.1\r\nHost: localhost\r\n\r\n")
        reader.recv(1)
        for _round in range(2):
            silent = [server.send(UNFINISHED[kind]) for kind in ("nothing", "line", "headers", "body")]
            assert list(map(bytes_until_closed, silent)) == [0] * 4
        assert bytes_until_closed(reader) < 16 * MEGABYTE


def upload_of(client, content):
    class History:
        name, read = "history.csv", lambda self: content

    body = encode_multipart(BOUNDARY, {"csrfmiddlewaretoken": TOKEN, "file": History()})
    cookies = f"csrftoken={TOKEN}; sessionid={client.cookies['sessionid'].value}"
    return {"body": body, "headers": {"Cookie": cookies, "Content-Type": MULTIPART_CONTENT}}


def test_a_slow_upload_of_a_large_history_arrives_whole(serve, mei, mei_client, monkeypatch):
    monkeypatch.setattr("huey.contrib.djhuey.HUEY.enqueue", lambda task: None)
    content = b"title,year,stars\n" + b"".join(b"Film %d,1999,4\n" % number for number in range(300_000))
    upload = upload_of(mei_client, content)
    body = upload["body"]

    def slowly():
        for start in range(0, len(body), 300_000):
            yield body[start : start + 300_000]
            time.sleep(0.25)

    with serve(keepalive=3, timeout=3) as server:
        headers = upload["headers"] | {"Content-Length": len(body)}
        assert server.ask("/settings/import/", "POST", body=slowly(), headers=headers)[0] == 302

    with mei.imports.get().file.open() as stored:
        assert hashlib.sha256(stored.read()).digest() == hashlib.sha256(content).digest()


def test_a_body_that_is_too_large_is_explained_and_never_stored(serve, mei_client, monkeypatch):
    monkeypatch.setattr(gateway, "SpooledTemporaryFile", None)
    with serve() as server:
        members = server.ask("/settings/import/", "POST", **upload_of(mei_client, bytes(34 * MEGABYTE)))
        visitors = server.ask("/settings/import/", "POST", body=bytes(8 * MEGABYTE))

    assert (members[0], b"32 MB" in members[1], visitors[0], b"2 MB" in visitors[1]) == (413, True, 413, True)


def test_a_full_disk_refuses_an_upload_with_503(serve, mei_client, monkeypatch):
    def fail(file):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(gateway.SpooledTemporaryFile, "rollover", fail)
    with serve() as server:
        assert server.ask("/settings/import/", "POST", **upload_of(mei_client, bytes(3 * MEGABYTE)))[0] == 503


def test_the_site_sees_the_request_as_wsgi_describes_it(serve):
    headers = "Host: localhost\r\nCookie: a=1\r\nCookie: b=2\r\nX_Forwarded_For: 192.0.2.1\r\nAccept: x\r\nAccept: y"
    with serve() as server:
        seen = reply_to(server.send(f"GET /test/%E9%87%8D?q=%20 HTTP/1.1\r\n{headers}\r\n\r\n".encode()))[1].decode()
        assert server.ask("/accounts/login/", "HEAD") == server.ask("/static/css/base.css", "HEAD") == (200, b"")
        assert server.ask("http://localhost/health")[0] == 200

    expected = {
        "PATH_INFO": "/test/重".encode().decode("latin-1"),
        "QUERY_STRING": "q=%20",
        "HTTP_COOKIE": "a=1; b=2",
        "HTTP_ACCEPT": "x,y",
        "REMOTE_ADDR": "127.0.0.1",
    }
    assert [name for name, value in expected.items() if f"{name!r}: {value!r}" not in seen] == []
    assert "192.0.2.1" not in seen


def test_a_request_under_way_is_answered_as_the_server_stops(serve):
    with serve(graceful_timeout=30) as server:
        client = server.send(b"GET /test/slow HTTP/1.1\r\nHost: localhost\r\n\r\n")
        server.ask("/health")
        server.process.terminate()

        assert reply_to(client)[0] == 200
