"""The films that each film keeps under the item method, which are exact however the ratings have changed.

A film's list takes a pass over all the ratings of all its raters, so lists are remembered. A changed rating of one
film changes only that film's correlations, and one pass for it corrects every list.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.classic.index import ROW_SHIFT, SUM_MASK, SUM_SHIFT, Index
from recommender.engine.classic.neighbours import signed_square_of_correlation
from recommender.engine.data import MAX_SCORE, UNSCORED, WISH, Marks
from recommender.engine.rows import NOBODY
from recommender.engine.threads import kernel, map_blocks

Films = NDArray[np.int32]
# NumPy orders complex numbers by their real part and then by the imaginary. The first is the squared correlation, and
# the second breaks ties: more shared raters, then the lower film. 0 is an empty place.
Ranks = NDArray[np.complex128]
FILM_SPAN = 2**26  # above any film, and times any count of raters still exact in a double's 53 bits
# Of a part: which rows count, its index's starts and entries, and its marks' starts, films and scores.
Arrays = tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], Films, NDArray[np.int8]]
# Lists are longer than asked for, so that few need a new search when a film drops out.
SPARE = 14
BLOCK = 256
NEVER = 0

# What a rater's two scores add to the six sums, as three words. A mark that is no rating adds nothing.
TERMS = np.array(
    [
        [[1, x, y, x * x, y * y, x * y] if y > UNSCORED else [0] * 6 for y in range(WISH, MAX_SCORE + 1)]
        for x in range(MAX_SCORE + 1)
    ],
    np.int32,
).view(np.int64)


@dataclass(frozen=True)
class Part:
    """Some members' marks, which are never copied or changed."""

    marks: Marks
    film_count: int

    @cached_property
    def index(self) -> Index:
        return Index.of(self.marks, self.film_count)


class View:
    """The ratings of chosen rows of up to three parts."""

    def __init__(self, parts: Sequence[tuple[Part, NDArray[np.bool_]]], film_count: int, workers: int) -> None:
        self.parts, self.film_count, self.workers = parts, film_count, workers

    @cached_property
    def arrays(self) -> tuple[tuple[Arrays, ...], Films]:
        """Always three parts, so that the kernel is compiled once, and the films that anyone has rated."""
        found, rated = [], np.zeros(self.film_count, np.bool_)
        for part, counted in self.parts:
            index, marks = part.index.widened(self.film_count), part.marks
            found.append((counted, index.starts, index.entries, marks.starts, marks.films, marks.scores))
            rated |= np.diff(index.starts) > 0
        nobody = np.zeros_like(found[0][0]), np.zeros_like(found[0][1]), *found[0][2:]
        return (*found, nobody, nobody)[:3], np.flatnonzero(rated).astype(np.int32)

    def offer(self, films: Films, lists: "Lists", lines: NDArray[np.int32]) -> None:
        """Offer each of `films` to the list at each other film's line or, with no `lines`, the others to its own."""
        _compare(*self.arrays, self.film_count, films, lines, lists.ranks, lists.floors)


@dataclass(frozen=True)
class Lists:
    """A line for each of some films, worst first. It holds every positive rank from the line's floor up."""

    ranks: Ranks
    floors: Ranks

    @classmethod
    def empty(cls, count: int, length: int) -> Self:
        return cls(np.zeros((count, length + SPARE), np.complex128), np.zeros(count, np.complex128))

    def take(self, lines: NDArray[np.integer] | NDArray[np.bool_]) -> Self:
        return type(self)(self.ranks[lines], self.floors[lines])

    def put(self, lines: NDArray[np.integer] | NDArray[np.bool_], other: Self) -> None:
        self.ranks[lines], self.floors[lines] = other.ranks, other.floors

    @property
    def length(self) -> int:
        return int(self.ranks.shape[1]) - SPARE

    def best(self) -> tuple[NDArray[np.intp], Films, NDArray[np.float64]]:
        """The line, the film and the correlation of each film that is kept."""
        ranks = self.ranks[:, SPARE:]
        lines, places = np.nonzero(ranks.real)
        return lines, films_of(ranks[lines, places]), np.sqrt(ranks.real[lines, places])


def films_of(ranks: Ranks) -> Films:
    return (FILM_SPAN - 1 - (ranks.imag.astype(np.int64) & FILM_SPAN - 1)).astype(np.int32)


def search(view: View, films: Films, length: int) -> Lists:
    lists = Lists.empty(len(films), length)

    def search_block(start: int, stop: int) -> None:
        view.offer(films[start:stop], Lists(lists.ranks[start:stop], lists.floors[start:stop]), films[:0])

    map_blocks(search_block, len(films), block=BLOCK, workers=view.workers)
    return lists


