"""Database access for hundreds of thousands of rows, where building a model instance for each is the main cost."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
from django.db import connection, models
from numpy.typing import NDArray

T = TypeVar("T")

# Below SQLite's limit on the parameters of one statement.
IDS_PER_QUERY = 10_000


def batches(items: Iterable[T], size: int = IDS_PER_QUERY) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_rows(model: type[models.Model], fields: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Values go to the database as they are, and no signal is sent."""
    table, columns = connection.ops.quote_name(model._meta.db_table), map(connection.ops.quote_name, fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(fields))})", list(rows)
        )


def integer_columns(rows: models.QuerySet[Any, Any]) -> NDArray[np.int64]:
    """One array for each column of a `values_list` of whole numbers."""
    sql, params = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        values = chain.from_iterable(chain.from_iterable(iter(lambda: cursor.fetchmany(10_000), [])))
        width = len(cursor.description)
        return np.fromiter(values, np.int64).reshape(-1, width).T
