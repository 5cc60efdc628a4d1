"""Films for you, and predicted stars, by the default method."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from recommender.engine.ranking import NO_FILM, Suggestions, rank_films
from recommender.engine.stars import predict_stars, stars_for_pairs
from recommender.services.askers import Asker, by_recency, histories_of
from recommender.services.choices import NO_FILTERS, FilmPick, Filters
from recommender.services.marks import ABSENT, positions
from recommender.services.reasons import reason_text, with_reasons
from recommender.services.trained import Trained
from recommender.services.well_liked import to_see_again, well_liked

Listed = dict[int, float]  # predicted stars by film id, the best first


def films_for(asker: Asker, *, limit: int, filters: Filters = NO_FILTERS) -> list[FilmPick]:
    return with_reasons([asker], choose_films([asker], limit=limit, filters=filters))[0]


def choose_films(askers: Sequence[Asker], *, limit: int, filters: Filters, workers: int = 1) -> list[list[FilmPick]]:
    """Full lists while films remain: from the stored panels, by folding the member in, or else well-liked films.

    The model's picks have no reason yet.
    """
    lists = list_each(askers, limit, filters, workers)
    # The model may still know a film that has been unlisted since.
    films = {pk: film for pk, film in by_id(Film, set().union(*lists)).items() if film.listed}
    chosen = []
    for asker, listed in zip(askers, lists, strict=True):
        picks = [FilmPick(films[film_id], stars) for film_id, stars in listed.items() if film_id in films]
        if len(picks) < limit:
            extra = well_liked(asker, filters, limit - len(picks), {pick.film.pk for pick in picks})
            more = by_id(Film, extra)
            picks += [FilmPick(more[pk], None, reason_text(reason)) for pk, reason in extra.items() if pk in more]
        chosen.append(picks + to_see_again(asker, filters, limit - len(picks)))
    return chosen


def list_each(askers: Sequence[Asker], limit: int, filters: Filters, workers: int) -> list[Listed]:
    trained = askers[0].trained if askers else None
    if trained is None:
        return [{} for _ in askers]
    lists, together = {}, []
    for asker in askers:
        if filters == NO_FILTERS and (stored := stored_films(asker, trained, limit)):
            lists[asker.member_id] = stored
        elif filters == NO_FILTERS and not asker.hidden_films:
            together.append(asker)
        else:
            lists |= fold_in([asker], trained, limit, filters, filters.allowed(asker, trained.film_ids), 1)
    for group in by_recency(together):
        lists |= fold_in(group, trained, limit, filters, None, workers)
    return [lists[asker.member_id] for asker in askers]


def stored_films(asker: Asker, trained: Trained, limit: int) -> Listed | None:
    """None, where the stored panel will not do."""
    row = asker.stored_row(trained)
    if row is None or asker.just_rated:
        return None
    stored = read_row(trained.panels.films, row, trained)
    shown = [(film_id, stars) for film_id, stars in stored.items() if film_id not in asker.hidden_films]
    return dict(shown[:limit]) if len(shown) >= limit else None


def fold_in(
    askers: Sequence[Asker],
    trained: Trained,
    limit: int,
    filters: Filters,
    allowed: NDArray[np.bool_] | None,
    workers: int,
) -> dict[int, Listed]:
    suggestions = rank_films(
        trained.model.ranking,
        trained.model.stars,
        histories_of(askers, trained),
        just_rated=askers[0].just_rated,
        limit=limit,
        allowed=allowed,
        include_wished=filters.wished_only,
        obscurity=filters.obscurity,
        tastes=askers[0].tastes if len(askers) == 1 else None,
        workers=workers,
    )
    return {asker.member_id: read_row(suggestions, row, trained) for row, asker in enumerate(askers)}


def read_row(suggestions: Suggestions, row: int, trained: Trained) -> Listed:
    listed = suggestions.films[row] != NO_FILM
    film_ids = trained.film_ids[suggestions.films[row, listed]]
    return dict(zip(film_ids.tolist(), suggestions.predicted[row, listed].tolist(), strict=True))


def stars_for_each(
    askers: Sequence[Asker], film_ids: Sequence[Sequence[int]], *, workers: int = 1
) -> list[list[float | None]]:
    """Each asker's predicted stars for their own list of films. None where the model does not know the film yet."""
    trained = askers[0].trained if askers else None
    if trained is None:
        return [[None] * len(wanted) for wanted in film_ids]
    lengths = [len(wanted) for wanted in film_ids]
    rows = np.repeat(np.arange(len(askers)), lengths)
    columns = positions(trained.film_ids, [film_id for wanted in film_ids for film_id in wanted])
    histories = histories_of(askers, trained)
    stars, known = np.full(len(columns), None), columns != ABSENT
    stars[known] = predict_stars(trained.model.stars, histories, rows[known], columns[known], workers=workers)
    return [part.tolist() for part in np.split(stars, np.cumsum(lengths)[:-1])]


def stars_for(asker: Asker, film: Film) -> float | None:
    if (trained := asker.trained) is None or (column := int(positions(trained.film_ids, film.pk))) == ABSENT:
        return None
    return float(stars_for_pairs(trained.model.stars, asker.tastes, [0], [column])[0])
