"""Cut the catalogue down to the films worth scoring in full for each member."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import WISH, Marks
from recommender.engine.lanes import LANES
from recommender.engine.ranking.ease import OUTSIDE_HEAD, PackedEase
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.rows import Packed
from recommender.engine.ranking.selection import pick_largest
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import FAME
from recommender.engine.ranking.traits import IMPORTANCE
from recommender.engine.ranking.weights import LAST_8, LAST_30, NO_MARK, WHOLE, weigh_history
from recommender.engine.threads import fast_kernel

SHORTLIST = 160
# Places for the films that a history leads to, then for those with its facts. The hottest films fill the rest.
BY_PAIRS, BY_FACTS = 100, 20
# The rough blend that picks them, with EASE at 1.
AUDIENCE_WEIGHT, SEQUENCE_WEIGHT, FANS_WEIGHT = np.array([0.01, 0.15, 0.3], np.float32)
FAINTEST_RECENCY = 0.002
OBSCURITY_TILT = 0.6
NO_FILM = -1

PackedMarks = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int8], NDArray[np.int64]]


def pack(marks: Marks) -> PackedMarks:
    return marks.starts, marks.films, marks.scores, marks.moments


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
    tilts = np.exp(np.float32(-OBSCURITY_TILT * obscurity) * standing.table[:, FAME])
    candidates = np.full((len(histories), size), NO_FILM, np.int32)
    pick_candidates(
        pack(histories),
        standing.usual_stars,
        signals.ease.packed,
        signals.links.packed,
        signals.fans.packed,
        signals.traits.of_films.packed,
        signals.traits.examples.packed,
        signals.traits.kinds,
        LAST_8 if just_rated else LAST_30,
        tilts,
        standing.hottest,
        np.ones(signals.film_count, np.bool_) if allowed is None else np.ascontiguousarray(allowed),
        include_wished,
        candidates,
    )
    candidates.sort(axis=1)
    return candidates


@fast_kernel
def pick_candidates(
    histories: PackedMarks,
    usual_stars: NDArray[np.float32],
    ease: PackedEase,
    links: Packed,
    fans: Packed,
    traits: Packed,
    examples: Packed,
    kinds: NDArray[np.int32],
    recent_view: int,
    tilts: NDArray[np.float32],
    hottest: NDArray[np.int32],
    allowed: NDArray[np.bool_],
    include_wished: bool,
    candidates: NDArray[np.int32],
) -> None:
    starts, films, scores, moments = histories
    head, places, inverse, scales = ease
    link_starts, link_films, link_values = links
    fan_starts, fan_films, fan_weights = fans
    trait_starts, trait_labels, trait_weights = traits
    example_starts, example_films, example_weights = examples
    film_count = len(hottest)
    is_open = np.empty(film_count, np.bool_)
    by_pairs, by_facts = np.empty(film_count, np.float32), np.empty(film_count, np.float32)
    by_ease, profile = np.empty(len(head), np.float32), np.zeros(len(kinds), np.float32)

    for row in range(len(candidates)):
        first, last = starts[row], starts[row + 1]
        views = np.zeros((last - first, LANES), np.float32)
        weigh_history(films[first:last], scores[first:last], moments[first:last], usual_stars, NO_MARK, views)
        for film in range(film_count):
            is_open[film], by_pairs[film], by_facts[film] = allowed[film], 0, 0
        by_ease[:] = 0
        whole_norm = recent_norm = np.float32(0.1)
        for mark in range(last - first):
            whole_norm += views[mark, WHOLE] ** 2
            recent_norm += views[mark, recent_view] ** 2
        whole_norm, recent_norm = np.sqrt(whole_norm), np.sqrt(recent_norm)

        for mark in range(last - first):
            film = films[first + mark]
            is_open[film] &= include_wished and scores[first + mark] == WISH
            recent = views[mark, recent_view] / recent_norm
            weight = views[mark, WHOLE] / whole_norm + recent
            if weight == 0:
                continue
            if places[film] != OUTSIDE_HEAD:
                lifts = inverse[places[film]]
                for place in range(len(head)):
                    by_ease[place] += weight * lifts[place]
            if recent > FAINTEST_RECENCY or places[film] == OUTSIDE_HEAD:
                for link in range(link_starts[film], link_starts[film + 1]):
                    lift = (
                        AUDIENCE_WEIGHT * weight * link_values[link, SHARED]
                        + SEQUENCE_WEIGHT * recent * link_values[link, FOLLOWS]
                    )
                    by_pairs[link_films[link]] += lift
            for entry in range(trait_starts[film], trait_starts[film + 1]):
                profile[trait_labels[entry]] += weight * trait_weights[entry]
        for place in range(len(head)):
            by_pairs[head[place]] += by_ease[place] * scales[place]
        if len(fan_films):
            liking = np.zeros(film_count, np.float32)
            for mark in range(last - first):
                liking[films[first + mark]] = views[mark, WHOLE] / whole_norm
            for film in range(film_count):
                for entry in range(fan_starts[film], fan_starts[film + 1]):
                    by_pairs[film] += FANS_WEIGHT * fan_weights[entry] * liking[fan_films[entry]]
        for trait in range(len(kinds)):
            if profile[trait] > 0:
                # The root keeps a long history's genres from burying its directors.
                weight = np.sqrt(np.sqrt(profile[trait])) * IMPORTANCE[kinds[trait]]
                profile[trait] = 0
                for entry in range(example_starts[trait], example_starts[trait + 1]):
                    by_facts[example_films[entry]] += weight * example_weights[entry]

        found = 0
        for merits, quota in ((by_pairs, BY_PAIRS), (by_facts, BY_FACTS)):
            for film in range(film_count):
                merits[film] *= tilts[film] * is_open[film]
            picked = candidates[row, found : found + quota]
            for slot in range(pick_largest(merits, 0.0, picked)):
                is_open[picked[slot]] = False
                found += 1
        for film in hottest:
            if found == candidates.shape[1]:
                break
            if is_open[film]:
                candidates[row, found] = film
                found += 1
