"""Queries that nearly every request makes. The ORM takes ten times longer to write one than the database to run it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from django.db import connection, models
from django.db.models.expressions import RawSQL
from numpy.typing import NDArray

from moviesite.bulk import batches, fetch_integers

M = TypeVar("M", bound=models.Model)

Argument = int | float | Collection[int]
# An empty list is a syntax error, and NULL would be wrong after NOT IN.
NO_NUMBERS = "SELECT 0 WHERE 1 = 0"
# The ORM knows that no row has a larger number, but a database refuses to be asked.
LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Blank:
    """Stands in a query's parameters for the argument at this place."""

    place: int


class Constant(RawSQL):
    def get_group_by_cols(self) -> list[Any]:
        """Django would group by it, and PostgreSQL takes `GROUP BY 6` to mean the sixth column."""
        return []


class Prepared(Generic[M]):
    """Decorates a function that returns a queryset, whose SQL is then written once. No result is ever kept.

    The function is called once, with expressions for arguments, so it can only pass them to the ORM.
    Each stands for a number or, after `__in`, for a collection of them.
    """

    def __init__(self, build: Callable[..., models.QuerySet[M, Any]]) -> None:
        self.build = build

    @cached_property
    def written(self) -> tuple[type[M], list[str], tuple[Any, ...]]:
        """The model, the SQL around the parameters, and the parameters."""
        places = range(self.build.__code__.co_argcount)
        queryset = self.build(*(Constant("%s", [Blank(place)], models.IntegerField()) for place in places))
        sql, params = queryset.query.sql_with_params()
        return queryset.model, sql.split("%s"), params

    def filled(self, *arguments: Argument) -> tuple[str, list[Any]]:
        _, (sql, *pieces), blanks = self.written
        params: list[Any] = []
        for blank, piece in zip(blanks, pieces, strict=True):
            given = arguments[blank.place] if isinstance(blank, Blank) else [blank]
            values = given if isinstance(given, Collection) else [given]
            sql += (", ".join(["%s"] * len(values)) or NO_NUMBERS) + piece
            params += values
        return sql, params

    def subquery(self, *arguments: Argument) -> RawSQL:
        return RawSQL(*self.filled(*arguments))

    def rows(self, *arguments: Argument) -> list[tuple[Any, ...]]:
        """For a `values_list` of numbers and text, which need no converting."""
        with connection.cursor() as cursor:
            cursor.execute(*self.filled(*arguments))
            return list(cursor.fetchall())

    def columns(self, *arguments: Argument) -> NDArray[np.int64]:
        """As `integer_columns`."""
        return fetch_integers(*self.filled(*arguments))

    def objects(self, *arguments: Argument) -> list[M]:
        """For a queryset of one model's instances, without `select_related`."""
        return list(self.written[0]._default_manager.raw(*self.filled(*arguments)))

    def first(self, *arguments: Argument) -> M | None:
        return next(iter(self.objects(*arguments)), None)


@cache
def with_ids(model: type[M]) -> Prepared[M]:
    return Prepared(lambda ids: model._default_manager.filter(pk__in=ids))


def by_id(model: type[M], ids: Iterable[int]) -> dict[int, M]:
    """As `in_bulk`."""
    return {found.pk: found for batch in batches(ids) for found in with_ids(model).objects(batch)}
