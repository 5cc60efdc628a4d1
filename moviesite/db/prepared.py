"""Queries whose SQL is compiled once for each process.

The ORM takes about ten times longer to compile a small query than the database takes to run it. Use `Prepared` for
the queries of a star click and of the busiest pages, which `benchmarks.load` asks for. Use the ORM elsewhere.
"""

import datetime
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, cast

import numpy as np
from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models.base import ModelState
from django.db.models.expressions import RawSQL
from django.db.models.query import ModelIterable, RelatedPopulator, ValuesListIterable
from django.db.models.sql.compiler import SQLCompiler
from numpy.typing import NDArray

from moviesite.db.bulk import batches, fetch_integers

M = TypeVar("M", bound=models.Model)

Argument = int | float | str | datetime.date | Collection[int]
# `IN ()` is a syntax error, and `NOT IN (NULL)` would match no row.
EMPTY_LIST = "SELECT 0 WHERE 1 = 0"
# A database raises an error for a larger number. The ORM checks for that, but a prepared query does not.
LARGEST_ID = 2**63 - 1


class Parameter(RawSQL):
    def get_group_by_cols(self) -> list[Any]:
        """Django would group by it, and PostgreSQL takes `GROUP BY 6` to mean the sixth column."""
        return []


@dataclass(frozen=True, eq=False)
class Placeholder:
    """What the decorated function receives in place of an argument. The ORM resolves it as it does an `F`."""

    position: int

    def resolve_expression(self, *args: Any, **kwargs: Any) -> Parameter:
        return Parameter("%s", [self], models.IntegerField())

    def __bool__(self) -> NoReturn:
        raise TypeError("A prepared query is built once for all values, so it cannot branch on an argument.")

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, Placeholder) else bool(self)

    __hash__ = object.__hash__


class Step(NamedTuple):
    sql: str
    constants: list[Any]  # its own parameters
    position: int | None = None  # of the argument that follows it
    is_list: bool = False


def instance_of(model: type[M], names: list[str], row: tuple[Any, ...]) -> M:
    """As `Model.from_db`, but filled in as unpickling does, since `Model.__init__` takes five times as long."""
    instance, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(instance).update(zip(names, row, strict=False), _state=state)
    return instance