def correct(lists: Lists, view: View, films: Films, changed: Films) -> NDArray[np.bool_]:
    """Bring the lists of `films` in line with a view in which only other films, `changed`, have other ratings.

    Returns which lists have become too short to be sure of.
    """
    ranks, floors = lists.ranks, lists.floors
    if len(changed) and len(films):
        gone = np.isin(films_of(ranks), changed)
        ranks[gone] = 0
        ranks[gone.any(axis=1)] = np.sort(ranks[gone.any(axis=1)])
        lines = np.full(view.film_count, NOBODY, np.int32)
        lines[films] = np.arange(len(films))
        view.offer(changed, lists, lines)
    too_short: NDArray[np.bool_] = (floors != 0) & (ranks[:, SPARE] == 0)
    return too_short


def renew(lists: Lists, view: View, films: Films, known: NDArray[np.bool_], changed: Films) -> None:
    """Correct the `known` lists where that takes fewer passes than searching, and search for the rest."""
    usable = np.flatnonzero(known & ~np.isin(films, changed))
    missing = np.ones(len(films), np.bool_)
    if len(changed) < len(usable):
        corrected = lists.take(usable)
        missing[usable] = correct(corrected, view, films[usable], changed)
        lists.put(usable, corrected)
    lists.put(missing, search(view, films[missing], lists.length))


class Memory:
    """Lists by the public ratings, shared by a community and its later versions, which count from 1."""

    def __init__(self, film_count: int, length: int) -> None:
        self.lock = threading.Lock()
        # Zeros take no memory until they are written.
        self.lists = Lists.empty(film_count, length)
        self.made_at = np.zeros(film_count, np.int64)

    def recall(self, view: View, films: Films, version: int, changed_at: NDArray[np.int64]) -> Lists:
        """`changed_at` is the last version in which each film's ratings changed."""
        lists, has_place = Lists.empty(len(films), self.lists.length), films < len(self.made_at)
        made_at, placed = np.zeros(len(films), np.int64), films[has_place]
        with self.lock:
            lists.put(has_place, self.lists.take(placed))
            made_at[has_place] = self.made_at[placed]
        if (made_at == version).all():
            return lists
        known = (made_at != NEVER) & (made_at <= version)
        changed = np.flatnonzero(changed_at > made_at.min(where=known, initial=version)).astype(np.int32)
        renew(lists, view, films, known, changed)
        with self.lock:
            self.lists.put(placed, lists.take(has_place))
            self.made_at[placed] = version
        return lists


@kernel
def _compare(
    parts: tuple[Arrays, ...],
    rated: Films,
    film_count: int,
    films: Films,
    lines: NDArray[np.int32],
    ranks: Ranks,
    floors: Ranks,
) -> None:
    words = np.zeros((film_count, 3), np.int64)
    sums = words.view(np.uint32)  # room for the squared scores of 42 million raters
    for own_line, film in enumerate(films):
        for part in parts:
            _add_raters(part, film, words)
        for other in rated:
            count, x, y = sums[other, 0], sums[other, 1], sums[other, 2]
            line, offered = (np.int64(lines[other]), film) if len(lines) else (own_line, other)
            if count > 1 and line != NOBODY and other != film:
                key = signed_square_of_correlation(count, x, y, sums[other, 3], sums[other, 4], sums[other, 5])
                if key >= floors[line].real and key > 0:
                    _insert(complex(key, count * FILM_SPAN + (FILM_SPAN - 1 - offered)), ranks[line], floors[line:])
            words[other, 0] = words[other, 1] = words[other, 2] = 0


@kernel
def _add_raters(part: Arrays, film: int, words: NDArray[np.int64]) -> None:
    counted, film_starts, raters, starts, films, scores = part
    for place in range(film_starts[film], film_starts[film + 1]):
        row = raters[place] >> ROW_SHIFT
        if counted[row]:
            terms = TERMS[raters[place] >> SUM_SHIFT & SUM_MASK]
            # Unsigned indices spare the check for negative ones.
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                other, score = np.uint32(films[at]), np.uint8(scores[at] - WISH)
                words[other, 0] += terms[score, 0]
                words[other, 1] += terms[score, 1]
                words[other, 2] += terms[score, 2]


@kernel
def _insert(rank: complex, ranks: Ranks, floor: Ranks) -> None:
    """Into a list, whose worst may drop out. Its floor is the first of `floor`."""

    def beats(other: complex) -> bool:
        return rank.real > other.real or (rank.real == other.real and rank.imag >= other.imag)

    if beats(floor[0]) and beats(ranks[0]):
        place = 0
        while place + 1 < len(ranks) and beats(ranks[place + 1]):
            ranks[place] = ranks[place + 1]
            place += 1
        ranks[place] = rank
    if ranks[0].real > 0:
        floor[0] = ranks[0]
