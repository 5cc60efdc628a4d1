"""System checks of what the site needs from its machine."""

import sqlite3
from typing import Any

from django.core import checks

from moviesite.db.sql import is_sqlite

OLDEST_SQLITE = (3, 35)  # for RETURNING


def check_sqlite_version(**kwargs: Any) -> list[checks.CheckMessage]:
    if not is_sqlite() or sqlite3.sqlite_version_info >= OLDEST_SQLITE:
        return []
    found, needed = (".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, OLDEST_SQLITE))
    return [
        checks.Error(
            f"This Python has SQLite {found}, and the site needs {needed} or newer.",
            hint="Use a newer system or Python, or set DATABASE_URL to use PostgreSQL.",
            id="operations.E001",
        )
    ]
