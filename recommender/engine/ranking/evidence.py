"""Turn histories and candidate films into a blend's features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNDATED, Marks
from recommender.engine.kernels.simd import LANES, add_scaled, larger, load, store, zeros
from recommender.engine.ranking.ease import PackedEase, lift_candidates
from recommender.engine.ranking.features import (
    ABSENCE,
    BY_AUDIENCE,
    BY_EASE,
    BY_FANS,
    BY_SEQUENCE,
    CONTEXT_COUNT,
    FEATURE_COUNT,
    RECIPES,
    SEASON_SIZE,
    SIZE,
    SOURCE_COUNT,
)
from recommender.engine.ranking.history import PackedMarks, Places, marks_in_head, pack, traits_of_marks
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.shortlist import NO_FILM
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import STANDING_COUNT
from recommender.engine.ranking.weights import NO_MARK, SEASON, WHOLE, latest_moment, weigh_history
from recommender.engine.rows import Packed
from recommender.engine.threads import fast_kernel

# A history of one lukewarm mark should say less than one of a loved film.
SUM_DAMPING, SQUARES_DAMPING = 0.5, 0.5


@dataclass(frozen=True)
class Evidence:
    features: NDArray[np.float32]  # queries by candidates by FEATURE_COUNT
    context: NDArray[np.float32]  # queries by CONTEXT_COUNT


def gather_evidence(
    signals: Signals,
    histories: Marks,
    candidates: NDArray[np.int32],
    *,
    rows: NDArray[np.intp] | None = None,
    without: NDArray[np.intp] | None = None,
) -> Evidence:
    """Query q asks about `candidates[q]` for history `rows[q]`, less its mark at place `without[q]`.

    By default there is one query for each whole history. Equal queries in a run share their preparation.
    """
    standing = signals.standing
    personal = np.zeros((*candidates.shape, len(RECIPES)), np.float32)
    context = np.zeros((len(candidates), CONTEXT_COUNT), np.float32)
    sum_evidence(
        pack(histories),
        np.arange(len(candidates)) if rows is None else rows,
        np.full(len(candidates), NO_MARK) if without is None else without,
        candidates,
        (standing.table, standing.usual_stars, standing.newest),
        signals.ease.packed,
        signals.links.packed,
        signals.fans.packed,
        signals.traits.of_films.packed,
        signals.traits.kinds,
        RECIPES,
        personal,
        context,
    )
    features = np.zeros((*candidates.shape, FEATURE_COUNT), np.float32)
    features[..., : len(RECIPES)] = np.arcsinh(personal, out=personal)
    if signals.film_count:
        features[..., len(RECIPES) :] = standing.table.take(candidates, axis=0)[..., :STANDING_COUNT]
    return Evidence(features, context)


@fast_kernel
def sum_evidence(
    histories: PackedMarks,
    rows: NDArray[np.intp],
    without: NDArray[np.intp],
    candidates: NDArray[np.int32],
    standing: tuple[NDArray[np.float32], NDArray[np.float32], int],
    ease: PackedEase,
    links: Packed,
    fans: Packed,
    traits: Packed,
    kinds: NDArray[np.int32],
    recipes: NDArray[np.int32],
    personal: NDArray[np.float32],
    context: NDArray[np.float32],
) -> None:
    """A mark's views are the lanes of one vector, so each source sums all of them at once."""
    starts, all_films, scores, moments = histories
    table, usual_stars, newest = standing
    places, by_ease = ease[1], np.empty((candidates.shape[1], LANES), np.float32)
    link_starts, link_films, link_values = links
    fan_starts, fan_films, fan_weights = fans
    trait_starts, trait_labels, trait_weights = traits
    mark_of, hits = np.full(len(places), NO_MARK, np.int32), np.empty(len(places) + 1, np.uint64)
    profile = np.zeros((len(kinds), LANES), np.float32)
    sums, factors = np.zeros((SOURCE_COUNT, LANES), np.float32), np.zeros(len(recipes), np.float32)

    query = 0
    while query < len(rows):
        row, first_query = rows[query], query
        span = slice(starts[row], starts[row + 1])
        films = all_films[span]
        views = np.empty((len(films), LANES), np.float32)
        head_marks, head_places = marks_in_head(films, places)
        own_marks, own_traits, own_weights = traits_of_marks(films, traits)
        for mark in range(len(films)):
            mark_of[films[mark]] = mark

        while query < len(rows) and rows[query] == row:
            if query == first_query or without[query] != without[query - 1]:
                weigh_history(films, scores[span], moments[span], usual_stars, without[query], views)
                latest = latest_moment(moments[span], without[query])
                absence = max(newest - latest, 0) / DAY if latest != UNDATED else 0.0
                summarise_history(films, views, table, absence, recipes, factors, context[query])
                profile_traits(own_marks, own_traits, own_weights, views, profile)
            else:
                for column in range(CONTEXT_COUNT):
                    context[query, column] = context[query - 1, column]

            lift_candidates(ease, candidates[query], head_marks, head_places, views, by_ease)
            for slot in range(candidates.shape[1]):
                film = candidates[query, slot]
                if film == NO_FILM:
                    continue
                for source in range(BY_EASE):
                    store(sums, source, zeros())
                for entry in range(trait_starts[film], trait_starts[film + 1]):
                    kind, shared = kinds[trait_labels[entry]], load(profile, trait_labels[entry])
                    store(sums, kind, add_scaled(load(sums, kind), trait_weights[entry], shared))
                by_audience = by_sequence = by_fans = zeros()
                # Listed first, because a branch on each link would be mispredicted often.
                count = np.uint64(0)
                for link in range(np.uint64(link_starts[film]), np.uint64(link_starts[film + 1])):
                    hits[count] = link
                    count += np.uint64(mark_of[np.uint32(link_films[link])] != NO_MARK)
                for hit in range(count):
                    link = hits[hit]
                    view = load(views, mark_of[np.uint32(link_films[link])])
                    by_audience = add_scaled(by_audience, link_values[link, SHARED], view)
                    by_sequence = add_scaled(by_sequence, link_values[link, FOLLOWS], view)
                for entry in range(fan_starts[film], fan_starts[film + 1]):
                    if mark_of[fan_films[entry]] != NO_MARK:
                        by_fans = add_scaled(by_fans, fan_weights[entry], load(views, mark_of[fan_films[entry]]))
                store(sums, BY_EASE, load(by_ease, slot))
                store(sums, BY_AUDIENCE, by_audience)
                store(sums, BY_SEQUENCE, by_sequence)
                store(sums, BY_FANS, by_fans)
                for feature in range(len(recipes)):
                    total = sums[np.uint32(recipes[feature, 0]), np.uint32(recipes[feature, 1])]
                    personal[query, slot, feature] = total * factors[feature]
            query += 1

        for film in films:
            mark_of[film] = NO_MARK
        for trait in own_traits:
            store(profile, trait, zeros())


