"""Plain SQL on SQLite or PostgreSQL, for what the ORM cannot say."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

SQLITE_INDEXES = """
    SELECT 'DROP INDEX "' || name || '"', sql FROM sqlite_master
    WHERE type = 'index' AND sql IS NOT NULL AND tbl_name = %s
"""
POSTGRESQL_INDEXES = """
    SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index
    WHERE indrelid = quote_ident(%s)::regclass AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
"""
POSTGRESQL_FOREIGN_KEYS = """
    SELECT 'ALTER TABLE ' || conrelid::regclass || ' DROP CONSTRAINT ' || quote_ident(conname),
           'ALTER TABLE ' || conrelid::regclass || ' ADD CONSTRAINT ' || quote_ident(conname) || ' '
           || pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid = quote_ident(%s)::regclass
"""
SORTING_THREADS = 4
LARGE_CACHE_KIB = 512 * 2**10


def is_sqlite() -> bool:
    return connection.vendor == "sqlite"


def run(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params or None)
        return list(cursor.fetchall()) if cursor.description else []


@contextmanager
def large_cache() -> Iterator[None]:
    """For rows scattered over large indexes. SQLite writes a page out and reads it again each time it leaves the cache.

    It takes only the memory that it fills.
    """
    if not is_sqlite():
        yield
        return
    [(usual,)] = run("PRAGMA cache_size")
    run(f"PRAGMA cache_size = -{LARGE_CACHE_KIB}")
    try:
        yield
    finally:
        run(f"PRAGMA cache_size = {usual}")


@contextmanager
def indexed_afterwards(tables: Iterable[str]) -> Iterator[None]:
    """Sorting many rows into an index is several times faster than adding them one by one. Call it in a transaction.

    Unique constraints stay. PostgreSQL's foreign keys are checked at the end too.
    """
    queries = [SQLITE_INDEXES] if is_sqlite() else [POSTGRESQL_INDEXES, POSTGRESQL_FOREIGN_KEYS]
    statements = [pair for table in tables for query in queries for pair in run(query, table)]
    run_all(drop for drop, _create in statements)
    yield
    if is_sqlite():
        run(f"PRAGMA threads = {SORTING_THREADS}")
    run_all(create for _drop, create in statements)


def run_all(changes: Iterable[str]) -> None:
    with checked_at_once():
        for change in changes:
            run(change)


@contextmanager
def checked_at_once() -> Iterator[None]:
    """PostgreSQL will not alter a table whose foreign keys are still waiting for the commit to be checked."""
    if not is_sqlite():
        run("SET CONSTRAINTS ALL IMMEDIATE")
    yield
    if not is_sqlite():
        run("SET CONSTRAINTS ALL DEFERRED")
