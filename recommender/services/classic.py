"""The three classic methods on the marks as they are this moment. Here a film's column is its primary key."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from django.utils.translation import ngettext
from numpy.typing import NDArray

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from recommender.engine import classic
from recommender.engine.classic import NEIGHBOURS, Community, Method
from recommender.engine.data import MAX_STARS, MIN_STARS
from recommender.services.askers import Asker
from recommender.services.choices import NO_FILTERS, FilmPick, Filters, Match
from recommender.services.marks import Ids, Snapshot, Standing
from recommender.services.trained import Trained

TERMS_SHOWN = 8


@dataclass(frozen=True)
class Term:
    source: Member | Film
    weight: float
    stars: float


@dataclass(frozen=True)
class Working:
    """A prediction is `weighted_sum / total_weight`. `terms` are the strongest; `more` counts the others."""

    terms: list[Term]
    more: int
    weighted_sum: float
    total_weight: float


@dataclass(frozen=True)
class Classic:
    member_ids: Ids
    community: Community

    @classmethod
    def read(cls, trained: Trained | None, *, workers: int = 1) -> Self:
        """Read it after the askers, so that it knows every film that they have marked."""
        snapshot = Snapshot.take(Standing.read(), trained.snapshot if trained else None)
        last_film = Film.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
        film_count = max(last_film, int(snapshot.marks.films.max(initial=0))) + 1
        return cls(snapshot.standing.member_ids, Community(snapshot.marks, film_count, workers=workers))

    def others(self, asker: Asker) -> NDArray[np.bool_]:
        return ~np.isin(self.member_ids, [asker.member_id, *asker.blocked])

    def people(self, asker: Asker, method: Method, *, limit: int) -> list[Match]:
        suggestable = ~np.isin(self.member_ids, list(asker.not_suggested))
        rows, similarities, shared = classic.nearest_members(
            self.community, asker.marks, suggestable, method, limit=limit
        )
        return list(map(Match, self.member_ids[rows].tolist(), similarities.tolist(), shared.tolist()))

    def predictions(self, asker: Asker, method: Method, neighbours: int) -> classic.Predictions:
        return classic.predict_films(self.community, asker.marks, self.others(asker), method, neighbours=neighbours)

    def stars(self, asker: Asker, method: Method, film_ids: Sequence[int], neighbours: int) -> list[float | None]:
        stars = self.predictions(asker, method, neighbours).stars[list(film_ids)].clip(MIN_STARS, MAX_STARS)
        return [None if np.isnan(value) else value for value in stars.tolist()]

    def films(
        self, asker: Asker, method: Method, *, limit: int, filters: Filters = NO_FILTERS, neighbours: int = NEIGHBOURS
    ) -> list[FilmPick]:
        predictions = self.predictions(asker, method, neighbours)
        allowed = filters.allowed(asker, np.arange(self.community.film_count))
        film_ids, stars = classic.rank_films(predictions, limit=limit, allowed=allowed)
        films = Film.objects.in_bulk(film_ids.tolist())
        return [
            FilmPick(films[film_id], predicted, reason(method, int(predictions.evidence[film_id])))
            for film_id, predicted in zip(film_ids.tolist(), stars.tolist(), strict=True)
            if film_id in films
        ]

    def workings(self, asker: Asker, method: Method, film_ids: Sequence[int]) -> list[Working]:
        found = classic.show_working(self.community, asker.marks, self.others(asker), method, film_ids)
        strongest = [one.sources[:TERMS_SHOWN] for one in found]
        source_ids = [(rows if method == Method.ITEM else self.member_ids[rows]).tolist() for rows in strongest]
        wanted = {source_id for ids in source_ids for source_id in ids}
        sources = Film.objects.in_bulk(wanted) if method == Method.ITEM else Member.objects.in_bulk(wanted)
        return [
            Working(
                [
                    Term(sources[source_id], weight, stars)
                    for source_id, weight, stars in zip(ids, one.weights.tolist(), one.stars.tolist(), strict=False)
                    if source_id in sources
                ],
                len(one.sources) - len(ids),
                float(one.weights @ one.stars),
                float(one.weights.sum()),
            )
            for ids, one in zip(source_ids, found, strict=True)
        ]


def reason(method: Method, count: int) -> str:
    if method == Method.ITEM:
        text = ngettext("Rated like %(count)d film of yours", "Rated like %(count)d films of yours", count)
    else:
        text = ngettext("Rated by %(count)d member like you", "Rated by %(count)d members like you", count)
    return text % {"count": count}
