"""Which transactions may write at the same time.

By default none: `transaction.atomic` takes the site's write lock, so its code can read and then write without a race.
On PostgreSQL, a function marked `@locks_only` shares that lock instead, and takes one for each row that it names.
Every lock is taken as the transaction begins, in one order, so none can deadlock. SQLite has only the site's lock.
"""

import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

from django.db import connection, models, transaction

P = ParamSpec("P")
T = TypeVar("T")
Row = tuple[str, int]  # a table and an id


class SiteLockNeededError(Exception):
    """Never reaches the caller of a `@locks_only` function, which starts again with the site's lock."""


def row(model: models.Model | type[models.Model], pk: int) -> Row:
    return model._meta.db_table, pk


def locks_only(*names: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`transaction.atomic`, which locks only the rows that these arguments hold.

    The function may write what belongs to those rows. Before it writes anything else, it calls `require_locks` or
    `require_site_lock`, and so it may run twice. Inside another transaction it relies on that one's locks.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)

        @wraps(function)
        def locked(*args: P.args, **kwargs: P.kwargs) -> T:
            arguments = signature.bind(*args, **kwargs).arguments
            rows = [row(arguments[name], arguments[name].pk) for name in names]
            return with_locks(rows, lambda: function(*args, **kwargs))

        return locked

    return decorate


def with_locks(rows: Collection[Row], work: Callable[[], T]) -> T:
    """`locks_only`, for rows that are not arguments."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        try:
            with connection.atomic_on(frozenset(rows)):  # type: ignore[attr-defined]
                return work()
        except SiteLockNeededError:
            pass
    with transaction.atomic():
        require_locks(rows)
        return work()


def locked_rows() -> frozenset[Row] | None:
    """None unless this transaction shares the site's lock."""
    return getattr(connection, "locked_rows", None) if connection.in_atomic_block else None


def require_locks(rows: Iterable[Row]) -> None:
    if (locked := locked_rows()) is not None and not locked.issuperset(rows):
        require_site_lock()


def require_site_lock() -> None:
    """Two transactions that waited for it here would deadlock, so this one starts again if it is not free."""
    if not try_site_lock():
        raise SiteLockNeededError


def try_site_lock() -> bool:
    """False if this transaction shares the site's lock, and cannot have it to itself without waiting."""
    return locked_rows() is None or bool(connection.try_site_lock())  # type: ignore[attr-defined]
