"""Stage 5, explain: say why each film is on a list.

The signals nominate the marks most tied to a film. One is named only if the film scores lower without it.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import LIKED_SCORE, UNSCORED, Floats, Marks
from recommender.engine.ranking.features import compute_features
from recommender.engine.ranking.histories import NO_FILM, Films, Histories, View, weigh
from recommender.engine.ranking.pipeline import check_request
from recommender.engine.ranking.ranker import Ranker
from recommender.engine.ranking.signals import FittedSignals
from recommender.engine.ranking.training import RankingModel
from recommender.engine.rows import places_in_runs
from recommender.engine.selection import pick_largest, picking_scratch
from recommender.engine.threads import fast_kernel, map_blocks

NAMED, NOMINEES = 2, 3
NO_MARK = -1
LUKEWARM_SCORE = 6
UNLIKED_SHARE = 0.4  # the handicap of a lukewarm, unscored or wished film as a reason
WEAKEST_CONTRIBUTION = 0.03
SMALLEST_LIFT = 0.002  # well above rounding error
CLEAR_LIFT = 0.15  # below this, being popular is the better reason
WELL_LIKED_STARS, WELL_LIKED_MARKS = 3.7, 3
ROWS_PER_BLOCK = 64
MARKS_PER_BLOCK = 200_000  # bounds the memory of the copies of histories that each lack one mark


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
    because: Films  # up to NAMED films of the member's own marks, where the kind is MARKS


def explain(
    ranking: RankingModel, histories: Marks, films: Films, *, just_rated: bool, now: int, workers: int = 1
) -> Reasons:
    """The reasons for each row's `films`. They cost as much as ranking, so ask only about films that are shown."""
    check_request(ranking, 0, films=np.concatenate([histories.films, films[films != NO_FILM]]))
    films, voices = np.ascontiguousarray(films), ranking.voices
    statistics, listed = ranking.signals.statistics, films != NO_FILM
    places, lifts = np.zeros((*films.shape, NOMINEES), np.int32), np.zeros((*films.shape, NOMINEES), np.float32)

    def measure(start: int, stop: int) -> None:
        rows = slice(start, stop)
        blocks = [weigh(histories.block(start, stop), voice.signals.statistics.usual_stars) for _, voice in voices]
        _, leader = voices[0]
        places[rows] = nominate_marks(leader.signals, blocks[0], films[rows])
        for (share, voice), block in zip(voices, blocks, strict=True):
            ranker = voice.ranker(just_rated=just_rated)
            lifts[rows] += share * measure_lifts(voice.signals, ranker, block, films[rows], places[rows])

    if listed.any():
        map_blocks(measure, len(histories), block=ROWS_PER_BLOCK, workers=workers)
    confirmed = lifts > SMALLEST_LIFT
    marks = (histories.starts[:-1, None, None] + places)[confirmed]
    marked, liked = np.full(places.shape, NO_FILM, np.int32), np.zeros(places.shape, np.bool_)
    marked[confirmed], liked[confirmed] = histories.films[marks], histories.scores[marks] >= LIKED_SCORE
    because = np.take_along_axis(marked, np.lexsort((-lifts, ~liked))[..., :NAMED], axis=2)

    shown = films[listed]
    popular = ranking.popular_until[shown] > now
    is_true = {  # the first that holds is given
        Reason.MARKS: lifts.max(axis=2)[listed] > np.where(popular, CLEAR_LIFT, SMALLEST_LIFT),
        Reason.POPULAR_NOW: popular,
        Reason.WELL_LIKED: (statistics.usual_stars[shown] >= WELL_LIKED_STARS)
        & (statistics.bias[shown] > 0)
        & (statistics.counts[shown] >= WELL_LIKED_MARKS),
        Reason.NEW: statistics.counts[shown] == 0,
    }
    reasons = np.full(films.shape, Reason.EXPLORE, np.int8)
    reasons[listed] = np.select(list(is_true.values()), list(is_true), Reason.EXPLORE)
    because[reasons != Reason.MARKS] = NO_FILM
    return Reasons(reasons, because)


def nominate_marks(signals: FittedSignals, histories: Histories, films: Films) -> NDArray[np.int32]:
    """For each film, the places in its row of the marks that speak most for it, or NO_MARK. A dislike never does."""
    marks, own_films = histories.marks, films.repeat(histories.marks.lengths, axis=0)
    merits = np.zeros(own_films.shape, np.float32, order="F")
    for signal in signals.all:
        merits += signal.contributions(marks, films)
    # A film that the member wished for is no reason for itself.
    merits *= (merits > WEAKEST_CONTRIBUTION) & (own_films != marks.films[:, None]) & (own_films != NO_FILM)
    disliked = (marks.scores > UNSCORED) & (marks.scores < LUKEWARM_SCORE)
    shares = np.where(marks.scores >= LIKED_SCORE, np.float32(1), np.float32(UNLIKED_SHARE)) * ~disliked
    merits *= (shares * (histories.weights[View.WHOLE] + histories.weights[View.LAST_8]))[:, None]
    places = np.full((*films.shape, NOMINEES), NO_MARK, np.int32)
    _pick_per_row(merits.T, marks.starts, picking_scratch(marks.lengths.max(initial=0), NOMINEES), places)
    return places


@fast_kernel
def _pick_per_row(
    merits: Floats, starts: NDArray[np.int64], scratch: NDArray[np.int32], places: NDArray[np.int32]
) -> None:
    for row in range(len(places)):
        for rank in range(places.shape[1]):
            pick_largest(merits[rank][starts[row] : starts[row + 1]], places[row, rank], scratch)


def measure_lifts(
    signals: FittedSignals, ranker: Ranker, histories: Histories, films: Films, places: NDArray[np.int32]
) -> Floats:
    """Leave one out: how far each film's score falls without each of the marks at `places`."""
    marks, lifts = histories.marks, np.zeros(places.shape, np.float32)
    rows, ranks, slots = np.nonzero(places != NO_MARK)
    if len(rows) == 0:
        return lifts
    # One query for each mark to leave out. Its candidates are all the films that the mark was nominated for.
    left_out = marks.starts[rows] + places[rows, ranks, slots]
    order = np.argsort(left_out, kind="stable")
    rows, ranks, slots = rows[order], ranks[order], slots[order]
    left_out, firsts, queries = np.unique(left_out[order], return_index=True, return_inverse=True)
    columns = places_in_runs(queries)
    candidates = np.full((len(left_out), columns.max() + 1), NO_FILM, np.int32)
    candidates[queries, columns] = films[rows, ranks]

    def score_without(start: int, stop: int) -> Floats:
        own_rows = rows[firsts[start:stop]]
        copies = marks.take(own_rows)
        kept = np.ones(len(copies.films), np.bool_)
        kept[copies.starts[:-1] + left_out[start:stop] - marks.starts[own_rows]] = False
        shortened = weigh(copies.where(kept), signals.statistics.usual_stars)
        return ranker.score(compute_features(signals, shortened, candidates[start:stop]))

    block = MARKS_PER_BLOCK // int(marks.lengths.max()) + 1
    without = np.concatenate(map_blocks(score_without, len(left_out), block=block, workers=1))
    scores = ranker.score(compute_features(signals, histories, films))
    lifts[rows, ranks, slots] = scores[rows, ranks] - without[queries, columns]
    return lifts
