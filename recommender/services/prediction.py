"""Films for you, and predicted stars, by the default method."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moviesite.catalog.models import Film
from moviesite.prepared import by_id
from recommender.engine.data import Marks
from recommender.engine.ranking import NO_FILM, Reason, Suggestions, explain, rank_films
from recommender.engine.stars import predict_stars, stars_for_pairs
from recommender.services.askers import Asker
from recommender.services.choices import NO_FILTERS, FilmPick, Filters
from recommender.services.marks import ABSENT, in_columns, positions
from recommender.services.reasons import reason_text
from recommender.services.trained import Trained
from recommender.services.well_liked import well_liked


class Listed(NamedTuple):
    columns: NDArray[np.int32]
    predicted: NDArray[np.float32]


class Ranked(NamedTuple):
    film_id: int
    predicted: float | None
    reason: Reason
    because: list[int]


def films_for(asker: Asker, *, limit: int, filters: Filters = NO_FILTERS) -> list[FilmPick]:
    return films_for_each([asker], limit=limit, filters=filters)[0]


def films_for_each(
    askers: Sequence[Asker], *, limit: int, filters: Filters = NO_FILTERS, workers: int = 1
) -> list[list[FilmPick]]:
    """Full lists while films remain: from the stored panels, by folding the member in, or else well-liked films."""
    lists = rank_each(askers, limit, filters, workers)
    named = {film_id for ranked in lists for entry in ranked for film_id in (entry.film_id, *entry.because)}
    films = by_id(Film, named)
    picks = []
    for asker, ranked in zip(askers, lists, strict=True):
        ranked = [entry for entry in ranked if entry.film_id in films]
        if len(ranked) < limit:
            extra = well_liked(asker, filters, limit - len(ranked), {entry.film_id for entry in ranked})
            films |= by_id(Film, extra)
            ranked += [Ranked(film_id, None, reason, []) for film_id, reason in extra.items()]
        picks.append([pick(entry, asker, films) for entry in ranked])
    return picks


def pick(entry: Ranked, asker: Asker, films: dict[int, Film]) -> FilmPick:
    because = [(films[named], asker.scores[named]) for named in entry.because if named in films]
    return FilmPick(films[entry.film_id], entry.predicted, reason_text(entry.reason, because))


def rank_each(askers: Sequence[Asker], limit: int, filters: Filters, workers: int) -> list[list[Ranked]]:
    trained = askers[0].trained if askers else None
    if trained is None:
        return [[] for _ in askers]
    ranked: dict[int, list[Ranked]] = {}
    for just_rated in {asker.just_rated for asker in askers}:
        group = [asker for asker in askers if asker.just_rated == just_rated]
        ranked |= add_reasons(group, list_each(group, trained, limit, filters, workers), trained, workers)
    return [ranked[asker.member_id] for asker in askers]


def list_each(askers: Sequence[Asker], trained: Trained, limit: int, filters: Filters, workers: int) -> list[Listed]:
    lists, together = {}, []
    for asker in askers:
        if filters == NO_FILTERS and (stored := stored_films(asker, trained, limit)):
            lists[asker.member_id] = stored
        elif filters == NO_FILTERS and not asker.hidden_films:
            together.append(asker)
        else:
            lists |= fold_in([asker], trained, limit, filters, filters.allowed(asker, trained.film_ids), 1)
    if together:
        lists |= fold_in(together, trained, limit, filters, None, workers)
    return [lists[asker.member_id] for asker in askers]


def stored_films(asker: Asker, trained: Trained, limit: int) -> Listed | None:
    """None, where the stored panel will not do."""
    row = asker.stored_row(trained)
    if row is None or asker.just_rated:
        return None
    stored = read_row(trained.panels.films, row)
    shown = [film_id not in asker.hidden_films for film_id in trained.film_ids[stored.columns].tolist()]
    return Listed(stored.columns[shown][:limit], stored.predicted[shown][:limit]) if sum(shown) >= limit else None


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
    return {asker.member_id: read_row(suggestions, row) for row, asker in enumerate(askers)}


def histories_of(askers: Sequence[Asker], trained: Trained) -> Marks:
    if len(askers) == 1:
        return askers[0].history
    return in_columns(Marks.stack(*(asker.marks for asker in askers)), trained.film_ids)


def read_row(suggestions: Suggestions, row: int) -> Listed:
    listed = suggestions.films[row] != NO_FILM
    return Listed(suggestions.films[row, listed], suggestions.predicted[row, listed])


def add_reasons(
    askers: Sequence[Asker], lists: list[Listed], trained: Trained, workers: int
) -> dict[int, list[Ranked]]:
    """Reasons are never stored: most panels are not looked at, and "popular now" goes by the real clock."""
    films = np.full((len(lists), max(len(listed.columns) for listed in lists)), NO_FILM, np.int32)
    for row, listed in zip(films, lists, strict=True):
        row[: len(listed.columns)] = listed.columns
    histories, just_rated = histories_of(askers, trained), askers[0].just_rated
    reasons = explain(
        trained.model.ranking, histories, films, just_rated=just_rated, now=int(time.time()), workers=workers
    )
    because = np.where(reasons.because == NO_FILM, ABSENT, trained.film_ids[reasons.because]).tolist()
    return {
        asker.member_id: [
            Ranked(film_id, predicted, Reason(kind), [film_id for film_id in named if film_id != ABSENT])
            for film_id, predicted, kind, named in zip(
                trained.film_ids[listed.columns].tolist(), listed.predicted.tolist(), kinds, causes, strict=False
            )
        ]
        for asker, listed, kinds, causes in zip(askers, lists, reasons.kinds.tolist(), because, strict=True)
    }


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
