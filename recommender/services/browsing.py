"""Lists of films that are not one member's own: films alike, films for a first visit, films for a group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Viewer
from moviesite.ratings.models import Mark
from recommender.engine import ranking
from recommender.engine.data import Marks
from recommender.services.dismissals import hidden_films_of
from recommender.services.marks import ABSENT, in_columns, positions, read_marks
from recommender.services.trained import Trained
from recommender.services.users import UserContext

FIRST_VISIT_FILMS = 200


@dataclass(frozen=True)
class GroupPick:
    film_id: int
    predicted: list[float]  # stars: the user's, then each companion's


def similar_films(trained: Trained | None, film: Film, viewer: Viewer, *, limit: int) -> list[int]:
    if trained is None or (column := int(positions(trained.film_ids, film.pk))) == ABSENT:
        return []
    hidden = hidden_films_of(viewer)
    columns = ranking.similar_films(trained.model.ranking, column, limit + len(hidden))
    return [film_id for film_id in trained.film_ids[columns].tolist() if film_id not in hidden][:limit]


def first_visit_films(trained: Trained | None) -> list[int]:
    """Widely seen films that say much about a taste or, with no model, just the most rated."""
    if trained is None:
        most_rated = Film.objects.listed().filter(site_score__isnull=False).order_by("-site_score__count", "pk")
        return list(most_rated.values_list("pk", flat=True)[:FIRST_VISIT_FILMS])
    film_ids: list[int] = trained.film_ids[ranking.first_visit_films(trained.model.ranking, FIRST_VISIT_FILMS)].tolist()
    return film_ids


def films_for_group(user: UserContext, companions: Sequence[Member], *, limit: int) -> list[GroupPick]:
    """Uses the user's own marks, and only the public ones of their companions. Anyone's "Not for me" holds."""
    if (trained := user.trained) is None:
        return []
    ids = np.array([companion.pk for companion in companions], np.int64)
    theirs = read_marks(Mark.objects.public(), np.sort(ids)).take(np.argsort(np.argsort(ids)))
    picks = ranking.group_films(
        trained.model.ranking,
        trained.model.stars,
        in_columns(Marks.stack(user.marks, theirs), trained.film_ids),
        limit=limit,
        allowed=~np.isin(trained.film_ids, list(user.hidden_films | hidden_films_of(*companions))),
    )
    return list(map(GroupPick, trained.film_ids[picks.films].tolist(), picks.predicted.T.tolist()))