@fast_kernel
def profile_traits(
    marks: Places,
    traits: Places,
    weights: NDArray[np.float32],
    views: NDArray[np.float32],
    profile: NDArray[np.float32],
) -> None:
    """Fill `profile[trait, view]` for the traits of one history."""
    for trait in traits:
        store(profile, trait, zeros())
    for entry in range(len(marks)):
        trait = traits[entry]
        store(profile, trait, add_scaled(load(profile, trait), weights[entry], load(views, marks[entry])))


@fast_kernel
def summarise_history(
    films: NDArray[np.int32],
    views: NDArray[np.float32],
    table: NDArray[np.float32],
    absence: float,
    recipes: NDArray[np.int32],
    factors: NDArray[np.float32],
    context: NDArray[np.float32],
) -> None:
    """Fill its context, and the factor that normalises each feature."""
    sums = np.zeros((3, LANES), np.float32)
    totals, squares, standings = sums[0], sums[1], sums[2]
    total = square = by_standing = zeros()
    for mark in range(len(films)):
        view = load(views, mark)
        total = total + larger(view, zeros() - view)
        square = square + view * view
        by_standing = add_scaled(by_standing, views[mark, WHOLE], load(table, films[mark]))
    store(sums, 0, total)
    store(sums, 1, square)
    store(sums, 2, by_standing)
    for column in range(STANDING_COUNT):
        context[column] = standings[column] / max(totals[WHOLE], 0.01)
    context[SIZE], context[SEASON_SIZE] = np.log1p(totals[WHOLE]), np.log1p(totals[SEASON])
    context[ABSENCE] = np.log1p(absence)
    for feature in range(len(recipes)):
        view, averaged, gain = recipes[feature, 1], recipes[feature, 2], recipes[feature, 3]
        factors[feature] = gain / (totals[view] + SUM_DAMPING if averaged else np.sqrt(squares[view] + SQUARES_DAMPING))
