"""Say why each film is on a list. A mark is named only after scoring the film without it has shown a drop."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import LIKED_SCORE, UNSCORED, Marks
from recommender.engine.lanes import LANES
from recommender.engine.ranking.blend import Blend
from recommender.engine.ranking.ease import OUTSIDE_HEAD, PackedEase
from recommender.engine.ranking.evidence import gather_evidence
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.rows import Packed
from recommender.engine.ranking.selection import pick_largest
from recommender.engine.ranking.shortlist import NO_FILM, PackedMarks, pack
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import BIAS
from recommender.engine.ranking.training import RankingModel
from recommender.engine.ranking.weights import LAST_8, NO_MARK, WHOLE, weigh_history
from recommender.engine.threads import fast_kernel

NAMED, NOMINEES = 2, 3
LUKEWARM_SCORE = 6
UNLIKED_SHARE = 0.4  # the handicap of a lukewarm, unscored or wished film as a reason
SMALLEST_LIFT = 0.002  # well above rounding error
CLEAR_LIFT = 0.15  # below this, being popular is the better reason
WELL_LIKED_STARS, WELL_LIKED_MARKS = 3.7, 3
# How strongly each kind of trait ties a mark to a film, on the scale of the links. An era is no reason.
TRAIT_TIES = np.array([0.1, 0.0, 0.5, 0.1, 1.0], np.float32)
EASE_TIE, SEQUENCE_TIE, WEAKEST_TIE = 20.0, 1.5, 0.03


class Reason(IntEnum):
    MARKS = 0  # `because` names the marks
    POPULAR_NOW = 1
    WELL_LIKED = 2
    NEW = 3  # nobody has marked it
    EXPLORE = 4  # others have marked it, and nothing more can truly be said


def explain(
    ranking: RankingModel,
    blend: Blend,
    histories: Marks,
    films: NDArray[np.int32],
    scores: NDArray[np.float32],
    *,
    now: int,
) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """The reason for each of `films`, and the films of the marks that it names. `scores` are the blend's own."""
    places, lifts = measure_lifts(ranking.signals, blend, histories, films, scores)
    true = lifts > SMALLEST_LIFT
    marks = (histories.starts[:-1, None, None] + places)[true]
    marked, liked = np.full(places.shape, NO_FILM, np.int32), np.zeros(places.shape, np.bool_)
    marked[true], liked[true] = histories.films[marks], histories.scores[marks] >= LIKED_SCORE
    because = np.take_along_axis(marked, np.lexsort((-lifts, ~liked))[..., :NAMED], axis=2)

    listed = films != NO_FILM
    standing, shown = ranking.signals.standing, films[listed]
    popular = ranking.popular_until[shown] > now
    reasons = np.full(films.shape, Reason.EXPLORE, np.int8)
    reasons[listed] = np.select(
        [
            lifts.max(axis=2)[listed] > np.where(popular, CLEAR_LIFT, SMALLEST_LIFT),
            popular,
            (standing.usual_stars[shown] >= WELL_LIKED_STARS)
            & (standing.table[shown, BIAS] > 0)
            & (standing.counts[shown] >= WELL_LIKED_MARKS),
            standing.counts[shown] == 0,
        ],
        [Reason.MARKS, Reason.POPULAR_NOW, Reason.WELL_LIKED, Reason.NEW],
        Reason.EXPLORE,
    )
    because[reasons != Reason.MARKS] = NO_FILM
    return reasons, because


def measure_lifts(
    signals: Signals, blend: Blend, histories: Marks, films: NDArray[np.int32], scores: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """For each film, the places in its row of the marks most tied to it, and how far its score falls without each."""
    places = np.full((*films.shape, NOMINEES), NO_MARK, np.int32)
    traits = signals.traits
    nominate_marks(
        pack(histories),
        films,
        signals.standing.usual_stars,
        signals.ease.packed,
        signals.links.packed,
        signals.fans.packed,
        traits.of_films.packed,
        traits.kinds,
        places,
    )
    rows, ranks, slots = np.nonzero(places != NO_MARK)
    order = np.lexsort((places[rows, ranks, slots], rows))
    rows, ranks, slots = rows[order], ranks[order], slots[order]
    without = places[rows, ranks, slots].astype(np.intp)
    evidence = gather_evidence(signals, histories, films[rows, ranks].reshape(-1, 1), rows=rows, without=without)
    lifts = np.zeros(places.shape, np.float32)
    lifts[rows, ranks, slots] = scores[rows, ranks] - blend.score(evidence)[:, 0]
    return places, lifts


@fast_kernel
def nominate_marks(
    histories: PackedMarks,
    listed: NDArray[np.int32],
    usual_stars: NDArray[np.float32],
    ease: PackedEase,
    links: Packed,
    fans: Packed,
    traits: Packed,
    kinds: NDArray[np.int32],
    nominees: NDArray[np.int32],
) -> None:
    starts, all_films, scores, moments = histories
    _, places, inverse, scales = ease
    link_starts, link_films, link_values = links
    fan_starts, fan_films, fan_weights = fans
    trait_starts, trait_labels, trait_weights = traits
    by_links, by_traits = np.zeros(len(places), np.float32), np.zeros(len(kinds), np.float32)
    for row in range(len(listed)):
        first, last = starts[row], starts[row + 1]
        films = all_films[first:last]
        views, merits = np.zeros((len(films), LANES), np.float32), np.empty(len(films), np.float32)
        weigh_history(films, scores[first:last], moments[first:last], usual_stars, NO_MARK, views)
        for rank in range(listed.shape[1]):
            film = listed[row, rank]
            if film == NO_FILM:
                continue
            for link in range(link_starts[film], link_starts[film + 1]):
                by_links[link_films[link]] = link_values[link, SHARED] + SEQUENCE_TIE * link_values[link, FOLLOWS]
            for entry in range(fan_starts[film], fan_starts[film + 1]):
                by_links[fan_films[entry]] += fan_weights[entry]
            for entry in range(trait_starts[film], trait_starts[film + 1]):
                by_traits[trait_labels[entry]] = trait_weights[entry] * TRAIT_TIES[kinds[trait_labels[entry]]]
            for mark in range(len(films)):
                other, score = np.uint32(films[mark]), scores[first + mark]
                merits[mark] = 0
                if other == film or UNSCORED < score < LUKEWARM_SCORE:
                    continue
                tie = by_links[other]
                if places[film] != OUTSIDE_HEAD and places[other] != OUTSIDE_HEAD:
                    tie += np.float32(EASE_TIE) * inverse[places[film], places[other]] * scales[places[film]]
                for entry in range(np.uint64(trait_starts[other]), np.uint64(trait_starts[other + 1])):
                    tie += by_traits[np.uint32(trait_labels[entry])] * trait_weights[entry]
                if tie > WEAKEST_TIE:
                    merits[mark] = (
                        tie
                        * (views[mark, WHOLE] + views[mark, LAST_8])
                        * (1 if score >= LIKED_SCORE else UNLIKED_SHARE)
                    )
            pick_largest(merits, 0.0, nominees[row, rank])
            for link in range(link_starts[film], link_starts[film + 1]):
                by_links[link_films[link]] = 0
            for entry in range(fan_starts[film], fan_starts[film + 1]):
                by_links[fan_films[entry]] = 0
            for entry in range(trait_starts[film], trait_starts[film + 1]):
                by_traits[trait_labels[entry]] = 0
