import socket
import socketserver
import threading

import httpx
import pytest

from moviesite.sources.proxies import ProxyTransport


class Socks(socketserver.StreamRequestHandler):
    """Accepts any SOCKS5 request for an IPv4 address, and then answers the HTTP request itself."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(self.server.greeting)
        if self.rfile.read(10):
            self.wfile.write(b"\x05\x00\x00\x01" + socket.inet_aton("127.0.0.1") + b"\x00\x00")
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nproxied")


@pytest.fixture
def proxy(monkeypatch):
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as server:
        server.greeting, server.daemon_threads = b"\x05\x00", True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def get(url):
    with httpx.Client(transport=ProxyTransport()) as http:
        return http.get(url)


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_a_socks_proxy_is_used_unless_the_host_is_excepted(proxy, fake_server, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}/")
    assert (get(fake_server.url).text, fake_server.requests) == ("proxied", [])
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert get(fake_server.url).status_code == 404


@pytest.mark.parametrize("scheme", ["socks4", "socks5"])
def test_a_proxy_that_cannot_be_used_is_an_ordinary_failure_and_is_not_bypassed(
    proxy, fake_server, monkeypatch, scheme
):
    proxy.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
    with pytest.raises(httpx.ProxyError):
        get(fake_server.url)
    assert fake_server.requests == []
