"""Django's SQLite backend, which here remembers the statements that it has seen."""

from functools import lru_cache
from typing import Any

from django.db.backends.sqlite3 import base

# The busy pages have several hundred, since each length of a list of ids makes another. Python's default is 128.
STATEMENTS_CACHED = 1000
LONGEST_CACHED = 10_000


def with_question_marks(query: str) -> str:
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


cached_with_question_marks = lru_cache(STATEMENTS_CACHED)(with_question_marks)


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Rewriting the placeholders takes as long as a small query takes to run."""
        if param_names is None and len(query) <= LONGEST_CACHED:
            return cached_with_question_marks(query)
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_connection_params(self) -> dict[str, Any]:
        return super().get_connection_params() | {"cached_statements": STATEMENTS_CACHED}

    def create_cursor(self, name: str | None = None) -> Cursor:
        cursor: Cursor = self.connection.cursor(factory=Cursor)
        return cursor
