"""A lone write gets a transaction, and with it the site's lock, so it never lands between another's reads."""

from typing import Any

from django.db import transaction
from django.db.backends.postgresql import compiler
from django.db.backends.postgresql.compiler import SQLAggregateCompiler, SQLCompiler

__all__ = ["SQLAggregateCompiler", "SQLCompiler", "SQLDeleteCompiler", "SQLInsertCompiler", "SQLUpdateCompiler"]


class InTransaction:
    using: str | None

    def execute_sql(self, *args: Any, **kwargs: Any) -> Any:
        if transaction.get_connection(self.using).in_atomic_block:
            return super().execute_sql(*args, **kwargs)  # type: ignore[misc]
        with transaction.atomic(self.using):
            return super().execute_sql(*args, **kwargs)  # type: ignore[misc]


class SQLInsertCompiler(InTransaction, compiler.SQLInsertCompiler):
    pass


class SQLUpdateCompiler(InTransaction, compiler.SQLUpdateCompiler):
    pass


class SQLDeleteCompiler(InTransaction, compiler.SQLDeleteCompiler):
    pass
