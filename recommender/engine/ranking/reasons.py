"""Say why each film is on a list. A mark is named only after scoring the film without it has shown a drop."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import LIKED_SCORE, UNSCORED, Marks
from recommender.engine.kernels.simd import LANES
from recommender.engine.ranking.blend import Blend
from recommender.engine.ranking.ease import OUTSIDE_HEAD, PackedEase
from recommender.engine.ranking.evidence import gather_evidence
from recommender.engine.ranking.history import PackedMarks, marks_in_head, pack, traits_of_marks
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.shortlist import NO_FILM
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import BIAS
from recommender.engine.ranking.suggestions import USERS_PER_BLOCK, check_request
from recommender.engine.ranking.training import RankingModel
from recommender.engine.ranking.weights import LAST_8, NO_MARK, WHOLE, weigh_history
from recommender.engine.rows import Packed
from recommender.engine.selection import pick_largest
from recommender.engine.threads import fast_kernel, map_blocks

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


@dataclass(frozen=True)
class Reasons:
    """Rows by ranks."""

    kinds: NDArray[np.int8]  # each a Reason
    because: NDArray[np.int32]  # up to NAMED films of the member's own marks, where the kind is MARKS


def explain(
    ranking: RankingModel, histories: Marks, films: NDArray[np.int32], *, just_rated: bool, now: int, workers: int = 1
) -> Reasons:
    """The reasons for each row's `films`. They cost as much as ranking, so ask only about films that are shown."""
    check_request(ranking, 0, films=np.concatenate([histories.films, films[films != NO_FILM]]))
    blend, films = ranking.blend(just_rated=just_rated), np.ascontiguousarray(films)
    places, lifts = np.empty((*films.shape, NOMINEES), np.int32), np.empty((*films.shape, NOMINEES), np.float32)

    def measure(start: int, stop: int) -> None:
        rows = slice(start, stop)
        places[rows], lifts[rows] = measure_lifts(ranking.signals, blend, histories.block(start, stop), films[rows])

    map_blocks(measure, len(histories), block=USERS_PER_BLOCK, workers=workers)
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
    return Reasons(reasons, because)


def measure_lifts(
    signals: Signals, blend: Blend, histories: Marks, films: NDArray[np.int32]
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
    scores, lifts = blend.score(gather_evidence(signals, histories, films)), np.zeros(places.shape, np.float32)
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
    """Fill `nominees[row, rank]` with the places of the marks most tied to that listed film, dislikes aside."""
    starts, all_films, all_scores, moments = histories
    _, places, inverse, scales = ease
    link_starts, link_films, link_values = links
    fan_starts, fan_films, fan_weights = fans
    trait_starts, trait_labels, trait_weights = traits
    mark_of, by_traits = np.full(len(places), NO_MARK, np.int32), np.zeros(len(kinds), np.float32)
    for row in range(len(listed)):
        span = slice(starts[row], starts[row + 1])
        films, scores = all_films[span], all_scores[span]
        views = np.zeros((len(films), LANES), np.float32)
        weigh_history(films, scores, moments[span], usual_stars, NO_MARK, views)
        head_marks, head_places = marks_in_head(films, places)
        own_marks, own_traits, own_weights = traits_of_marks(films, traits)
        # NO_MARK indexes the spare last tie, so a link to an unmarked film needs no branch.
        ties = np.empty(len(films) + 1, np.float32)
        fitness, merits = np.empty(len(films), np.float32), np.empty(len(films), np.float32)
        for mark in range(len(films)):
            mark_of[films[mark]] = mark
            share = (
                1 if scores[mark] >= LIKED_SCORE else 0 if UNSCORED < scores[mark] < LUKEWARM_SCORE else UNLIKED_SHARE
            )
            fitness[mark] = share * (views[mark, WHOLE] + views[mark, LAST_8])

        for rank in range(listed.shape[1]):
            film = listed[row, rank]
            if film == NO_FILM:
                continue
            ties[:] = 0
            for link in range(np.uint64(link_starts[film]), np.uint64(link_starts[film + 1])):
                tie = link_values[link, SHARED] + np.float32(SEQUENCE_TIE) * link_values[link, FOLLOWS]
                ties[mark_of[np.uint32(link_films[link])]] = tie
            for entry in range(fan_starts[film], fan_starts[film + 1]):
                ties[mark_of[fan_films[entry]]] += fan_weights[entry]
            if places[film] != OUTSIDE_HEAD:
                lifts, scale = inverse[places[film]], np.float32(EASE_TIE) * scales[places[film]]
                for entry in range(len(head_marks)):
                    ties[head_marks[entry]] += scale * np.uint32(lifts[head_places[entry]] << 16).view(np.float32)
            for entry in range(trait_starts[film], trait_starts[film + 1]):
                by_traits[trait_labels[entry]] = trait_weights[entry] * TRAIT_TIES[kinds[trait_labels[entry]]]
            for entry in range(len(own_marks)):
                ties[own_marks[entry]] += by_traits[own_traits[entry]] * own_weights[entry]
            for entry in range(trait_starts[film], trait_starts[film + 1]):
                by_traits[trait_labels[entry]] = 0
            ties[mark_of[film]] = 0  # a wish is no reason for itself
            for mark in range(len(films)):
                merits[mark] = ties[mark] * fitness[mark] if ties[mark] > WEAKEST_TIE else 0
            pick_largest(merits, nominees[row, rank])

        for film in films:
            mark_of[film] = NO_MARK
