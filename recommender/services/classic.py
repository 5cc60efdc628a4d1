"""The three classic methods on the marks as they are this moment. Here a film's column is its primary key."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import ngettext

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from recommender.engine import classic
from recommender.engine.classic import NEIGHBOURS, Community, Method, Ratings
from recommender.engine.data import MAX_STARS, MIN_STARS
from recommender.services.cache import Cache
from recommender.services.changes import ChangeCounts, Snapshot
from recommender.services.choices import NO_FILTERS, FilmPick, Filters, Match
from recommender.services.marks import ABSENT, Ids
from recommender.services.trained import Trained
from recommender.services.users import UserContext
from recommender.services.well_liked import to_see_again

TERMS_SHOWN = 8
# How many ratings the item method may read for one request, which takes at most about half a second.
REQUEST_WORK_LIMIT = 300_000_000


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
class LiveRatings:
    """Everyone's public marks as of now: the model's snapshot, and the rows that have changed since."""

    member_ids: Ids
    community: Community
    changed: Snapshot


cached_ratings = Cache[LiveRatings]()


def live_ratings(trained: Trained | None) -> LiveRatings:
    """Call it after reading the users, so that it knows every film that they have marked."""
    counts = ChangeCounts.current(trained)
    last_film = Film.objects.order_by("-pk").values_list("pk", flat=True).first() or 0

    def refresh(earlier: LiveRatings | None) -> LiveRatings:
        snapshot = trained.snapshot if trained else Snapshot.take(counts, None)
        # Indexing the snapshot is the slow part, so it is done once for each model.
        stored = earlier.community.parts[0] if earlier else Ratings.of(snapshot.marks, columns_for(snapshot))
        rows = snapshot.counts.unchanged_rows(counts)
        changed = Snapshot.take(counts.where(rows == ABSENT), earlier.changed if earlier else None)
        rows[rows == ABSENT] = len(stored) + np.arange(len(changed.marks))
        film_count = max(last_film + 1, stored.film_count, columns_for(changed))
        parts = stored.widened(film_count), Ratings.of(changed.marks, film_count)
        return LiveRatings(counts.member_ids, Community(parts, rows), changed)

    version = counts.member_ids.tobytes(), counts.public_changes.tobytes(), last_film
    return cached_ratings.get(trained, version, refresh)


def columns_for(snapshot: Snapshot) -> int:
    return int(snapshot.marks.films.max(initial=0)) + 1


@dataclass(frozen=True)
class ClassicMethod:
    ratings: LiveRatings
    method: Method
    neighbours: int = NEIGHBOURS
    work_limit: float = REQUEST_WORK_LIMIT

    def films(self, users: Sequence[UserContext], *, limit: int, filters: Filters = NO_FILTERS) -> list[list[FilmPick]]:
        lists = [self.picks(user, self.predictions(user), limit, filters) for user in users]
        return [
            picks + to_see_again(user, filters, limit - len(picks)) for user, picks in zip(users, lists, strict=True)
        ]

    def explained_films(
        self, user: UserContext, *, limit: int, filters: Filters = NO_FILTERS
    ) -> tuple[list[FilmPick], list[Working]]:
        predictions = self.predictions(user)
        picks = self.picks(user, predictions, limit, filters)
        workings = self.workings(predictions, [pick.film.pk for pick in picks])
        return picks + to_see_again(user, filters, limit - len(picks)), workings

    def people(self, users: Sequence[UserContext], *, limit: int) -> list[list[Match]]:
        member_ids, lists = self.ratings.member_ids, []
        for user in users:
            suggestable = ~np.isin(member_ids, list(user.not_suggested))
            found = classic.nearest_members(self.ratings.community, user.marks, suggestable, self.method, limit=limit)
            columns = member_ids[found.rows], found.similarities, found.shared
            lists.append(list(map(Match, *(column.tolist() for column in columns))))
        return lists

    def stars(self, users: Sequence[UserContext], film_ids: Sequence[Sequence[int]]) -> list[list[float | None]]:
        lists = []
        for user, wanted in zip(users, film_ids, strict=True):
            stars = self.predictions(user).stars[list(wanted)].clip(MIN_STARS, MAX_STARS)
            lists.append([None if math.isnan(value) else value for value in stars.tolist()])
        return lists

    def predictions(self, user: UserContext) -> classic.Predictions:
        community, others = self.ratings.community, ~np.isin(self.ratings.member_ids, [user.member_id, *user.blocked])
        return classic.predict_films(
            community, user.marks, others, self.method, neighbours=self.neighbours, work_limit=self.work_limit
        )

    def picks(
        self, user: UserContext, predictions: classic.Predictions, limit: int, filters: Filters
    ) -> list[FilmPick]:
        allowed = filters.allowed(user, np.arange(self.ratings.community.film_count))
        film_ids, stars = classic.top_films(predictions, limit=limit, allowed=allowed)
        films = Film.objects.in_bulk(film_ids.tolist())
        return [
            FilmPick(films[film_id], predicted, reason(self.method, int(predictions.evidence[film_id])))
            for film_id, predicted in zip(film_ids.tolist(), stars.tolist(), strict=True)
            if film_id in films and films[film_id].listed
        ]

    def workings(self, predictions: classic.Predictions, film_ids: Sequence[int]) -> list[Working]:
        found = [classic.show_working(self.ratings.community, predictions, film_id) for film_id in film_ids]
        by_films, strongest = self.method == Method.ITEM, [one.sources[:TERMS_SHOWN] for one in found]
        source_ids = [(rows if by_films else self.ratings.member_ids[rows]).tolist() for rows in strongest]
        wanted = {source_id for ids in source_ids for source_id in ids}
        sources = Film.objects.in_bulk(wanted) if by_films else Member.objects.in_bulk(wanted)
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
