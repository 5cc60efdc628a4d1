"""The item method's neighbours: for each film that a user has rated, the films that correlate with it best."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from recommender.engine.classic.neighbours import EXCLUDED, nearest, signed_square_of_correlation
from recommender.engine.classic.ratings import Community, Ratings, SimilarFilms
from recommender.engine.data import MAX_SCORE, UNSCORED, WISH, Marks
from recommender.engine.threads import allocating_kernel

FILMS_KEPT = 50
# The fixed cost of one film's search, and the cost of comparing it with one other film, in ratings read.
WORK_PER_SEARCH, WORK_PER_COMPARISON = 50_000, 4

# What a rater's scores of two films add to the six sums of a correlation. A mark that is no rating adds nothing.
# The six 32-bit sums are added as three 64-bit words, which halves the additions.
INCREMENTS = np.array(
    [
        [[1, x, y, x * x, y * y, x * y] if y > UNSCORED else [0] * 6 for y in range(WISH, MAX_SCORE + 1)]
        for x in range(MAX_SCORE + 1)
    ],
    np.int32,
).view(np.int64)


def similar_films(community: Community, own: Marks, others: NDArray[np.bool_]) -> Iterator[SimilarFilms]:
    """For each of `own`'s ratings, the latest first, by those ratings and the ratings of `others`."""
    if sees_only_public_ratings(community, own, others):
        parts, cache = community.by_part(np.ones(len(community), np.bool_)), community.similar_films
    else:
        # Lists that a private rating or a block has shaped must never reach another member.
        own_part = Ratings.of(own, community.film_count), np.ones(1, np.bool_)
        parts, cache = [*community.by_part(others), own_part], {}
    rated = np.flatnonzero(np.sum([np.diff(part.film_starts) for part, _ in parts], axis=0)).astype(np.int32)
    sums = np.zeros((community.film_count, 3), np.int64)
    for film in reversed(own.films.tolist()):
        if film not in cache:
            cache[film] = search(film, parts, rated, sums)
        yield cache[film]


def sees_only_public_ratings(community: Community, own: Marks, others: NDArray[np.bool_]) -> bool:
    """Whether the only ratings left out of `others` are the user's own, and `own` holds just the same."""
    left_out = [part.marks.take(np.flatnonzero(rows)) for part, rows in community.by_part(~others)]
    public = Marks.stack(*left_out).rated()
    same = np.array_equal(public.films, own.films) and np.array_equal(public.scores, own.scores)
    return same and int(np.count_nonzero(public.lengths)) <= 1


def search(
    film: int, parts: list[tuple[Ratings, NDArray[np.bool_]]], rated: NDArray[np.int32], sums: NDArray[np.int64]
) -> SimilarFilms:
    """One pass over the ratings of the film's raters gives its correlation with every film. `sums` is left zero."""
    work = WORK_PER_SEARCH + WORK_PER_COMPARISON * len(rated)
    for part, counted in parts:
        work += _add_raters(*part.of_film(film), counted, part.marks.starts, part.marks.films, part.marks.scores, sums)
    found = nearest(*_take_correlations(film, rated, sums), FILMS_KEPT)
    return SimilarFilms(rated[found.rows], found.similarities, work)


@allocating_kernel
def _add_raters(
    raters: NDArray[np.int64],
    rater_scores: NDArray[np.int64],
    counted: NDArray[np.bool_],
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    sums: NDArray[np.int64],
) -> int:
    """Add the marks of the raters who are `counted` to `sums`, and return how many were read."""
    read = 0
    for place, row in enumerate(raters):
        if counted[row]:
            increments = INCREMENTS[rater_scores[place]]
            read += starts[row + 1] - starts[row]
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                other, score = np.uint32(films[at]), np.uint8(scores[at] - WISH)
                for word in range(3):
                    sums[other, word] += increments[score, word]
    return read


@allocating_kernel
def _take_correlations(
    film: int, rated: NDArray[np.int32], words: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """The signed square of each positive correlation with another film, and the number of raters in common."""
    keys, shared = np.full(len(rated), EXCLUDED), np.zeros(len(rated), np.int32)
    sums = words.view(np.uint32)  # room for the squared scores of 42 million raters
    for place, other in enumerate(rated):
        count, x, y = sums[other, 0], sums[other, 1], sums[other, 2]
        if count > 1 and other != film:
            key = signed_square_of_correlation(count, x, y, sums[other, 3], sums[other, 4], sums[other, 5])
            keys[place], shared[place] = key if key > 0 else EXCLUDED, count
        words[other, 0] = words[other, 1] = words[other, 2] = 0
    return keys, shared
