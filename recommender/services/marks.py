"""Marks as the engine's arrays. Here a mark's film is its primary key; `in_columns` turns keys into columns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from django.db.models import Case, IntegerField, QuerySet, When
from django.db.models.functions import Coalesce
from numpy.typing import ArrayLike, NDArray

from moviesite.accounts.models import Member
from moviesite.bulk import batches, integer_columns
from moviesite.prepared import Prepared
from moviesite.ratings.models import Mark
from recommender.engine.data import UNDATED, UNSCORED, WISH, Marks

Ids = NDArray[np.int64]
ABSENT = -1
NO_MARKS = Marks.from_columns([], [], [], [], row_count=0)
SCORE = Case(When(status=Mark.Status.WISH, then=WISH), default=Coalesce("score", UNSCORED), output_field=IntegerField())


def positions(sorted_ids: Ids, ids: ArrayLike) -> Ids:
    """Where each id stands, or ABSENT."""
    wanted = np.asarray(ids, np.int64)
    if not len(sorted_ids):
        return np.full(wanted.shape, ABSENT, np.int64)
    if wanted.size > sorted_ids[-1]:  # A table is then smaller than the question, and much quicker than searching.
        table = np.full(max(sorted_ids[-1], wanted.max()) + 1, ABSENT, np.int64)
        table[sorted_ids] = np.arange(len(sorted_ids))
        return table[wanted]
    found = np.searchsorted(sorted_ids, wanted).clip(max=len(sorted_ids) - 1)
    return np.where(sorted_ids[found] == wanted, found, ABSENT)


def in_columns(marks: Marks, film_ids: Ids) -> Marks:
    """Marks of films that are not among `film_ids` are left out."""
    columns = positions(film_ids, marks.films)
    moved = replace(marks, films=columns.astype(np.int32))
    return moved if (columns != ABSENT).all() else moved.where(columns != ABSENT)


def read_marks(marks: QuerySet[Mark], member_ids: Ids) -> Marks:
    """A row for each of these members, whose ids are sorted."""
    return in_rows(member_ids, lambda ids: integer_columns(fields_of(marks, ids)))


def read_whole_histories(member_ids: Ids) -> Marks:
    """As `read_marks` of all marks, and quicker for the one member of a request."""
    return in_rows(member_ids, all_marks_of.columns)


def fields_of(marks: QuerySet[Mark], member_ids: Any) -> QuerySet[Mark, Any]:
    return marks.filter(member__in=member_ids).values_list("pk", "member", "film", SCORE, Coalesce("moment", UNDATED))


all_marks_of = Prepared(lambda member_ids: fields_of(Mark.objects.all(), member_ids))


def in_rows(member_ids: Ids, read_fields: Callable[[list[int]], Ids]) -> Marks:
    parts = [NO_MARKS]
    for batch in batches(member_ids.tolist(), 2000):
        columns = read_fields(batch)
        _, members, films, scores, moments = columns[:, np.argsort(columns[0], kind="stable")]
        rows = np.searchsorted(batch, members)
        parts.append(Marks.from_columns(rows, films, scores, moments, row_count=len(batch)))
    return Marks.stack(*parts)


def replace_rows(marks: Marks, rows: Ids, fresh: Marks) -> Marks:
    """Rows of `marks`, in which each ABSENT stands for the next row of `fresh`."""
    absent = rows == ABSENT
    sources = np.where(absent, np.cumsum(absent) - 1, rows)
    # Few rows change, so the rest are copied in long runs.
    runs = np.split(np.arange(len(rows)), np.flatnonzero((np.diff(sources) != 1) | np.diff(absent)) + 1)
    blocks = (
        (fresh if absent[run[0]] else marks).block(sources[run[0]], sources[run[-1]] + 1) for run in runs if len(run)
    )
    return Marks.stack(NO_MARKS, *blocks)


def standings() -> QuerySet[Member, Any]:
    members = Member.objects.matchable().filter(ledger__public_changes__gt=0).order_by("pk")
    return members.values_list("pk", "ledger__public_changes", "ledger__withdrawals")


standings_of = Prepared(lambda member_ids: standings().filter(pk__in=member_ids))


@dataclass(frozen=True)
class Standing:
    """The members who may be matched, by id, and how often each has changed and withdrawn public marks."""

    member_ids: Ids
    public_changes: Ids
    withdrawals: Ids

    @classmethod
    def read(cls, member_ids: Iterable[int] | None = None) -> Self:
        if member_ids is None:
            return cls(*integer_columns(standings()).copy())
        columns = map(standings_of.columns, batches(sorted(member_ids)))
        return cls(*np.ascontiguousarray(np.concatenate([np.empty((3, 0), np.int64), *columns], axis=1)))

    def unchanged_rows(self, later: Self) -> Ids:
        """Each of `later`'s members' row here, or ABSENT if they are new or their public marks have changed."""
        return self.rows_with(later.member_ids, later.public_changes)

    def rows_with(self, member_ids: Ids, public_changes: Ids) -> Ids:
        rows = positions(self.member_ids, member_ids)
        known = np.flatnonzero(rows != ABSENT)
        rows[known[self.public_changes[rows[known]] != public_changes[known]]] = ABSENT
        return rows

    def is_withdrawn_by(self, later: Self) -> bool:
        """Whether anyone here has since hidden a mark, opted out or left."""
        rows = positions(later.member_ids, self.member_ids)
        return bool((rows == ABSENT).any() or (later.withdrawals[rows] != self.withdrawals).any())


@dataclass(frozen=True)
class Snapshot:
    """Public marks, a row for each member of `standing`. One is kept with the model, so that only changes are read."""

    standing: Standing
    marks: Marks

    @classmethod
    def take(cls, standing: Standing, earlier: Self | None) -> Self:
        """`standing` is read before the marks, so a change between the two makes a row look older, never newer."""
        rows = earlier.standing.unchanged_rows(standing) if earlier else np.full(len(standing.member_ids), ABSENT)
        fresh = read_marks(Mark.objects.public(), standing.member_ids[rows == ABSENT])
        return cls(standing, replace_rows(earlier.marks, rows, fresh) if earlier else fresh)
