import pytest
from django.core.exceptions import ImproperlyConfigured

from moviesite.config import environment

SQLITE = {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite3"}


def database(name):
    return environment.database(name, SQLITE)


@pytest.fixture
def read(monkeypatch):
    def read_setting(reader, value):
        monkeypatch.setenv("SETTING", value)
        return reader("SETTING")

    return read_setting


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("", ""),
        (" HTTPS://Films.Example.org:443/ ", "https://films.example.org"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
    ],
)
def test_the_public_address_is_written_as_a_browser_sends_it(read, given, origin):
    assert read(environment.site_url, given).origin == origin


@pytest.mark.parametrize(
    ("reader", "value"),
    [
        *((environment.site_url, url) for url in ("a.test", "https://a.test/b", "http://a.test:x", "http://[")),
        *((environment.time_zone, zone) for zone in ("Beijing", "Asia", "../etc")),
        *((environment.email, url) for url in ("a.test", "smtp://me:SEC/RET@a.test")),
        *((database, url) for url in ("site", "mysql://me:SECRET@a.test/b", "postgres://me:SEC/RET@a.test/b")),
        (environment.flag, "perhaps"),
        (lambda name: environment.number(name, 5), "0"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line_that_quotes_no_secret(read, reader, value):
    with pytest.raises(ImproperlyConfigured, match=r"\ASETTING is wrong\. (Set|Write) it [^\n]+\Z") as refusal:
        read(reader, value)
    assert "SEC" not in str(refusal.value)


def test_a_missing_driver_is_named(read, monkeypatch):
    monkeypatch.setattr(environment, "find_spec", lambda name: None)
    with pytest.raises(ImproperlyConfigured, match="pip install"):
        read(database, "postgres://a.test/site")


def test_the_documented_mail_address_uses_tls(read):
    found = read(environment.email, "submission://me:p%40ss@mail.test:587")
    assert (found["EMAIL_USE_TLS"], found["EMAIL_HOST_PASSWORD"]) == (True, "p@ss")
