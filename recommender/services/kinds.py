"""Which titles are TV series, or may be, and so are not suggested as films."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Kinds:
    series: Ids
    doubtful: Ids
    has_catalogue: bool

    def films_among(self, film_ids: Ids) -> NDArray[np.bool_]:
        return ~np.isin(film_ids, np.concatenate([self.series, self.doubtful]))


@Prepared
def last_change() -> QuerySet[NameChange, Any]:
    return NameChange.objects.order_by("-pk").values_list("pk", "token")[:1]


cached_kinds = Cache[Kinds]()


def current_kinds(trained: Trained | None) -> Kinds:
    """Saving a film logs a change, so a correction holds at once, without training again."""
    owner = trained or Kinds  # with no model, the value is kept for as long as the process runs
    return cached_kinds.get(owner, last_change.rows(), lambda _: read_kinds())


def read_kinds() -> Kinds:
    has_catalogue = Film.objects.filter(fame__isnull=False).exists()
    [series] = integer_columns(Film.objects.filter(kind=Film.Kind.SERIES).values_list("pk"))
    # Without the catalogue, nothing could vouch for any film of a club that came from Douban.
    doubtful = integer_columns(doubtful_titles().values_list("pk"))[0] if has_catalogue else series[:0]
    return Kinds(series, doubtful, has_catalogue)


def doubtful_titles() -> QuerySet[Film]:
    """Douban's files do not tell series from films. These titles came from there, and no other source knows them."""
    ids = OutsideId.objects.filter(film=OuterRef("pk"))
    assumed = Film.objects.filter(kind=Film.Kind.FILM, kind_is_certain=False, fame=None).exclude(
        origin=Film.Origin.HAND
    )
    return assumed.filter(
        Q(minutes=None) | Q(minutes__lt=LONGER_THAN_AN_EPISODE),
        Exists(ids.filter(source=Source.DOUBAN)),
        ~Exists(ids.exclude(source=Source.DOUBAN)),
    )
