"""Cut the catalogue down to the films worth scoring in full for each member."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import WISH, Marks
from recommender.engine.kernels.simd import LANES
from recommender.engine.ranking.ease import OUTSIDE_HEAD, PackedEase, sum_lifts
from recommender.engine.ranking.history import PackedMarks, pack
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import FAME
from recommender.engine.ranking.traits import IMPORTANCE
from recommender.engine.ranking.weights import LAST_8, LAST_30, NO_MARK, WHOLE, weigh_history
from recommender.engine.rows import Packed
from recommender.engine.selection import pick_largest
from recommender.engine.threads import fast_kernel

SHORTLIST = 160
# Places for the films that a history leads to, then for those with its facts. The hottest films fill the rest.
BY_PAIRS, BY_FACTS = 100, 20
# The rough blend that picks them, with EASE at 1.
AUDIENCE_WEIGHT, SEQUENCE_WEIGHT, FANS_WEIGHT = np.array([0.01, 0.15, 0.3], np.float32)
FAINTEST_RECENCY = 0.002
OBSCURITY_TILT = 0.6
NO_FILM = -1


def shortlist(
    signals: Signals,
    histories: Marks,
    *,
    just_rated: bool,
    size: int = SHORTLIST,
    allowed: NDArray[np.bool_] | None = None,
    include_wished: bool = False,
    obscurity: float = 0.0,
) -> NDArray[np.int32]:
    """Each row's candidates in column order, after as many NO_FILM as it lacks."""
    standing = signals.standing
    tilts = np.ones(signals.film_count, np.float32) if allowed is None else allowed.astype(np.float32)
    if obscurity:
        tilts *= np.exp(np.float32(-OBSCURITY_TILT * obscurity) * standing.table[:, FAME])
    candidates = np.full((len(histories), size), NO_FILM, np.int32)
    pick_candidates(
        pack(histories),
        rough_weights(pack(histories), standing.usual_stars, LAST_8 if just_rated else LAST_30),
        signals.ease.packed,
        signals.links.packed,
        signals.fans.packed,
        signals.traits.of_films.packed,
        signals.traits.examples.packed,
        signals.traits.kinds,
        tilts,
        standing.hottest,
        include_wished,
        candidates,
    )
    candidates.sort(axis=1)
    return candidates


@fast_kernel
def rough_weights(histories: PackedMarks, usual_stars: NDArray[np.float32], recent_view: int) -> NDArray[np.float32]:
    """Each mark's weight in the whole history and in the recent one, both scaled to about unit length."""
    starts, films, scores, moments = histories
    weights = np.empty((2, len(films)), np.float32)
    for row in range(len(starts) - 1):
        span = slice(starts[row], starts[row + 1])
        views = np.empty((starts[row + 1] - starts[row], LANES), np.float32)
        weigh_history(films[span], scores[span], moments[span], usual_stars, NO_MARK, views)
        for kind, view in enumerate((WHOLE, recent_view)):
            squares, scaled = np.float32(0.1), weights[kind, span]
            for mark in range(len(views)):
                scaled[mark] = views[mark, np.uint32(view)]
                squares += scaled[mark] * scaled[mark]
            for mark in range(len(views)):
                scaled[mark] /= np.sqrt(squares)
    return weights


@fast_kernel
def pick_candidates(
    histories: PackedMarks,
    weights: NDArray[np.float32],
    ease: PackedEase,
    links: Packed,
    fans: Packed,
    traits: Packed,
    examples: Packed,
    kinds: NDArray[np.int32],
    tilts: NDArray[np.float32],
    hottest: NDArray[np.int32],
    include_wished: bool,
    candidates: NDArray[np.int32],
) -> None:
    """`tilts` multiply the films' merits, and are zero for those that may not be offered."""
    starts, films, scores, _ = histories
    head, places, inverse, scales = ease
    link_starts, link_films, link_values = links
    fan_starts, fan_films, fan_weights = fans
    trait_starts, trait_labels, trait_weights = traits
    example_starts, example_films, example_weights = examples
    whole, recent = weights[0], weights[1]

    head_starts, count = np.zeros(len(starts), np.int64), 0
    head_places, head_weights = np.empty(len(films), np.uint32), np.empty(len(films), np.float32)
    for row in range(len(candidates)):
        for mark in range(starts[row], starts[row + 1]):
            head_places[count], head_weights[count] = places[films[mark]], whole[mark] + recent[mark]
            count += (places[films[mark]] != OUTSIDE_HEAD) & (whole[mark] > 0)
        head_starts[row + 1] = count
    by_ease = sum_lifts(inverse, head_starts, head_places, head_weights)

    open_tilts, merits, profile = tilts.copy(), np.zeros_like(tilts), np.zeros(len(kinds), np.float32)
    liking = np.zeros(len(tilts) if len(fan_films) else 0, np.float32)
    for row in range(len(candidates)):
        for place in range(len(head)):
            merits[np.uint32(head[place])] = by_ease[row, place] * scales[place]
        for mark in range(starts[row], starts[row + 1]):
            film, weight = np.uint32(films[mark]), whole[mark] + recent[mark]
            open_tilts[film] *= include_wished and scores[mark] == WISH
            if weight == 0:
                continue
            if recent[mark] > FAINTEST_RECENCY or places[film] == OUTSIDE_HEAD:
                by_audience, by_sequence = AUDIENCE_WEIGHT * weight, SEQUENCE_WEIGHT * recent[mark]
                for link in range(np.uint64(link_starts[film]), np.uint64(link_starts[film + 1])):
                    lift = by_audience * link_values[link, SHARED] + by_sequence * link_values[link, FOLLOWS]
                    merits[np.uint32(link_films[link])] += lift
            for entry in range(np.uint64(trait_starts[film]), np.uint64(trait_starts[film + 1])):
                profile[np.uint32(trait_labels[entry])] += weight * trait_weights[entry]
        if len(fan_films):
            for mark in range(starts[row], starts[row + 1]):
                liking[films[mark]] = whole[mark]
            for loved in range(len(merits)):
                for entry in range(fan_starts[loved], fan_starts[loved + 1]):
                    merits[loved] += FANS_WEIGHT * fan_weights[entry] * liking[fan_films[entry]]
            liking[:] = 0
        found = take_best(merits, open_tilts, candidates[row, :BY_PAIRS])

        for trait in range(len(kinds)):
            if profile[trait] > 0:
                # The root keeps a long history's genres from burying its directors.
                weight = np.sqrt(np.sqrt(profile[trait])) * IMPORTANCE[kinds[trait]]
                profile[trait] = 0
                for entry in range(np.uint64(example_starts[trait]), np.uint64(example_starts[trait + 1])):
                    merits[np.uint32(example_films[entry])] += weight * example_weights[entry]
        found += take_best(merits, open_tilts, candidates[row, found : found + BY_FACTS])

        for film in hottest:
            if found == candidates.shape[1]:
                break
            if open_tilts[film] > 0:
                candidates[row, found] = film
                found += 1
        for film in candidates[row, :found]:
            open_tilts[film] = tilts[film]
        for film in films[starts[row] : starts[row + 1]]:
            open_tilts[film] = tilts[film]


@fast_kernel
def take_best(merits: NDArray[np.float32], open_tilts: NDArray[np.float32], picked: NDArray[np.int32]) -> int:
    """Pick the best open films and close them. Leaves `merits` at zero for their next use."""
    for film in range(len(merits)):
        merits[film] *= open_tilts[film]
    found = pick_largest(merits, picked)
    for film in picked[:found]:
        open_tilts[film] = 0
    for film in range(len(merits)):
        merits[film] = 0
    return found
