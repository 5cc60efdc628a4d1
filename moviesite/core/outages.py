"""One-line messages, with the fix, for failures of the environment such as a full disk or a locked database."""

import errno
import sqlite3

from django import db
from django.conf import settings

NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
SIGNS_OF_NO_ROOM = ("disk is full", "disk i/o error", "no space left")


def describe_outage(error: BaseException) -> str | None:
    """None for any other error."""
    folder, said = settings.DATA_DIR, " ".join(str(error).split())
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return f"The disk is full ({error.strerror or said}). Free some space for {error.filename or folder}."
    if isinstance(error, PermissionError) and str(error.filename).startswith(str(folder)):
        return f"Cannot use {error.filename}: {error.strerror}. Make this user the owner of all of {folder}."
    if type(error) not in (db.OperationalError, db.DatabaseError, sqlite3.OperationalError, sqlite3.DatabaseError):
        return None
    if any(sign in said.lower() for sign in SIGNS_OF_NO_ROOM):
        return f"The database cannot be written ({said}). Free some space on its disk."
    if isinstance(error, db.OperationalError) and db.connection.vendor == "postgresql":
        return f"PostgreSQL cannot be used ({said}). Check that it is running, and check DATABASE_URL."
    if "locked" in said:
        return f"The database is busy ({said}). Try again when the program that is writing to it has finished."
    if "readonly" in said or "unable to open" in said:
        return f"The database cannot be written ({said}). Make this user the owner of all of {folder}."
    if "malformed" in said or "not a database" in said:
        return f"A database in {folder} is damaged ({said}). Restore a backup."
    return None
