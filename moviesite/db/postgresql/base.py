"""Django's backend, with the write locks that `db/locking.py` describes. They end with their transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zlib import crc32

from django.db import transaction
from django.db.backends.postgresql import base, features, operations

from moviesite.db.locking import Row
from moviesite.db.postgresql.cursor import Cursor

SITE_LOCK = int.from_bytes(b"movies")
BEGIN = "BEGIN; SET LOCAL lock_timeout = '60s'"
RUNS_BEFORE_PREPARING, MOST_PREPARED = 2, 300


class DatabaseFeatures(features.DatabaseFeatures):
    uses_server_side_binding = True


class DatabaseOperations(operations.DatabaseOperations):
    compiler_module = "moviesite.db.postgresql.compiler"


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures
    ops_class = DatabaseOperations
    locked_rows: frozenset[Row] | None = None  # None stands for the whole site
    _rows_to_lock: frozenset[Row] | None = None

    def get_connection_params(self) -> dict[str, Any]:
        return super().get_connection_params() | {"cursor_factory": Cursor}

    def init_connection_state(self) -> None:
        super().init_connection_state()
        # Compiling a page's query takes longer than running it.
        [(server_pid, _)] = self.connection.execute("SELECT pg_backend_pid(), set_config('jit', 'off', false)")
        # A pooler such as PgBouncer gives out process ids of its own, and would lose prepared statements.
        if server_pid == self.connection.info.backend_pid:
            self.connection.prepare_threshold, self.connection.prepared_max = RUNS_BEFORE_PREPARING, MOST_PREPARED

    @contextmanager
    def atomic_on(self, rows: frozenset[Row]) -> Iterator[None]:
        self._rows_to_lock = rows
        try:
            with transaction.atomic(self.alias):
                yield
        finally:
            self._rows_to_lock = None

    def _start_transaction_under_autocommit(self) -> None:
        """Django calls this to open the outermost `atomic` block, as it does on SQLite. It is one round trip."""
        self.locked_rows, self._rows_to_lock = self._rows_to_lock, None
        if self.locked_rows is None:
            locks = [f"pg_advisory_xact_lock({SITE_LOCK})"]
        else:
            keys = sorted(map(lock_key, self.locked_rows))
            locks = [f"pg_advisory_xact_lock_shared({SITE_LOCK})", *(f"pg_advisory_xact_lock{key}" for key in keys)]
        try:
            with self.cursor() as cursor:
                cursor.execute("; SELECT ".join([BEGIN, *locks]))
        except BaseException:
            self.close()  # Django would not roll back a block that it never entered.
            raise

    def try_site_lock(self) -> bool:
        """`locked_rows` stays as it is, because rolling back to a savepoint gives this lock up again."""
        with self.cursor() as cursor:
            cursor.execute(f"SELECT pg_try_advisory_xact_lock({SITE_LOCK})")
            return bool(cursor.fetchone()[0])


def lock_key(row: Row) -> tuple[int, int]:
    """Two 32-bit numbers. Rows that share a key only wait for each other."""
    table, pk = row
    return crc32(table.encode()) % 2**31, pk % 2**31