class Prepared(Generic[M]):
    """Decorates a function that returns a queryset. Its SQL is cached, and its results never are.

    The function is called once, with a placeholder for each argument, which it can only pass on to the ORM.
    An argument is a number, a text, a date, a datetime or, after `__in`, a collection of numbers. Whatever else the
    function reads is fixed at that one call, so pass it the time rather than have it look at the clock.
    """

    def __init__(self, build: Callable[..., models.QuerySet[M, Any]]) -> None:
        self.build = build
        self.argument_count = build.__code__.co_argcount

    @cached_property
    def _queryset(self) -> models.QuerySet[M, Any]:
        return self.build(*map(Placeholder, range(self.argument_count)))

    @cached_property
    def _compiled(self) -> tuple[SQLCompiler, list[str], tuple[Any, ...]]:
        """The compiler, the pieces of SQL around the parameters, and the parameters."""
        compiler = self._queryset.query.chain().get_compiler(DEFAULT_DB_ALIAS)
        sql, params = compiler.as_sql()
        return compiler, sql.split("%s"), params

    @cached_property
    def _steps(self) -> list[Step]:
        """A step for each placeholder, and a last one for the rest of the query."""
        _, (sql, *pieces), params = self._compiled
        steps, constants = list[Step](), list[Any]()
        for param, piece in zip(params, pieces, strict=True):
            if isinstance(param, Placeholder):
                steps.append(Step(sql, constants, param.position, is_list=sql.endswith(" IN (")))
                sql, constants = piece, []
            else:
                sql, constants = f"{sql}%s{piece}", [*constants, param]
        return [*steps, Step(sql, constants)]

    @cached_property
    def _converters(self) -> dict[int, Any]:
        compiler = self._compiled[0]
        return compiler.get_converters([column for column, *_ in compiler.select])

    @cached_property
    def _readers(self) -> tuple[list[str], list[RelatedPopulator]]:
        """The model's own columns, and what fills in each relation of a `select_related`."""
        compiler = self._compiled[0]
        names = [field.attname for field in self._queryset.model._meta.concrete_fields]
        related = compiler.klass_info.get("related_klass_infos", []) if compiler.klass_info else []
        return names, [RelatedPopulator(one, compiler.select, DEFAULT_DB_ALIAS) for one in related]  # type: ignore[call-arg]

    def sql_with_params(self, *arguments: Argument) -> tuple[str, list[Any]]:
        if len(arguments) != self.argument_count:
            raise self._misuse(f"it takes {self.argument_count} arguments, not {len(arguments)}")
        pieces, params = list[str](), list[Any]()
        for sql, constants, position, is_list in self._steps:
            pieces.append(sql)
            params += constants
            if position is not None:
                values = self._numbers_in(arguments[position]) if is_list else [self._adapted(arguments[position])]
                pieces.append(("%s, " * len(values))[:-2] or EMPTY_LIST)
                params += values
        return "".join(pieces), params

    def subquery(self, *arguments: Argument) -> RawSQL:
        return RawSQL(*self.sql_with_params(*arguments))

    def rows(self, *arguments: Argument) -> list[tuple[Any, ...]]:
        """The same as `list(queryset)`, for a `values_list`."""
        if self._queryset._iterable_class is not ValuesListIterable:
            raise self._misuse("`rows` needs a `values_list` that is neither flat nor named")
        return self._fetch(arguments)

    def values(self, *arguments: Argument) -> list[Any]:
        """The same as `list(queryset)` with `flat=True`."""
        return [value for (value,) in self.rows(*arguments)]

    def columns(self, *arguments: Argument) -> NDArray[np.int64]:
        """One array for each column of a `values_list` of whole numbers."""
        for column, *_ in self._compiled[0].select:
            if not isinstance(column.output_field, models.IntegerField | models.ForeignKey | models.BooleanField):
                raise self._misuse("`columns` reads only whole numbers")
        return fetch_integers(*self.sql_with_params(*arguments))

    def objects(self, *arguments: Argument) -> list[M]:
        """The same as `list(queryset)`, for whole instances."""
        compiler, found = self._compiled[0], []
        if self._queryset._iterable_class is not ModelIterable:
            raise self._misuse("`objects` cannot read `values` or `values_list`")
        if compiler.query.deferred_loading[0]:
            raise self._misuse("`objects` does not support deferred fields")
        if vars(self._queryset)["_prefetch_related_lookups"]:
            raise self._misuse("`objects` does not support `prefetch_related`")
        model, annotations = cast("type[M]", compiler.query.model), compiler.annotation_col_map or {}
        names, populators = self._readers
        for row in self._fetch(arguments):
            found.append(instance_of(model, names, row))
            for name, column in annotations.items():
                vars(found[-1])[name] = row[column]
            for populator in populators:
                populator.populate(row, found[-1])
        return found

    def first(self, *arguments: Argument) -> M | None:
        return next(iter(self.objects(*arguments)), None)

    def _fetch(self, arguments: tuple[Argument, ...]) -> list[tuple[Any, ...]]:
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(*self.sql_with_params(*arguments))
            rows = list(cursor.fetchall())
        if not (rows and self._converters):
            return rows
        return list(map(tuple, self._compiled[0].apply_converters(rows, self._converters)))

    def _numbers_in(self, argument: Argument) -> list[Any]:
        # SQLite would take a numpy integer for bytes, and silently match nothing.
        if isinstance(argument, Collection) and all(issubclass(kind, int) for kind in set(map(type, argument))):
            return list(argument)
        raise self._misuse(f"expected a collection of Python numbers, not {argument!r:.80}")

    def _adapted(self, argument: Argument) -> Any:
        if isinstance(argument, (int, float, str)):
            return argument
        if isinstance(argument, datetime.datetime):
            return connection.ops.adapt_datetimefield_value(argument)
        if isinstance(argument, datetime.date):
            return connection.ops.adapt_datefield_value(argument)
        raise self._misuse(f"expected one Python number, text or date, not {argument!r:.80}")

    def _misuse(self, problem: str) -> TypeError:
        return TypeError(f"Prepared query {self.build.__qualname__}: {problem}.")


@cache
def with_ids(model: type[M]) -> Prepared[M]:
    return Prepared(lambda ids: model._default_manager.filter(pk__in=ids))


def by_id(model: type[M], ids: Iterable[int]) -> dict[int, M]:
    """A prepared `in_bulk`."""
    return {found.pk: found for batch in batches(ids) for found in with_ids(model).objects(batch)}


def with_id(model: type[M], pk: int) -> M | None:
    return with_ids(model).first([pk])


def in_order(model: type[M], ids: Collection[int]) -> list[M]:
    """The rows with these ids, in the same order, without any that have been deleted."""
    found = by_id(model, ids)
    return [found[pk] for pk in ids if pk in found]


@cache
def pointing_to(model: type[M], field: str) -> Prepared[M]:
    return Prepared(lambda pk: model._default_manager.filter(**{field: pk}).order_by("pk"))


def related(model: type[M], **owner: models.Model) -> list[M]:
    """`related(Tag, mark=mark)` is a prepared `mark.tags.order_by("pk")`."""
    [(field, instance)] = owner.items()
    return pointing_to(model, field).objects(instance.pk)


@cache
def any_id(model: type[M]) -> Prepared[M]:
    return Prepared(lambda: model._default_manager.order_by().values_list("pk")[:1])


def has_rows(model: type[M]) -> bool:
    """A prepared `exists`."""
    return bool(any_id(model).rows())


def count_of(rows: models.QuerySet[M, Any]) -> models.QuerySet[M, Any]:
    """What to prepare in place of `rows.count()`. `Prepared.values` then gives the one number."""
    return rows.order_by().values_list(models.Func(template="COUNT(*)", output_field=models.IntegerField()))
