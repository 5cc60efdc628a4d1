"""Rate limits that all of a site's processes share.

The counts have a small database of their own, which never waits for the disk or for the site's writers.
The usual libraries need Redis or Memcached, or count in Django's cache, which here is the site's own database.
"""

import logging
import math
import sqlite3
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext as _

logger = logging.getLogger(__name__)

SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}  # which write nothing, and are not counted
FILE_NAME = "limits.sqlite3"
SET_UP = """
    PRAGMA synchronous=OFF; PRAGMA journal_mode=WAL;
    CREATE TABLE IF NOT EXISTS counts (key TEXT PRIMARY KEY, ends REAL, count INTEGER) WITHOUT ROWID
"""
COUNT = """
    INSERT INTO counts VALUES (:key, :ends, 1) ON CONFLICT (key) DO UPDATE
    SET count = iif(ends > :now, count + 1, 1), ends = iif(ends > :now, ends, :ends) RETURNING count, ends
"""

_thread = threading.local()


@dataclass
class RateLimitError(Exception):
    seconds: int  # until the next try will be accepted

    def __str__(self) -> str:
        return _("Too many requests, so this one was not saved. Try again in %(seconds)d s.") % vars(self)


def who_asks(request: HttpRequest) -> int | str:
    return request.user.pk or network_of(request.META.get("REMOTE_ADDR", ""))


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 of addresses to choose from."""
    with suppress(ValueError):
        parsed = IPv6Address(address)
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def count_write(who: int | str) -> None:
    """`who` is a member's id or a visitor's IP address. Raises `RateLimitError` once they are over the limit."""
    count(f"write {who}", settings.WRITES_PER_MINUTE, 60)


def count_upload(who: int | str) -> None:
    count(f"upload {who}", settings.UPLOADS_PER_HOUR, 3600)


def count(key: str, most: int, seconds: int) -> None:
    now = time.time()
    for so_far, ends in try_to_run(COUNT, key=key, now=now, ends=now + seconds):
        if so_far > most:
            raise RateLimitError(math.ceil(ends - now))


def refund(key: str) -> None:
    try_to_run("UPDATE counts SET count = count - 1 WHERE key = :key AND count > 0", key=key)


def forget(key: str) -> None:
    try_to_run("DELETE FROM counts WHERE key = :key", key=key)


def try_to_run(sql: str, **values: str | float) -> list[tuple[int, float]]:
    try:
        return counts().execute(sql, values).fetchall()
    except sqlite3.Error as error:
        # Better to count nothing than to refuse a rating.
        logger.warning("A request was not counted against its rate limit: %s", error)
        return []


def counts() -> sqlite3.Connection:
    file = Path(settings.DATA_DIR, FILE_NAME)
    if getattr(_thread, "file", None) != file:
        _thread.connection = sqlite3.connect(file, timeout=1, isolation_level=None)
        _thread.connection.executescript(SET_UP)
        _thread.file = file
    connection: sqlite3.Connection = _thread.connection
    return connection


def forget_old_counts() -> None:
    counts().execute("DELETE FROM counts WHERE ends < ?", [time.time()])


def reset_counts() -> None:
    """For a start, before any process has the file open. A power cut may have damaged it."""
    for file in Path(settings.DATA_DIR).glob(f"{FILE_NAME}*"):
        file.unlink(missing_ok=True)
