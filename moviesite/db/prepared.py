"""Queries that nearly every request makes. The ORM takes ten times longer to write one than the database to run it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar, cast

import numpy as np
from django.db import DEFAULT_DB_ALIAS, connection, models
from django.db.models.expressions import RawSQL
from django.db.models.sql.compiler import SQLCompiler
from numpy.typing import NDArray

from moviesite.db.bulk import batches, fetch_integers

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
    def written(self) -> tuple[SQLCompiler, list[str], tuple[Any, ...]]:
        """What wrote it, the SQL around the parameters, and the parameters."""
        places = range(self.build.__code__.co_argcount)
        queryset = self.build(*(Constant("%s", [Blank(place)], models.IntegerField()) for place in places))
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        return compiler, sql.split("%s"), params

    @cached_property
    def converters(self) -> dict[int, Any]:
        compiler = self.written[0]
        return compiler.get_converters([column for column, *_ in compiler.select])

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
        """For a queryset of one model's instances, without `select_related` or deferred fields."""
        compiler, found = self.written[0], []
        model, annotations = cast("type[M]", compiler.query.model), compiler.annotation_col_map or {}
        names = [field.attname for field in model._meta.concrete_fields]
        for row in compiler.apply_converters(self.rows(*arguments), self.converters):
            found.append(model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)]))
            vars(found[-1]).update((name, row[column]) for name, column in annotations.items())
        return found

    def first(self, *arguments: Argument) -> M | None:
        return next(iter(self.objects(*arguments)), None)


@cache
def with_ids(model: type[M]) -> Prepared[M]:
    return Prepared(lambda ids: model._default_manager.filter(pk__in=ids))


def by_id(model: type[M], ids: Iterable[int]) -> dict[int, M]:
    """As `in_bulk`."""
    return {found.pk: found for batch in batches(ids) for found in with_ids(model).objects(batch)}


@cache
def pointing_to(model: type[M], field: str) -> Prepared[M]:
    return Prepared(lambda pk: model._default_manager.filter(**{field: pk}).order_by("pk"))


def related(model: type[M], **owner: models.Model) -> list[M]:
    """`related(Tag, mark=mark)` is `mark.tags.order_by("pk")`."""
    [(field, instance)] = owner.items()
    return pointing_to(model, field).objects(instance.pk)
