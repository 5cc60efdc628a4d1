"""What backing up and restoring do differently on SQLite and on PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from django.db import connection, transaction

from moviesite.db.bulk import copy_rows, insert_rows
from moviesite.db.sql import indexed_afterwards, is_sqlite, run
from moviesite.operations.backup.schema import Model

quote = connection.ops.quote_name


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read sees the same snapshot, and no writer waits. `atomic` would take SQLite's write lock."""
    run("BEGIN DEFERRED" if is_sqlite() else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    try:
        yield
    finally:
        with connection.wrap_database_errors:
            connection.connection.rollback()


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """One transaction that may also change the schema."""
    # SQLite alters tables only with its foreign keys off, and cannot switch them inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if not is_sqlite():
            run("SET LOCAL lock_timeout = '20s'")
        yield


def drop_tables(tables: Iterable[str]) -> None:
    for table in tables:
        run(f"DROP TABLE {quote(table)}{'' if is_sqlite() else ' CASCADE'}")


@contextmanager
def loading(tables: Sequence[str]) -> Iterator[None]:
    """Indexes are built and foreign keys checked once, at the end."""
    with indexed_afterwards(tables):
        for table in tables:
            run(f"DELETE FROM {quote(table)}")  # Rows that a migration made are in the backup too.
        yield
    connection.check_constraints()


def insert(model: Model, columns: list[str], batches: Iterable[list[list[Any]]]) -> None:
    if is_sqlite():
        for rows in batches:
            insert_rows(model, columns, rows)
        return
    copy_rows(model, columns, chain.from_iterable(batches))
    run(f"ANALYZE {quote(model._meta.db_table)}")


def sequences() -> dict[str, str]:
    """PostgreSQL's, by table."""
    return dict(
        run("""
        SELECT owner.relname, objid::regclass::text FROM pg_depend
        JOIN pg_sequence ON seqrelid = objid JOIN pg_class owner ON owner.oid = refobjid
        WHERE classid = 'pg_class'::regclass AND deptype IN ('a', 'i') AND pg_table_is_visible(owner.oid)
        """)
    )


def last_ids() -> dict[str, int]:
    """The highest id that each table has given out, which its rows no longer show once that one is deleted."""
    if not is_sqlite():
        query = "SELECT COALESCE(pg_sequence_last_value(%s::regclass), 0)"
        return {table: run(query, sequence)[0][0] for table, sequence in sequences().items()}
    if not run("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'"):
        return {}
    return dict(run("SELECT name, seq FROM sqlite_sequence"))


def continue_ids(tables: dict[str, Model], given_out: dict[str, int]) -> None:
    counted, by_table = last_ids(), {} if is_sqlite() else sequences()
    for table, model in tables.items():
        if not model._meta.auto_field:
            continue
        [(highest,)] = run(f"SELECT MAX({quote(str(model._meta.auto_field.column))}) FROM {quote(table)}")
        last = max(highest or 0, counted.get(table, 0), given_out.get(table, 0))
        if is_sqlite():
            run("DELETE FROM sqlite_sequence WHERE name = %s", table)
            run("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", table, last)
        elif last:
            run("SELECT setval(%s::regclass, %s)", by_table[table], last)


@contextmanager
def ids_kept() -> Iterator[None]:
    """SQLite resets the id sequence of a table that a migration rebuilds, and would reuse a merged film's id."""
    given_out = last_ids() if is_sqlite() else {}
    try:
        yield
    finally:
        for table, last in given_out.items():
            run("UPDATE sqlite_sequence SET seq = %s WHERE name = %s AND seq < %s", last, table, last)
