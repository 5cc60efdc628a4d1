"""Which films go together: EASE among the most marked, and sparse links among all."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks, starts_of
from recommender.engine.ranking.ease import OUTSIDE_HEAD, Ease, choose_head, solve_ease
from recommender.engine.ranking.rows import Packed, Rows, places_in_runs
from recommender.engine.ranking.selection import pick_largest
from recommender.engine.ranking.weights import LIKING
from recommender.engine.threads import fast_kernel, map_blocks

# A link's two values: the cosine of the films' audiences, and how often the row's film follows the linked one.
SHARED, FOLLOWS = range(2)
LINKS_PER_FILM, MOST_LINKS = 50, 300
LONGEST_HISTORY = 3000  # a history's pairs grow as its square
NEAR_PLACES = 10
CLOSENESS = (0.8 ** (np.arange(128) / 2)).astype(np.float32)  # by half places apart
BACKWARD_SHARE = 0.5
SEQUENCE_STRENGTH = 4.0
AUDIENCE_DAMPING = 10
NO_LINK = -1


def fit_pairs(marks: Marks, counts: NDArray[np.float32], *, workers: int) -> tuple[Ease, Rows]:
    film_count = len(counts)
    from_end = np.repeat(marks.starts[1:], marks.lengths) - np.arange(len(marks.films))
    marks = marks.where((from_end <= LONGEST_HISTORY) & (LIKING[marks.scores] > 0))
    del from_end
    weights, rows = LIKING[marks.scores], marks.rows
    by_film = np.argsort(marks.films.astype(np.min_scalar_type(film_count)), kind="stable").astype(np.int32)
    audiences = starts_of(np.bincount(marks.films, minlength=film_count)), by_film, rows
    norms = (1 / np.sqrt(np.bincount(marks.films, weights**2, film_count) + AUDIENCE_DAMPING)).astype(np.float32)
    half_places, certainty = order_of_marks(marks)
    histories, order = (marks.starts, marks.films, weights), (half_places, weights * certainty)

    head, places = choose_head(counts)
    gram = np.zeros((len(head), len(head)), np.float32)
    linked = np.full((film_count, LINKS_PER_FILM), NO_LINK, np.int32)
    values = np.zeros((film_count, LINKS_PER_FILM, 3), np.float32)

    def count_block(start: int, stop: int) -> None:
        count_pairs(histories, order, audiences, norms, head, places, start, stop, gram, linked, values)

    map_blocks(count_block, film_count, block=128, workers=workers)
    return solve_ease(head, places, gram), link_both_ways(linked, values)


def order_of_marks(marks: Marks) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Twice each mark's place, and how sure that is. Marks with one moment all stand in the middle of their run."""
    opens_run = np.diff(marks.moments, prepend=0) != 0
    opens_run[marks.starts[:-1][marks.lengths > 0]] = True
    firsts = np.flatnonzero(opens_run)
    sizes = np.diff(firsts, append=len(opens_run))
    certainty = (1 / np.sqrt(1 + (sizes - 1) / 4)).astype(np.float32)
    return np.repeat((2 * firsts + sizes - 1).astype(np.int32), sizes), np.repeat(certainty, sizes)


@fast_kernel
def count_pairs(
    histories: Packed,
    order: tuple[NDArray[np.int32], NDArray[np.float32]],
    audiences: tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]],
    norms: NDArray[np.float32],
    head: NDArray[np.int32],
    places: NDArray[np.int32],
    start: int,
    stop: int,
    gram: NDArray[np.float32],
    linked: NDArray[np.int32],
    values: NDArray[np.float32],
) -> None:
    """For each film of a block fill its row of `gram`, and its strongest links with (shared, after, before)."""
    starts, films, weights = histories
    half_places, sure_weights = order
    audience_starts, audience_marks, rows = audiences
    sums = np.zeros((4, len(norms)), np.float32)
    shared, after, before, strength = sums[0], sums[1], sums[2], sums[3]
    for film in range(start, stop):
        if audience_starts[film] == audience_starts[film + 1]:
            continue
        for entry in range(audience_starts[film], audience_starts[film + 1]):
            mark = audience_marks[entry]
            first, last, weight = starts[rows[mark]], starts[rows[mark] + 1], weights[mark]
            # Unsigned indices spare the hottest loop numba's check for negative ones.
            for other in range(np.uint64(first), np.uint64(last)):
                shared[np.uint32(films[other])] += weight * weights[other]
            for other in range(max(first, mark - NEAR_PLACES), min(last, mark + NEAR_PLACES + 1)):
                gap = half_places[other] - half_places[mark]
                close = sure_weights[mark] * sure_weights[other] * CLOSENESS[min(abs(gap), len(CLOSENESS) - 1)]
                forward = np.float32(0.5 if gap == 0 else gap > 0)
                after[films[other]] += close * forward
                before[films[other]] += close - close * forward
        if places[film] != OUTSIDE_HEAD:
            for place in range(len(head)):
                gram[places[film], place] = shared[head[place]]
        for other in range(len(norms)):
            strength[other] = (shared[other] + np.float32(SEQUENCE_STRENGTH) * (after[other] + before[other])) * norms[
                other
            ]
        strength[film] = 0
        for slot in range(pick_largest(strength, 0.0, linked[film])):
            other = linked[film, slot]
            for kind in range(3):
                values[film, slot, kind] = sums[kind, other] * norms[film] * norms[other]
        for other in range(len(norms)):
            shared[other] = after[other] = before[other] = 0


def link_both_ways(linked: NDArray[np.int32], values: NDArray[np.float32]) -> Rows:
    """A link that either film chose belongs to both, so an obscure film and a famous one can lead to each other."""
    film_count = len(linked)
    films, slots = np.nonzero(linked != NO_LINK)
    others = linked[films, slots].astype(np.int64)
    shared, after, before = values[films, slots].T
    keys, firsts = np.unique(
        np.concatenate([films * film_count + others, others * film_count + films]), return_index=True
    )
    follows = np.concatenate([before + BACKWARD_SHARE * after, after + BACKWARD_SHARE * before])
    rows, columns = np.divmod(keys, max(film_count, 1))
    links = np.stack([np.tile(shared, 2), follows], axis=1)[firsts]
    # Thousands of films choose a famous one, and every list that offers it would read all their links.
    crowded = np.flatnonzero(np.bincount(rows, minlength=film_count)[rows] > MOST_LINKS)
    crowded = crowded[np.lexsort((-links[crowded].sum(axis=1), rows[crowded]))]
    kept = np.ones(len(rows), np.bool_)
    kept[crowded] = places_in_runs(rows[crowded]) < MOST_LINKS
    return Rows.from_sorted(rows[kept], columns[kept], links[kept], row_count=film_count)
