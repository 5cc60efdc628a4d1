"""Lists of films that are not one member's own: films alike, films for a first visit, films for a group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Viewer
from moviesite.db.bulk import integer_columns
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import Mark, Renown
from recommender.engine import ranking
from recommender.engine.data import Marks
from recommender.services.dismissals import hidden_films_of
from recommender.services.kinds import current_kinds
from recommender.services.marks import ABSENT, in_columns, positions, read_marks
from recommender.services.trained import Trained
from recommender.services.users import UserContext

FIRST_VISIT_FILMS = 200
MORE_AMONG_SERIES = 100


@dataclass(frozen=True)
class GroupPick:
    film_id: int
    predicted: list[float]  # stars: the user's, then each companion's


def similar_films(trained: Trained | None, film: Film, viewer: Viewer, *, limit: int) -> list[int]:
    if trained is None or (column := int(positions(trained.film_ids, film.pk))) == ABSENT:
        return []
    hidden = hidden_films_of(viewer)
    kinds, enough = current_kinds(trained), limit + len(hidden)
    for wanted in (enough, enough + MORE_AMONG_SERIES):
        alike = trained.film_ids[ranking.similar_films(trained.model.ranking, column, wanted)]
        if (is_film := kinds.films_among(alike)).all():
            break
    return [film_id for film_id in alike[is_film].tolist() if film_id not in hidden][:limit]


def first_visit_films(trained: Trained | None) -> list[int]:
    """Widely seen films that say much about a taste or, until a model can tell which, just the best known."""
    kinds = current_kinds(trained)
    if trained is None or (kinds.has_catalogue and trained.has_few_marks):
        best_known = Renown.objects.filter(Selection(AnonymousUser()).condition()).order_by("-popularity", "-pk")
        [found] = integer_columns(best_known.values_list("pk")[:FIRST_VISIT_FILMS])
    else:
        found = trained.film_ids[ranking.first_visit_films(trained.model.ranking, FIRST_VISIT_FILMS)]
    film_ids: list[int] = found[kinds.films_among(found)].tolist()
    return film_ids


def films_for_group(user: UserContext, companions: Sequence[Member], *, limit: int) -> list[GroupPick]:
    """Uses the user's own marks, and only the public ones of their companions. Anyone's "Not for me" holds."""
    if (trained := user.trained) is None:
        return []
    ids = np.array([companion.pk for companion in companions], np.int64)
    theirs = read_marks(Mark.objects.public(), np.sort(ids)).take(np.argsort(np.argsort(ids)))
    hidden = user.hidden_films | hidden_films_of(*companions)
    picks = ranking.group_films(
        trained.model.ranking,
        trained.model.stars,
        in_columns(Marks.stack(user.marks, theirs), trained.film_ids),
        limit=limit,
        allowed=user.kinds.films_among(trained.film_ids) & ~np.isin(trained.film_ids, list(hidden)),
    )
    return list(map(GroupPick, trained.film_ids[picks.films].tolist(), picks.predicted.T.tolist()))
