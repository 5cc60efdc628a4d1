"""Turn histories and candidate films into a blend's features."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, UNDATED, Marks
from recommender.engine.lanes import LANES, add_scaled, load, store, zeros
from recommender.engine.ranking.ease import OUTSIDE_HEAD, PackedEase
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
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.rows import Packed
from recommender.engine.ranking.shortlist import NO_FILM, PackedMarks, pack
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import STANDING_COUNT
from recommender.engine.ranking.weights import NO_MARK, SEASON, VIEW_COUNT, WHOLE, latest_moment, weigh_history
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
        features[..., len(RECIPES) :] = standing.table.take(candidates, axis=0)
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
    _, places, inverse, scales = ease
    link_starts, link_films, link_values = links
    fan_starts, fan_films, fan_weights = fans
    trait_starts, trait_labels, trait_weights = traits
    longest = 0
    for row in rows:
        longest = max(longest, starts[row + 1] - starts[row])
    views = np.zeros((longest + 1, LANES), np.float32)  # row 0 stays zero, and stands for every unmarked film
    view_rows = np.zeros(len(places), np.uint32)
    head_rows, head_places = np.empty(longest, np.uint32), np.empty(longest, np.uint32)
    profile = np.zeros((len(kinds), LANES), np.float32)
    sums = np.zeros((SOURCE_COUNT, LANES), np.float32)
    totals, squares = np.zeros(VIEW_COUNT, np.float32), np.zeros(VIEW_COUNT, np.float32)
    factors = np.zeros(len(recipes), np.float32)
    films, in_head = all_films[:0], 0

    for query in range(len(rows)):
        if query and rows[query] == rows[query - 1] and without[query] == without[query - 1]:
            for column in range(CONTEXT_COUNT):
                context[query, column] = context[query - 1, column]
        else:
            for film in films:
                view_rows[film] = 0
                for entry in range(trait_starts[film], trait_starts[film + 1]):
                    store(profile, trait_labels[entry], zeros())
            first, last = starts[rows[query]], starts[rows[query] + 1]
            films, in_head = all_films[first:last], 0
            weigh_history(films, scores[first:last], moments[first:last], usual_stars, without[query], views[1:])
            totals[:] = 0
            squares[:] = 0
            for mark in range(1, len(films) + 1):
                film = films[mark - 1]
                view_rows[film] = mark
                if places[film] != OUTSIDE_HEAD:
                    head_rows[in_head], head_places[in_head] = mark, places[film]
                    in_head += 1
                for entry in range(trait_starts[film], trait_starts[film + 1]):
                    trait = trait_labels[entry]
                    store(profile, trait, add_scaled(load(profile, trait), trait_weights[entry], load(views, mark)))
                for view in range(VIEW_COUNT):
                    totals[view] += abs(views[mark, view])
                    squares[view] += views[mark, view] ** 2
                liking = views[mark, WHOLE]
                for column in range(STANDING_COUNT):
                    context[query, column] += liking * table[film, column]
            for column in range(STANDING_COUNT):
                context[query, column] /= max(totals[WHOLE], 0.01)
            context[query, SIZE] = np.log1p(totals[WHOLE])
            context[query, SEASON_SIZE] = np.log1p(totals[SEASON])
            latest = latest_moment(moments[first:last], without[query])
            context[query, ABSENCE] = np.log1p(max(newest - latest, 0) / DAY) if latest != UNDATED else 0
            for feature in range(len(recipes)):
                view, averaged, gain = recipes[feature, 1], recipes[feature, 2], recipes[feature, 3]
                size = totals[view] + SUM_DAMPING if averaged else np.sqrt(squares[view] + SQUARES_DAMPING)
                factors[feature] = gain / size

        for slot in range(candidates.shape[1]):
            film = candidates[query, slot]
            if film == NO_FILM:
                continue
            for source in range(BY_EASE):
                store(sums, source, zeros())
            for entry in range(trait_starts[film], trait_starts[film + 1]):
                trait = trait_labels[entry]
                store(
                    sums, kinds[trait], add_scaled(load(sums, kinds[trait]), trait_weights[entry], load(profile, trait))
                )
            by_ease = by_audience = by_sequence = by_fans = zeros()
            if places[film] != OUTSIDE_HEAD:
                place = np.uint32(places[film])
                for entry in range(np.uint64(in_head)):
                    by_ease = add_scaled(by_ease, inverse[place, head_places[entry]], load(views, head_rows[entry]))
                by_ease = add_scaled(zeros(), scales[place], by_ease)
            for link in range(np.uint64(link_starts[film]), np.uint64(link_starts[film + 1])):
                mark = view_rows[np.uint32(link_films[link])]
                if mark:
                    by_audience = add_scaled(by_audience, link_values[link, SHARED], load(views, mark))
                    by_sequence = add_scaled(by_sequence, link_values[link, FOLLOWS], load(views, mark))
            for entry in range(fan_starts[film], fan_starts[film + 1]):
                by_fans = add_scaled(by_fans, fan_weights[entry], load(views, view_rows[fan_films[entry]]))
            store(sums, BY_EASE, by_ease)
            store(sums, BY_AUDIENCE, by_audience)
            store(sums, BY_SEQUENCE, by_sequence)
            store(sums, BY_FANS, by_fans)
            for feature in range(len(recipes)):
                total = sums[np.uint32(recipes[feature, 0]), np.uint32(recipes[feature, 1])]
                personal[query, slot, feature] = total * factors[feature]
