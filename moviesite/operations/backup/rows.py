"""Rows as JSON that means the same to both databases."""

import base64
import datetime
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import connection

from moviesite.db.sql import is_sqlite
from moviesite.operations.backup.archive import Table
from moviesite.operations.backup.databases import quote
from moviesite.operations.backup.schema import Model, columns_of

ROWS_PER_LINE = 1000
LONG_LINE = 4 << 20
# SQLite writes JSON four times as fast as Python, but rounds fractions and refuses bytes.
NOT_FOR_SQLITES_JSON = {"FloatField", "DecimalField", "BinaryField"}
MICROSECOND = datetime.timedelta(microseconds=1)
ESCAPE = re.compile(r"\\(?:u0000|.)")


def as_json(value: Any) -> str | int:
    """Each as SQLite stores it, which PostgreSQL reads too."""
    match value:
        case datetime.datetime():
            return str(value.replace(tzinfo=None))  # Both connections work in UTC.
        case UUID():
            return value.hex
        case bytes():
            return base64.b64encode(value).decode()
        case datetime.timedelta():
            return value // MICROSECOND
    return str(value)


def encoded(rows: Sequence[Any]) -> str:
    return json.dumps(rows, ensure_ascii=False, check_circular=False, separators=(",", ":"), default=as_json)


def joined(rows: Sequence[Any]) -> str:
    return f"[{','.join([text for (text,) in rows])}]"


def lines_of(rows: Sequence[Any], write: Callable[[Sequence[Any]], str]) -> Iterator[bytes]:
    line = write(rows)
    if len(line) > LONG_LINE and len(rows) > 1:
        yield from lines_of(rows[: len(rows) // 2], write)
        yield from lines_of(rows[len(rows) // 2 :], write)
    else:
        yield f"{line}\n".encode()


def read_table(model: Model, table: Table) -> Iterator[bytes]:
    """Counts the rows in `table` as it goes."""
    name = quote(model._meta.db_table)
    # SQLite would read an unqualified quoted name as a string if the column were missing.
    columns = ", ".join(f"{name}.{quote(column)}" for column in table.columns)
    kinds = {field.get_internal_type() for field in columns_of(model).values()}
    by_database = is_sqlite() and kinds.isdisjoint(NOT_FOR_SQLITES_JSON)
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {f'json_array({columns})' if by_database else columns} FROM {name}")
        while rows := cursor.fetchmany(ROWS_PER_LINE):
            table.rows += len(rows)
            yield from lines_of(rows, joined if by_database else encoded)


def without_nul(text: str) -> str:
    return text.replace("\0", "\ufffd")


def json_without_nul(text: str) -> str:
    return ESCAPE.sub(lambda escape: escape[0].replace("u0000", "ufffd"), text)


DECODERS: dict[str, Callable[[Any], Any]] = {"BinaryField": base64.b64decode}
POSTGRESQL_DECODERS: dict[str, Callable[[Any], Any]] = DECODERS | {
    "DurationField": MICROSECOND.__mul__,
    # It cannot store the NUL character, which SQLite can.
    "CharField": without_nul,
    "TextField": without_nul,
    "JSONField": json_without_nul,
}


def for_database(model: Model, columns: list[str], batches: Iterable[list[list[Any]]]) -> Iterator[list[list[Any]]]:
    by_type, fields = DECODERS if is_sqlite() else POSTGRESQL_DECODERS, columns_of(model)
    decoders = [by_type.get(fields[column].get_internal_type()) for column in columns]
    for rows in batches:
        for at, decode in enumerate(decoders):
            if decode:
                for row in rows:
                    if row[at] is not None:
                        row[at] = decode(row[at])
        yield rows
