"""Database access for hundreds of thousands of rows, where building a model instance for each is the main cost."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from django.db import connection, models, transaction
from numpy.typing import NDArray

T = TypeVar("T")

# Below SQLite's limit on the parameters of one statement.
IDS_PER_QUERY = 10_000
ROWS_PER_INSERT = 100


def batches(items: Iterable[T], size: int = IDS_PER_QUERY) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses garbage collection, which finds no cycles among rows but takes a third of a large import."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def insert_rows(
    model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]], *, replacing_by: Sequence[str] = ()
) -> None:
    """Values go to the database as they are, and no signal is sent.

    `replacing_by` names a unique key: a row that is already there takes the new values.
    """
    quote, rows = connection.ops.quote_name, list(rows)
    if not rows:
        return
    if connection.vendor == "postgresql" and len(rows) > ROWS_PER_INSERT and not replacing_by:
        copy_rows(model, fields, rows)
        return
    # OR FAIL avoids SQLite's statement journal, which copies every page that the statement changes.
    verb = "INSERT OR FAIL" if connection.vendor == "sqlite" else "INSERT"
    insert = f"{verb} INTO {table_and_columns(model, fields)} VALUES "
    changes = ", ".join(f"{quote(field)} = excluded.{quote(field)}" for field in fields if field not in replacing_by)
    conflict = f" ON CONFLICT ({', '.join(map(quote, replacing_by))}) DO UPDATE SET {changes}" if replacing_by else ""
    one_row = f"({', '.join(['%s'] * len(fields))})"
    statements = list(batches(chain.from_iterable(rows), ROWS_PER_INSERT * len(fields)))
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        for size, alike in groupby(statements, len):
            cursor.executemany(insert + ", ".join([one_row] * (size // len(fields))) + conflict, list(alike))


def delete_rows(model: type[models.Model], field: str, ids: Sequence[int]) -> None:
    """Those whose `field` is one of a batch of ids. No signal is sent, and nothing cascades."""
    quote, wanted = connection.ops.quote_name, ", ".join(["%s"] * len(ids))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {quote(model._meta.db_table)} WHERE {quote(field)} IN ({wanted})", ids)


@transaction.atomic(savepoint=False)
def copy_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """PostgreSQL's COPY, which is much quicker than INSERT."""
    statement = f"COPY {table_and_columns(model, fields)} FROM STDIN"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def table_and_columns(model: type[models.Model], fields: Sequence[str]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(map(quote, fields))})"


def fetch_columns(rows: models.QuerySet[Any, Any]) -> list[list[Any]]:
    """A list for each column of a `values_list` of numbers and text, which need no converting."""
    with connection.cursor() as cursor:
        cursor.execute(*sql_of(rows))
        found = cursor.fetchall()
        return [list(map(itemgetter(at), found)) for at in range(len(cursor.description))]


def integer_columns(rows: models.QuerySet[Any, Any]) -> NDArray[np.int64]:
    """One array for each column of a `values_list` of whole numbers."""
    return fetch_integers(*sql_of(rows))


def sql_of(rows: models.QuerySet[Any, Any]) -> tuple[str, Sequence[Any]]:
    """By default Django raises EmptyResultSet for a query that it knows to be empty, such as `pk__in=[]`."""
    sql, params = rows.query.get_compiler(connection=connection, elide_empty=False).as_sql()
    return sql, params


class Joined(models.Aggregate):
    """A group's whole numbers as one text, for `split_integers`. Fetching them so is several times quicker.

    Their order is not defined, but it is the same for each aggregate of a query. NULL is left out.
    """

    function = "STRING_AGG"
    template = "%(function)s(CAST(%(expressions)s AS TEXT), ',')"
    output_field = models.TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="GROUP_CONCAT(%(expressions)s)", **context)


def split_integers(texts: Iterable[str]) -> NDArray[np.int64]:
    return np.fromstring(",".join(texts), np.int64, sep=",")


def fetch_integers(sql: str, params: Sequence[Any]) -> NDArray[np.int64]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        values = chain.from_iterable(chain.from_iterable(iter(lambda: cursor.fetchmany(10_000), [])))
        width = len(cursor.description)
        return np.fromiter(values, np.int64).reshape(-1, width).T
