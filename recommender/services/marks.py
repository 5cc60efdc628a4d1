"""Marks as the engine's arrays. Here a mark's film is its primary key; `in_columns` turns keys into columns."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Case, Count, F, IntegerField, QuerySet, When
from django.db.models.functions import Coalesce
from numpy.typing import ArrayLike, NDArray

from moviesite.db.bulk import Joined, batches, integer_columns, split_integers
from moviesite.db.prepared import Prepared
from moviesite.ratings.bursts import held_ratings
from moviesite.ratings.models import Mark
from recommender.engine.data import UNDATED, UNSCORED, WISH, Marks, order_within_rows

Ids = NDArray[np.int64]
ABSENT = -1
MEMBERS_PER_QUERY = 2000
# A lookup table of all ids beats binary search once there is a search for every so many of its entries.
TABLE_ENTRIES_PER_SEARCH = 20
SCORE_SPAN = 16  # A film and its score are fetched as one number.
NO_MARKS = Marks.from_columns([], [], [], [], row_count=0)
SCORE = Case(When(status=Mark.Status.WISH, then=WISH), default=Coalesce("score", UNSCORED), output_field=IntegerField())


def positions(sorted_ids: Ids, ids: ArrayLike) -> Ids:
    """The index of each id in `sorted_ids`, or ABSENT."""
    wanted = np.asarray(ids, np.int64)
    if not len(sorted_ids):
        return np.full(wanted.shape, ABSENT, np.int64)
    if wanted.size * TABLE_ENTRIES_PER_SEARCH > sorted_ids[-1]:
        table = np.full(sorted_ids[-1] + 2, ABSENT, np.int64)
        table[sorted_ids] = np.arange(len(sorted_ids))
        return np.asarray(table[wanted.clip(-1, len(table) - 1)])
    found = np.minimum(sorted_ids.searchsorted(wanted), len(sorted_ids) - 1)
    return np.where(sorted_ids[found] == wanted, found, ABSENT)


def in_columns(marks: Marks, film_ids: Ids) -> Marks:
    """Marks of films that are not among `film_ids` are left out."""
    highest = int(marks.films.max(initial=0))
    if len(marks.films) > highest:
        columns = positions(film_ids, np.arange(highest + 1)).astype(np.int32)[marks.films]
    else:
        columns = positions(film_ids, marks.films).astype(np.int32)
    moved = replace(marks, films=columns)
    return moved if columns.min(initial=0) != ABSENT else moved.where(columns != ABSENT)


def without_held_ratings(marks: Marks, member_ids: Ids) -> Marks:
    """`marks` has a row for each of these members."""
    members, films = integer_columns(held_ratings().values_list("member", "film"))
    if not len(members):
        return marks
    owners, keep = np.repeat(member_ids, marks.lengths), np.ones(len(marks.films), np.bool_)
    theirs = np.flatnonzero(np.isin(owners, members))
    keep[theirs] = ~np.isin(owners[theirs] << 32 | marks.films[theirs], members << 32 | films)
    return marks.where(keep)


def read_marks(marks: QuerySet[Mark], member_ids: Ids) -> Marks:
    """A row for each of these members, whose ids are sorted."""
    return in_rows(member_ids, lambda ids: list(fields_of(marks, ids)))


def read_whole_histories(member_ids: Ids) -> Marks:
    """As `read_marks` of all marks, and quicker for the one member of a request."""
    return in_rows(member_ids, all_marks_of.rows)


def read_public_marks(member_ids: Ids) -> Marks:
    return in_rows(member_ids, public_marks_of.rows) if len(member_ids) else NO_MARKS


def fields_of(marks: QuerySet[Mark], member_ids: Any) -> QuerySet[Mark, Any]:
    """One result for each member."""
    return (
        marks.filter(member__in=member_ids)
        .values_list("member")
        .annotate(count=Count("*"), pks=Joined("pk"), scored_films=Joined(F("film") * SCORE_SPAN + SCORE - WISH))
        .annotate(moments=Joined(Coalesce("moment", UNDATED)))
        .order_by("member")
    )


all_marks_of = Prepared(lambda member_ids: fields_of(Mark.objects.all(), member_ids))
public_marks_of = Prepared(lambda member_ids: fields_of(Mark.objects.public(), member_ids))


def in_rows(member_ids: Ids, read_fields: Callable[[list[int]], list[Any]]) -> Marks:
    parts = [NO_MARKS]
    for batch in batches(member_ids.tolist(), MEMBERS_PER_QUERY):
        members, counts, *texts = list(zip(*read_fields(batch), strict=True)) or [()] * 5
        pks, scored_films, moments = map(split_integers, texts)
        rows = np.repeat(np.searchsorted(batch, members), np.array(counts, np.int64))
        as_made = order_within_rows(rows, pks)
        films, scores = np.divmod(scored_films[as_made], SCORE_SPAN)
        parts.append(Marks.from_columns(rows, films, scores + WISH, moments[as_made], row_count=len(batch)))
    return Marks.stack(*parts)


def replace_rows(marks: Marks, rows: Ids, fresh: Marks) -> Marks:
    """Rows of `marks`, in which each ABSENT stands for the next row of `fresh`."""
    absent = rows == ABSENT
    sources = np.where(absent, np.cumsum(absent) - 1, rows)
    # Few rows change, so the rest are copied in long runs of consecutive rows.
    breaks = np.flatnonzero((np.diff(sources) != 1) | np.diff(absent)) + 1
    runs = pairwise([0, *breaks.tolist(), len(rows)]) if len(rows) else []
    blocks = ((fresh if absent[a] else marks).block(sources[a], sources[b - 1] + 1) for a, b in runs)
    return Marks.stack(NO_MARKS, *blocks)
