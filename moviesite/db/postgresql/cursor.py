"""How parameters reach PostgreSQL.

They are sent apart from the SQL, so that a frequent query is planned once. Planning takes longer than running it.
Any text is a valid parameter. PostgreSQL has no NUL character, so it becomes U+FFFD, as it does in a browser.
"""

from collections.abc import Iterable
from typing import Any, Self

import psycopg
from psycopg.types.numeric import Int4

# A query with more seldom comes twice, and PostgreSQL refuses more than 65,535.
MOST_BOUND_PARAMETERS = 1000


class Cursor(psycopg.Cursor[Any]):
    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        if params is not None:
            params = list(map(bindable, params))
            if len(params) <= MOST_BOUND_PARAMETERS:
                return super().execute(query, params, **options)
            query = psycopg.ClientCursor(self.connection).mogrify(query, params)
        return super().execute(query, prepare=False)

    def executemany(self, query: Any, params_seq: Iterable[Any], **options: Any) -> None:
        rows = list(params_seq)
        if len(rows) == 1:  # The driver's pipeline would cost more than the statement.
            self.execute(query, rows[0])
        else:
            super().executemany(query, (list(map(bindable, params)) for params in rows), **options)


def bindable(value: Any) -> Any:
    if type(value) is int:
        # As a literal would be. The driver chooses `smallint` if it can, which overflows in a product.
        return Int4(value) if abs(value) < 2**31 else value
    if isinstance(value, list):
        return list(map(bindable, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) and "\0" in value else value
