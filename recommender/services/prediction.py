"""Films for you, and predicted stars, by the default method."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from recommender.engine.ranking import NO_FILM, Suggestions, recommend_films
from recommender.engine.stars import predict_stars, stars_for_pairs
from recommender.services.cache import Cache
from recommender.services.choices import NO_FILTERS, FilmPick, Filters
from recommender.services.marks import ABSENT, positions
from recommender.services.own_marks import USERS_CACHED
from recommender.services.reasons import with_reasons
from recommender.services.trained import Trained
from recommender.services.users import UserContext, histories_of, split_by_just_rated
from recommender.services.well_liked import to_see_again, well_liked

Listed = dict[int, float]  # predicted stars by film id, the best first

recent_lists = Cache[Listed](USERS_CACHED)


def films_for(user: UserContext, *, limit: int, filters: Filters = NO_FILTERS) -> list[FilmPick]:
    return with_reasons([user], choose_films([user], limit=limit, filters=filters))[0]


def choose_films(
    users: Sequence[UserContext], *, limit: int, filters: Filters, workers: int = 1
) -> list[list[FilmPick]]:
    """Full lists while films remain: from the stored panels, by folding the member in, or else well-liked films.

    Most picks have no reason yet.
    """
    lists = list_each(users, limit, filters, workers)
    # The model may still know a film that has been unlisted since.
    films = {pk: film for pk, film in by_id(Film, set().union(*lists)).items() if film.listed}
    chosen = []
    for user, listed in zip(users, lists, strict=True):
        picks = [FilmPick(films[film_id], stars) for film_id, stars in listed.items() if film_id in films]
        if len(picks) < limit:
            extra = well_liked(user, filters, limit - len(picks), {pick.film.pk for pick in picks})
            more = by_id(Film, extra)
            picks += [FilmPick(more[pk], None, standing=reason) for pk, reason in extra.items() if pk in more]
        chosen.append(picks + to_see_again(user, filters, limit - len(picks)))
    return chosen


def list_each(users: Sequence[UserContext], limit: int, filters: Filters, workers: int) -> list[Listed]:
    trained = users[0].trained if users else None
    if trained is None:
        return [{} for _ in users]
    lists: dict[int, Listed] = {}
    together = []
    for user in users:
        if user.kinds.has_catalogue and trained.has_few_marks and not user.scores:
            lists[user.member_id] = {}  # the catalogue's own order says more than the model can
        elif filters == NO_FILTERS and (stored := stored_films(user, trained, limit)):
            lists[user.member_id] = stored
        elif filters == NO_FILTERS and len(users) == 1:
            lists[user.member_id] = latest_list(user, trained, limit)
        elif filters == NO_FILTERS and not user.hidden_films:
            together.append(user)
        else:
            lists |= fold_in([user], trained, limit, filters, filters.allowed(user, trained.film_ids), 1)
    for group in split_by_just_rated(together):
        lists |= fold_in(group, trained, limit, filters, group[0].kinds.films_among(trained.film_ids), workers)
    return [lists[user.member_id] for user in users]


def latest_list(user: UserContext, trained: Trained, limit: int) -> Listed:
    """A page's one member is likely to ask again before they next mark a film."""

    def fold_in_again(_outdated: Listed | None) -> Listed:
        is_film = user.kinds.films_among(trained.film_ids)
        allowed = NO_FILTERS.allowed(user, trained.film_ids) if user.hidden_films else is_film
        return fold_in([user], trained, limit, NO_FILTERS, allowed, 1)[user.member_id]

    version = user.changes, user.just_rated, user.hidden_films, user.kinds.change, limit
    return recent_lists.get(trained, version, fold_in_again, key=user.member_id)


def stored_films(user: UserContext, trained: Trained, limit: int) -> Listed | None:
    """None, where the stored panel will not do."""
    row = user.stored_row(trained)
    if row is None or user.just_rated:
        return None
    stored = read_row(trained.panels.films, row, trained)
    films = compress(stored.items(), user.kinds.films_among(np.array(list(stored), np.int64)))
    shown = [(film_id, stars) for film_id, stars in films if film_id not in user.hidden_films]
    return dict(shown[:limit]) if len(shown) >= limit else None


def fold_in(
    users: Sequence[UserContext],
    trained: Trained,
    limit: int,
    filters: Filters,
    allowed: NDArray[np.bool_],
    workers: int,
) -> dict[int, Listed]:
    suggestions = recommend_films(
        trained.model.ranking,
        trained.model.stars,
        histories_of(users, trained),
        just_rated=users[0].just_rated,
        limit=limit,
        allowed=allowed,
        include_wished=filters.wished_only,
        obscurity=filters.obscurity,
        user_factors=users[0].user_factors if len(users) == 1 else None,
        workers=workers,
    )
    return {user.member_id: read_row(suggestions, row, trained) for row, user in enumerate(users)}


def read_row(suggestions: Suggestions, row: int, trained: Trained) -> Listed:
    listed = suggestions.films[row] != NO_FILM
    film_ids = trained.film_ids[suggestions.films[row, listed]]
    return dict(zip(film_ids.tolist(), suggestions.predicted[row, listed].tolist(), strict=True))


def stars_for_each(
    users: Sequence[UserContext], film_ids: Sequence[Sequence[int]], *, workers: int = 1
) -> list[list[float | None]]:
    """Each user's predicted stars for their own list of films. None where the model does not know the film yet."""
    trained = users[0].trained if users else None
    if trained is None:
        return [[None] * len(wanted) for wanted in film_ids]
    lengths = [len(wanted) for wanted in film_ids]
    rows = np.repeat(np.arange(len(users)), lengths)
    columns = positions(trained.film_ids, [film_id for wanted in film_ids for film_id in wanted])
    histories = histories_of(users, trained)
    stars, known = np.full(len(columns), None), columns != ABSENT
    stars[known] = predict_stars(trained.model.stars, histories, rows[known], columns[known], workers=workers)
    return [part.tolist() for part in np.split(stars, np.cumsum(lengths)[:-1])]


def stars_for(user: UserContext, film: Film) -> float | None:
    if (trained := user.trained) is None or (column := int(positions(trained.film_ids, film.pk))) == ABSENT:
        return None
    return float(stars_for_pairs(trained.model.stars, user.user_factors, [0], [column])[0])
