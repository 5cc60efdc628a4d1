"""Reads the operator's settings. A wrong one is reported in one line with its fix, and a secret is never quoted."""

import os
import re
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")

DEFAULT_PORTS = {"http": 80, "https": 443}
HOST = re.compile(r"[a-z0-9.-]+|\[[a-f0-9:.]+\]")
ESCAPE_ADVICE = "In a password, write @ : / # ? as %40 %3A %2F %23 %3F."
SECONDS_TO_CONNECT = 10


class SiteUrl(NamedTuple):
    """As a browser sends it: in ASCII, and with no port if that is the usual one."""

    scheme: str = ""
    host: str = ""
    host_and_port: str = ""

    @property
    def origin(self) -> str:
        return self.scheme and f"{self.scheme}://{self.host_and_port}"


def text(name: str, default: str = "") -> str:
    """An empty variable counts as unset."""
    return os.environ.get(name, "").strip() or default


def wrong(name: str, fix: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} is wrong. {fix}")


def parsed(kind: str, name: str, error: ImproperlyConfigured, **options: Any) -> Any:
    from environs import Env, EnvError  # Slow to import, and most sites set none of these.

    try:
        return getattr(Env(), kind)(name, **options)
    except (EnvError, ValueError):
        raise error from None


def flag(name: str) -> bool:
    return bool(text(name) and parsed("bool", name, wrong(name, "Set it to 1 or 0.")))


def number(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise wrong(name, f"Set it to a whole number, {least} or more.")
    return int(value)


def time_zone(name: str) -> str:
    try:
        return ZoneInfo(text(name, "UTC")).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise wrong(name, "Set it to a name such as Asia/Shanghai, Europe/London or UTC.") from None


def site_url(name: str) -> SiteUrl:
    if not text(name):
        return SiteUrl()
    error = wrong(name, "Set it to the address that members open, with no path, such as https://films.example.org")
    try:
        url = urlsplit(text(name))
        host, port = (url.hostname or "").encode("idna").decode(), url.port
    except ValueError:
        raise error from None
    host = f"[{host}]" if ":" in host else host
    has_more = url.path.strip("/") or url.query or url.fragment or "@" in url.netloc
    if url.scheme not in DEFAULT_PORTS or not HOST.fullmatch(host) or has_more:
        raise error
    return SiteUrl(url.scheme, host, host if port in (None, DEFAULT_PORTS[url.scheme]) else f"{host}:{port}")


def email(name: str) -> dict[str, Any]:
    """Django's EMAIL_ settings."""
    if not text(name):
        return {"EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend"}
    error = wrong(name, f"Write it as submission://user:password@mail.example.org:587. {ESCAPE_ADVICE}")
    found = parsed("dj_email_url", name, error)
    if not found.get("EMAIL_BACKEND"):
        raise error
    return {setting: value for setting, value in found.items() if value is not None}


def database(name: str, sqlite: dict[str, Any]) -> dict[str, Any]:
    if not text(name):
        return sqlite
    error = wrong(name, f"Write it as postgres://user:password@host:5432/name, or unset it for SQLite. {ESCAPE_ADVICE}")
    found = dict(parsed("dj_db_url", name, error, conn_max_age=None, conn_health_checks=True))
    if found.get("ENGINE") == "django.db.backends.sqlite3" and found["NAME"] != ":memory:":
        return sqlite | {"NAME": found["NAME"]}
    if found.get("ENGINE") != "django.db.backends.postgresql" or not found.get("NAME"):
        raise error
    if not find_spec("psycopg"):
        raise ImproperlyConfigured(f'{name} needs PostgreSQL\'s driver. Install it: pip install "psycopg[binary]"')
    # A cursor that outlives its transaction would be lost behind a pooler such as PgBouncer.
    found["DISABLE_SERVER_SIDE_CURSORS"] = True
    found["ENGINE"] = "moviesite.db.postgresql"
    return found | {"OPTIONS": {"connect_timeout": SECONDS_TO_CONNECT, **found.get("OPTIONS", {})}}
