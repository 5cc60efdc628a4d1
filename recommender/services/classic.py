"""The three classic methods on the marks as they are this moment. Here a film's column is its primary key."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from django.utils.translation import ngettext
from numpy.typing import NDArray

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from moviesite.ratings.models import Mark
from recommender.engine import classic
from recommender.engine.classic import NEIGHBOURS, Community, Method
from recommender.engine.data import MAX_STARS, MIN_STARS
from recommender.services.choices import NO_FILTERS, FilmPick, Filters, Match
from recommender.services.ledgers import current_standing
from recommender.services.marks import ABSENT, Ids, positions, read_marks
from recommender.services.snapshots import Snapshot, Standing
from recommender.services.trained import Trained, kept_with
from recommender.services.users import UserContext
from recommender.services.well_liked import to_see_again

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
    standing: Standing
    community: Community

    @classmethod
    def read(cls, trained: Trained | None, *, workers: int = 1) -> "Classic":
        """Read it after the users, so that it knows every film that they have marked."""
        if trained is None:
            return cls.of(Snapshot.take(Standing.read(), None), workers)
        latest = kept_with(trained, f"classic on {workers}", lambda: Latest(cls.of(trained.snapshot, workers)))
        with latest.lock:
            latest.classic = latest.classic.caught_up(current_standing(trained))
            return latest.classic

    @classmethod
    def of(cls, snapshot: Snapshot, workers: int) -> "Classic":
        count = max(film_count(), int(snapshot.marks.films.max(initial=0)) + 1)
        return cls(snapshot.standing, Community(snapshot.marks, count, workers=workers))

    def caught_up(self, standing: Standing) -> "Classic":
        """Reads the marks of those who have changed any, and nobody else's."""
        changed, count = self.standing.unchanged_rows(standing) == ABSENT, film_count()
        if not changed.any() and len(changed) == len(self.community) and count <= self.community.film_count:
            return self
        marks = read_marks(Mark.objects.public(), standing.member_ids[changed])
        rows = positions(self.member_ids, standing.member_ids)
        return Classic(standing, self.community.updated(rows, changed, marks, count))

    @property
    def member_ids(self) -> Ids:
        return self.standing.member_ids

    def others(self, user: UserContext) -> NDArray[np.bool_]:
        return ~np.isin(self.member_ids, [user.member_id, *user.blocked])

    def people(self, user: UserContext, method: Method, *, limit: int) -> list[Match]:
        suggestable = ~np.isin(self.member_ids, list(user.not_suggested))
        rows, similarities, shared = classic.nearest_members(
            self.community, user.marks, suggestable, method, limit=limit
        )
        return list(map(Match, self.member_ids[rows].tolist(), similarities.tolist(), shared.tolist()))

    def predictions(self, user: UserContext, method: Method, neighbours: int) -> classic.Predictions:
        return classic.predict_films(self.community, user.marks, self.others(user), method, neighbours=neighbours)

    def stars(self, user: UserContext, method: Method, film_ids: Sequence[int], neighbours: int) -> list[float | None]:
        stars = self.predictions(user, method, neighbours).stars[list(film_ids)].clip(MIN_STARS, MAX_STARS)
        return [None if np.isnan(value) else value for value in stars.tolist()]

    def films(
        self,
        user: UserContext,
        method: Method,
        *,
        limit: int,
        filters: Filters = NO_FILTERS,
        neighbours: int = NEIGHBOURS,
    ) -> list[FilmPick]:
        picks = self.picks(user, method, self.predictions(user, method, neighbours), limit, filters)
        return picks + to_see_again(user, filters, limit - len(picks))

    def films_with_workings(
        self,
        user: UserContext,
        method: Method,
        *,
        limit: int,
        filters: Filters = NO_FILTERS,
        neighbours: int = NEIGHBOURS,
    ) -> tuple[list[FilmPick], list[Working]]:
        predictions = self.predictions(user, method, neighbours)
        picks = self.picks(user, method, predictions, limit, filters)
        workings = self.workings(method, predictions, [pick.film.pk for pick in picks])
        return picks + to_see_again(user, filters, limit - len(picks)), workings

    def picks(
        self, user: UserContext, method: Method, predictions: classic.Predictions, limit: int, filters: Filters
    ) -> list[FilmPick]:
        allowed = filters.allowed(user, np.arange(self.community.film_count))
        film_ids, stars = classic.top_films(predictions, limit=limit, allowed=allowed)
        films = by_id(Film, film_ids.tolist())
        return [
            FilmPick(films[film_id], predicted, reason(method, int(predictions.evidence[film_id])))
            for film_id, predicted in zip(film_ids.tolist(), stars.tolist(), strict=True)
            if film_id in films and films[film_id].listed
        ]

    def workings(self, method: Method, predictions: classic.Predictions, film_ids: Sequence[int]) -> list[Working]:
        found = classic.show_working(self.community, predictions, film_ids)
        strongest = [one.sources[:TERMS_SHOWN] for one in found]
        source_ids = [(rows if method == Method.ITEM else self.member_ids[rows]).tolist() for rows in strongest]
        wanted = {source_id for ids in source_ids for source_id in ids}
        sources = by_id(Film, wanted) if method == Method.ITEM else by_id(Member, wanted)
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


@dataclass
class Latest:
    classic: Classic
    lock: threading.Lock = field(default_factory=threading.Lock)


def film_count() -> int:
    return (Film.objects.order_by("-pk").values_list("pk", flat=True).first() or 0) + 1


def reason(method: Method, count: int) -> str:
    if method == Method.ITEM:
        text = ngettext("Rated like %(count)d film of yours", "Rated like %(count)d films of yours", count)
    else:
        text = ngettext("Rated by %(count)d member like you", "Rated by %(count)d members like you", count)
    return text % {"count": count}
