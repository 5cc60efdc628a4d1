"""Any text is a valid parameter. PostgreSQL has no NUL character, so it becomes U+FFFD, as it does in a browser."""

from typing import Any, Self

from django.db.backends.postgresql import base
from psycopg import DataError


class Cursor(base.Cursor):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        try:
            return super().execute(query, params, **options)
        except DataError as error:
            # The driver refuses NUL before it sends anything, so the transaction can go on.
            if "NUL (0x00)" not in str(error):
                raise
        return super().execute(query, without_nul(params), **options)


def without_nul(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(without_nul, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
