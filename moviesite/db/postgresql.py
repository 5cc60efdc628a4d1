"""Makes PostgreSQL behave like SQLite in two ways, so that the rest of the code is written once.

One writer at a time, by an advisory lock. A transaction can safely read and then write, and none can deadlock.
That costs little, since every public rating changes the site's total and would queue for that row anyway.

Any text is a valid parameter. PostgreSQL has no NUL character, so it becomes U+FFFD, as it does in a browser.
"""

from collections.abc import Callable
from typing import Any

from django.db import DataError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

Execute = Callable[[str, Any, bool, dict[str, Any]], Any]

TAKE_WRITE_LOCK = f"SET LOCAL lock_timeout = '60s'; SELECT pg_advisory_xact_lock({int.from_bytes(b'movies')})"
WRITES = ("INSERT", "UPDATE", "DELETE")


@receiver(connection_created)
def prepare_connection(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    if connection.vendor != "postgresql":
        return
    # Compiling a page's query takes longer than running it.
    connection.connection.execute("SET jit = off")
    if serialise_writes not in connection.execute_wrappers:
        # At the front, because `execute_wrapper()` blocks remove the last.
        connection.execute_wrappers[:0] = [serialise_writes, replace_nul]


def serialise_writes(execute: Execute, sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    """A transaction that opens with `SET TRANSACTION` chooses its own isolation, and takes no lock."""
    database = context["connection"]
    if not database.in_atomic_block and str(sql).startswith(WRITES):
        with transaction.atomic(database.alias):
            return serialise_writes(execute, sql, params, many, context)
    is_first = database.in_atomic_block and database.connection.info.transaction_status.name == "IDLE"
    if is_first and not str(sql).startswith("SET TRANSACTION"):
        with database.wrap_database_errors:
            database.connection.execute(TAKE_WRITE_LOCK)
    return execute(sql, params, many, context)


def replace_nul(execute: Execute, sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
    try:
        return execute(sql, params, many, context)
    except DataError as error:
        # The driver refuses NUL before it sends anything, so the transaction can go on.
        if many or "NUL (0x00)" not in str(error):
            raise
    return execute(sql, without_nul(params), many, context)


def without_nul(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(without_nul, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
