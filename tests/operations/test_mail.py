"""Each form of MOVIESITE_EMAIL_URL in the manual, against a mail server on loopback."""

import base64
import email
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

import pytest
from pytest_django.asserts import assertContains

from moviesite.config import environment
from tests.certificates import make_certificate

STARTTLS = "submission://club:p%40ss%2F@{}:{}"
TLS = "smtp://club:p%40ss%2F@{}:{}/?ssl=True"


class Session(socketserver.BaseRequestHandler):
    """As much of RFC 5321, 3207 and 4954 as sending one message takes."""

    def handle(self):
        self.lines = self.request.makefile("rb")
        with suppress(OSError):
            if self.server.offers == "tls":
                self.encrypt()
            self.say("220 ready")
            while line := self.lines.readline().decode():
                self.answer(*line.split())
        self.lines.close()
        self.request.close()

    def encrypt(self):
        self.lines.close()
        self.request = self.server.context.wrap_socket(self.request, server_side=True)
        self.lines = self.request.makefile("rb")

    def say(self, *lines):
        self.request.sendall("".join(f"{line}\r\n" for line in lines).encode())

    def answer(self, verb, *words):
        is_encrypted = isinstance(self.request, ssl.SSLSocket)
        match verb.upper():
            case "EHLO":
                self.say("250-hello", *["250-STARTTLS"] * (self.server.offers == "starttls"), "250 AUTH PLAIN")
            case "STARTTLS":
                self.say("220 go on")
                self.encrypt()
            case "AUTH":
                self.server.sign_ins.append((base64.b64decode(words[1]), is_encrypted))
                self.say("235 welcome")
            case "DATA":
                self.say("354 go on")
                self.server.messages.append(email.message_from_bytes(b"".join(iter(self.lines.readline, b".\r\n"))))
                self.say("250 queued")
            case other:
                self.say("221 bye" if other == "QUIT" else "250 fine")


@pytest.fixture
def mail_server(settings, monkeypatch, tmp_path):
    @contextmanager
    def start(url, offers, *, trusted=True, host="127.0.0.1"):
        certificate, key = make_certificate(tmp_path)
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with socketserver.TCPServer(("127.0.0.1", 0), Session) as server:
            server.offers, server.sign_ins, server.messages = offers, [], []
            server.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            server.context.load_cert_chain(certificate, key)
            monkeypatch.setenv("MOVIESITE_EMAIL_URL", url.format(host, server.server_address[1]))
            for name, value in (environment.email("MOVIESITE_EMAIL_URL") | {"SENDS_EMAIL": True}).items():
                setattr(settings, name, value)
            threading.Thread(target=server.handle_request, daemon=True).start()
            yield server

    return start


def add_address(client):
    return client.post("/accounts/email/", {"action_add": "", "email": "mei@example.com"}, follow=True)


@pytest.mark.parametrize(
    ("url", "offers", "sign_ins"),
    [
        (STARTTLS, "starttls", [(b"\0club\0p@ss/", True)]),
        (TLS, "tls", [(b"\0club\0p@ss/", True)]),
        ("smtp://{}:{}", "plain", []),
    ],
)
def test_a_confirmation_arrives_and_the_password_is_encrypted(mei_client, mail_server, url, offers, sign_ins):
    with mail_server(url, offers) as server:
        assertContains(add_address(mei_client), "has been sent")

    [message] = server.messages
    assert (message["To"], server.sign_ins) == ("mei@example.com", sign_ins)
    assert b"/confirm-email/" in message.get_payload(decode=True)


@pytest.mark.parametrize(
    ("url", "offers", "fault"),
    [
        (STARTTLS, "starttls", {"trusted": False}),
        (TLS, "tls", {"trusted": False}),
        (STARTTLS, "starttls", {"host": "localhost"}),
        (STARTTLS, "plain", {}),
    ],
)
def test_a_server_that_cannot_prove_its_name_gets_no_password_and_no_mail(mei_client, mail_server, url, offers, fault):
    with mail_server(url, offers, **fault) as server:
        assertContains(add_address(mei_client), "could not be sent")

    assert (server.sign_ins, server.messages) == ([], [])
