"""Takes what a deleted member wrote out of SQLite's files.

`secure_delete` zeroes a row as it is deleted. Older copies of it stay in the write-ahead log, in the unused parts of
pages, and in pages that were freed without that setting. Only rewriting the file removes them all.
"""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from moviesite.core import locks
from moviesite.db.sql import is_sqlite

logger = logging.getLogger(__name__)

# Members' writes wait during the rewrite, and fail after 20 seconds.
LARGEST_REWRITTEN = 256 * 2**20
WAIT_SECONDS = 2


def request_file() -> Path:
    return Path(settings.DATA_DIR, "scrub_due")


def request_scrub() -> None:
    if is_sqlite():
        request_file().touch()


def scrub_if_due() -> None:
    """If the site is too busy, the request stays for the next call."""
    if not is_sqlite() or not request_file().exists():
        return
    requested = request_file().stat().st_mtime_ns
    with locks.if_free(locks.BACKUP, locks.IMPORT) as is_quiet:
        try:
            is_done = is_quiet and scrub(Path(connection.settings_dict["NAME"]))
        except sqlite3.OperationalError as error:
            logger.warning("The database was not rewritten after a member's deletion, and will be later: %s", error)
            return
    if is_done and request_file().stat().st_mtime_ns == requested:
        request_file().unlink()


def scrub(file: Path) -> bool:
    """False if a reader kept the write-ahead log from being emptied."""
    with closing(sqlite3.connect(file, timeout=WAIT_SECONDS, isolation_level=None)) as database:
        if file.stat().st_size <= LARGEST_REWRITTEN:
            database.execute("VACUUM")
        else:
            logger.warning(
                "%s is too large to rewrite while the site runs, so traces of a deleted member may be left in it. "
                "To remove them, stop the site and run VACUUM on it.",
                file,
            )
        [(is_busy, _pages, _moved)] = database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_busy
