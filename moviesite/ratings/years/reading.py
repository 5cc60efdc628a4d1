"""A year of diaries as arrays, since a large site's has hundreds of thousands of entries."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from django.db.models import CharField, Exists, IntegerField, OuterRef, QuerySet
from django.db.models.functions import Cast, Coalesce, Substr
from numpy.typing import NDArray

from moviesite.catalog.models import Film
from moviesite.db.bulk import batches, integer_columns
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Viewing
from moviesite.ratings.models.marks import MarkQuerySet

Integers = NDArray[np.int64]
UNKNOWN = 0  # for a score, a running time or a year


class Films(NamedTuple):
    ids: Integers  # ascending
    minutes: Integers
    years: Integers


@dataclass(frozen=True)
class Diaries:
    """An entry is a viewing, or a watched mark that has none, on the day that it was marked. TV series are left out."""

    films: Films
    # One value for each entry.
    entry_films: Integers  # positions in `films`
    months: Integers
    is_viewing: NDArray[np.bool_]
    # One value for each mark, however often its film was seen.
    mark_films: Integers
    members: Integers
    scores: Integers

    @classmethod
    def read(cls, marks: MarkQuerySet, year: int, *, listed_only: bool = False) -> Self:
        days = datetime.date(year, 1, 1), datetime.date(year, 12, 31)
        watched = marks.watched()
        viewings = entries_in(watched.filter(viewings__date__range=days), "viewings__date")
        others = entries_in(
            watched.filter(~Exists(Viewing.objects.filter(mark=OuterRef("pk"))), date__range=days), "date"
        )
        entries = np.hstack([viewings, others])
        film_ids, minutes, years, listed = columns_for(film_facts, np.unique(entries[1]).tolist(), width=4)
        kept = np.flatnonzero(listed) if listed_only else np.arange(len(listed))
        films = Films(film_ids[kept], minutes[kept], years[kept])
        is_film = np.isin(entries[1], films.ids)
        members, film_ids, scores, months = entries[:, is_film]
        positions = np.searchsorted(films.ids, film_ids)
        _, once = np.unique(members * len(films.ids) + positions, return_index=True)
        is_viewing = np.flatnonzero(is_film) < viewings.shape[1]
        return cls(films, positions, months, is_viewing, positions[once], members[once], scores[once])

    def sum_by_film(self, values: NDArray[Any] | None = None) -> NDArray[Any]:
        """Of one value for each mark. With none, the number of marks."""
        return np.bincount(self.mark_films, values, minlength=len(self.films.ids))

    def links(self, relation: str) -> tuple[Integers, Integers]:
        """Pairs of a film's position and the id of its director, genre or the like."""
        film_ids, label_ids = columns_for(links_of(relation), self.films.ids.tolist(), width=2)
        return np.searchsorted(self.films.ids, film_ids), label_ids


def entries_in(marks: MarkQuerySet, date: str) -> Integers:
    # On SQLite, Django's own way to a month calls Python for every row.
    month = Cast(Substr(Cast(date, CharField()), len("2000-0"), 2), IntegerField())
    return integer_columns(marks.values_list("member", "film", Coalesce("score", UNKNOWN), month))


def columns_for(query: Prepared[Any], film_ids: Iterable[int], *, width: int) -> Integers:
    return np.hstack([np.empty((width, 0), np.int64), *(query.columns(batch) for batch in batches(film_ids))])


@Prepared
def film_facts(film_ids: Any) -> QuerySet[Film, Any]:
    films = Film.objects.filter(pk__in=film_ids, kind=Film.Kind.FILM).order_by("pk")
    return films.values_list("pk", Coalesce("minutes", UNKNOWN), Coalesce("year", UNKNOWN), "listed")


@cache
def links_of(relation: str) -> Prepared[Any]:
    links = getattr(Film, relation)
    label = links.field.m2m_reverse_field_name()
    return Prepared(lambda film_ids: links.through.objects.filter(film__in=film_ids).values_list("film", label))
