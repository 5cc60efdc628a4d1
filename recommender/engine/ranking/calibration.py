"""Make a list reflect the member's own mix of films, after Steck, "Calibrated Recommendations" (2018).

A ranker's best guesses lean to what everyone likes, and to the member's largest interest. So a film is held back if
it is unlike the films that they liked, and a smaller interest that the list would miss gets a place.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import Floats, Labels, Marks
from recommender.engine.ranking.histories import LIKING, Films
from recommender.engine.ranking.signals.base import Training
from recommender.engine.ranking.signals.niches import eras_of
from recommender.engine.rows import places_in_runs, rows_of

# What each kind of fact adds to the squared distance between two films: for labels, when they share none.
GENRE_DISTANCE, COUNTRY_DISTANCE, THEME_DISTANCE, ERA_DISTANCE, FAME_DISTANCE = 1.6, 1.8, 0.6, 4.0, 0.15
DIMENSIONS = 20  # for each kind of label
LABELS_PER_FILM = 8

SAMPLE = 32  # a member's latest liked films stand for their taste
MARKS_TO_SHOW_A_TASTE = (2, 8)  # from no evidence to enough
# A long history tells the ranker more, and the sample shows less of it, so its list may stray further.
SHORT_AND_LONG, LEAST_FITS = (20, 60), (0.85, 0.35)
# Each film counts as only this alike to itself. With 0, anything would fit a taste of a few unrelated films.
NEAR_LIKENESS = 0.25
PENALTY_PER_MISFIT, MISFIT_DAMPING = 4.0, 0.05

PAGE = 10
INTEREST_PLACES = (6, 8)  # counted from 0
LEAST_INTEREST = 2  # liked films
SHARE_DUE = 0.7  # of an interest's share of the sample
FURTHEST_PROMOTION = 4.0


@dataclass(frozen=True)
class FilmMap:
    points: Floats  # films by dimensions. Two films are alike by exp(-squared distance).
    labels: NDArray[np.int32]  # each film's genres, countries and themes, numbered together from 1 and padded with 0
    label_count: int
    is_placed: NDArray[np.bool_]  # it has a country. A genre and a year alone say too little to overrule the ranker.

    @classmethod
    def fit(cls, training: Training) -> Self:
        facts = training.data.facts
        weighted = (facts.genres, GENRE_DISTANCE), (facts.countries, COUNTRY_DISTANCE), (facts.themes, THEME_DISTANCE)
        kinds = [(labels, distance) for labels, distance in weighted if labels is not None and labels.count]
        fame = np.zeros(len(facts)) if facts.fame is None else facts.fame
        points = [
            *(embed(labels) * (distance / 2) ** 0.5 for labels, distance in kinds),
            centred(eras_of(training)) * ERA_DISTANCE**0.5,
            centred(np.where(fame > 0, fame, np.nan)) * FAME_DISTANCE**0.5,
        ]
        table, filled, count = np.zeros((len(facts), LABELS_PER_FILM), np.int32), np.zeros(len(facts), np.int64), 1
        for labels, _distance in kinds:
            films = rows_of(labels.starts)
            places = filled[films] + places_in_runs(films)
            fits = places < LABELS_PER_FILM
            table[films[fits], places[fits]] = count + labels.labels[fits]
            filled, count = filled + np.diff(labels.starts), count + labels.count
        return cls(np.column_stack(points).astype(np.float32), table, count, np.diff(facts.countries.starts) > 0)


def embed(labels: Labels) -> Floats:
    """A unit vector for each film that has labels, along their principal components. A rare label counts for more."""
    film_count = len(labels.starts) - 1
    rarity = np.log1p(film_count / np.bincount(labels.labels)[labels.labels]).astype(np.float32)
    matrix = sparse.csr_array((rarity, labels.labels, labels.starts), (film_count, labels.count))
    vectors = matrix @ np.linalg.eigh((matrix.T @ matrix).toarray()).eigenvectors[:, -DIMENSIONS:]
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3))


def centred(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """An unknown value, NaN, is taken to be the mean."""
    known = ~np.isnan(values)
    return np.where(known, values - values[known].sum() / max(known.sum(), 1), 0)


@dataclass(frozen=True)
class Tastes:
    films: Films  # rows by SAMPLE
    shares: Floats  # of each of those films in its row's taste, or 0 where the row has run out
    counts: NDArray[np.int64]  # of all the placed films that each row liked

    @classmethod
    def of(cls, film_map: FilmMap, histories: Marks) -> Self:
        liked = histories.where((LIKING[histories.scores] >= 0.5) & film_map.is_placed[histories.films])
        films, weights = np.zeros((len(liked), SAMPLE), np.int32), np.zeros((len(liked), SAMPLE), np.float32)
        rows, places = np.nonzero(np.arange(SAMPLE) < liked.lengths[:, None])
        marks = liked.starts[rows + 1] - 1 - places
        films[rows, places], weights[rows, places] = liked.films[marks], LIKING[liked.scores[marks]]
        return cls(films, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-6), liked.lengths)


def misfit_penalties(film_map: FilmMap, tastes: Tastes, candidates: Films) -> Floats:
    """For candidates that are less like the member's films than those are like each other, by kernel density."""
    if not tastes.counts.any():
        return np.zeros(candidates.shape, np.float32)
    own = film_map.points.take(tastes.films, axis=0)
    among_own = likeness(own, own)
    among_own[:, np.arange(SAMPLE), np.arange(SAMPLE)] = NEAR_LIKENESS
    shares = tastes.shares[..., None]
    usual = (shares * (among_own @ shares)).sum(axis=1)
    fits = (likeness(film_map.points.take(candidates, axis=0), own) @ shares)[..., 0] / (usual + np.float32(1e-6))
    least = np.interp(tastes.counts, SHORT_AND_LONG, LEAST_FITS).astype(np.float32)[:, None]
    trust = np.interp(tastes.counts, MARKS_TO_SHOW_A_TASTE, (0, 1)).astype(np.float32)[:, None]
    misfits: Floats = np.log((least + MISFIT_DAMPING) / (np.minimum(fits, least) + MISFIT_DAMPING))
    return PENALTY_PER_MISFIT * trust * misfits


