"""Which titles are TV series, or may be, and so are not suggested as films."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from numpy.typing import NDArray

from moviesite.catalog.models import Film, NameChange, OutsideId, Source
from moviesite.db.bulk import integer_columns
from moviesite.db.prepared import Prepared
from recommender.services.cache import Cache
from recommender.services.marks import Ids
from recommender.services.trained import Trained

# Douban gives a series the running time of one episode.
LONGER_THAN_AN_EPISODE = 80
# The built-in catalogue thins out after this year, so a later title's absence from it says nothing.
LAST_YEAR_COVERED = 2024


@dataclass(frozen=True)
class Kinds:
    series: Ids
    doubtful: Ids
    has_catalogue: bool
    change: tuple[int, ...]  # the last row of the catalogue's log when these were read

    def films_among(self, film_ids: Ids) -> NDArray[np.bool_]:
        return ~np.isin(film_ids, np.concatenate([self.series, self.doubtful]))


@Prepared
def last_change() -> QuerySet[NameChange, Any]:
    return NameChange.objects.order_by("-pk").values_list("pk", "token")[:1]


cached_kinds = Cache[Kinds]()


def current_kinds(trained: Trained | None) -> Kinds:
    """Saving a film logs a change, so a correction holds at once, without training again."""
    owner = trained or Kinds  # with no model, the value is kept for as long as the process runs
    change = next(iter(last_change.rows()), (0, 0))
    return cached_kinds.get(
        owner, change, lambda earlier: (earlier and caught_up(earlier, change)) or read_kinds(change)
    )


def read_kinds(change: tuple[int, ...]) -> Kinds:
    films = Film.objects.all()
    has_catalogue = films.filter(fame__isnull=False).exists()
    return Kinds(*series_and_doubtful(films, has_catalogue), has_catalogue, change)


def caught_up(earlier: Kinds, change: tuple[int, ...]) -> Kinds | None:
    """Reads only the films that have changed since. None if the log cannot say which, or they bring the catalogue."""
    since = NameChange.objects.filter(pk__gte=earlier.change[0]).order_by("pk")
    log = list(since.values_list("pk", "token", "film_id", "person_id"))
    if not log or log[0][:2] != tuple(earlier.change) or not all(film or person for *_, film, person in log[1:]):
        return None
    changed = [film for *_, film, _person in log[1:] if film]
    if not changed:  # only people have changed
        return replace(earlier, change=change)
    films = Film.objects.filter(pk__in=changed)
    if not earlier.has_catalogue and films.filter(fame__isnull=False).exists():
        return None
    pairs = zip((earlier.series, earlier.doubtful), series_and_doubtful(films, earlier.has_catalogue), strict=True)
    series, doubtful = (np.concatenate([old[~np.isin(old, changed)], new]) for old, new in pairs)
    return Kinds(series, doubtful, earlier.has_catalogue, change)


def series_and_doubtful(films: QuerySet[Film], has_catalogue: bool) -> tuple[Ids, Ids]:
    [series] = integer_columns(films.filter(kind=Film.Kind.SERIES).values_list("pk"))
    # Without the catalogue, nothing could vouch for any film of a club that came from Douban.
    return series, integer_columns((films & doubtful_titles()).values_list("pk"))[0] if has_catalogue else series[:0]


def doubtful_titles() -> QuerySet[Film]:
    """Douban's files do not tell series from films. These titles came from there, and no other source knows them."""
    ids = OutsideId.objects.filter(film=OuterRef("pk"))
    assumed = Film.objects.filter(kind=Film.Kind.FILM, kind_is_certain=False, fame=None).exclude(
        origin=Film.Origin.HAND
    )
    return assumed.filter(
        Q(year=None) | Q(year__lte=LAST_YEAR_COVERED),
        Q(minutes=None) | Q(minutes__lt=LONGER_THAN_AN_EPISODE),
        Exists(ids.filter(source=Source.DOUBAN)),
        ~Exists(ids.exclude(source=Source.DOUBAN)),
    )