def likeness(left: Floats, right: Floats) -> Floats:
    """For each row, its `left` points by its `right` points."""
    exponents: Floats = left @ np.multiply(right.transpose(0, 2, 1), 2, order="C")
    exponents -= np.einsum("rpd,rpd->rp", left, left)[..., None]
    exponents -= np.einsum("rpd,rpd->rp", right, right)[:, None]
    return np.exp(exponents, out=exponents)


def make_room_for_interests(
    film_map: FilmMap, tastes: Tastes, candidates: Films, merits: Floats, order: NDArray[np.intp]
) -> None:
    """Move up in `order` the best film of the genre, country or theme that the first page falls most short of."""
    if not tastes.counts.any() or order.shape[1] <= PAGE:
        return
    rows, own = np.arange(len(order))[:, None], film_map.labels.take(tastes.films, axis=0)
    due = PAGE * SHARE_DUE * count_labels(film_map, own, tastes.shares)
    due[count_labels(film_map, own, tastes.shares > 0) < LEAST_INTEREST] = 0
    due[:, 0] = 0
    for place in INTEREST_PLACES:
        page = film_map.labels.take(candidates[rows, order[:, :PAGE]], axis=0)
        shortfalls = due / (1 + count_labels(film_map, page, np.ones(page.shape[:2])))
        short = np.flatnonzero(shortfalls.max(axis=1) >= 1)
        rest, wanted = order[short, PAGE:], shortfalls[short].argmax(axis=1).astype(np.int32)
        labels = film_map.labels.take(candidates[short[:, None], rest], axis=0)
        serves = labels.reshape(len(short), rest.shape[1] * LABELS_PER_FILM) == wanted[:, None]
        sources = PAGE + serves.argmax(axis=1) // LABELS_PER_FILM
        slots, least = order[short, sources], merits[short, order[short, PAGE - 1]] - FURTHEST_PROMOTION
        found = serves.any(axis=1) & (merits[short, slots] > least)
        for row, source, slot in zip(short[found], sources[found], slots[found], strict=True):
            order[row, place + 1 : source + 1] = order[row, place:source]
            order[row, place] = slot


def count_labels(film_map: FilmMap, labels: NDArray[np.int32], weights: NDArray[np.generic]) -> NDArray[np.float64]:
    """Rows by labels: the summed weights of the films that have each label."""
    shape = len(labels), film_map.label_count
    cells = np.arange(shape[0])[:, None, None] * shape[1] + labels
    sums = np.bincount(cells.ravel(), weights.repeat(LABELS_PER_FILM), shape[0] * shape[1])
    return np.asarray(sums, np.float64).reshape(shape)
