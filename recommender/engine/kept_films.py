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

from recommender.engine.data import MAX_SCORE, UNSCORED, WISH, Marks
from recommender.engine.neighbours import (
    COUNT,
    ROW_SHIFT,
    SUM_MASK,
    SUM_SHIFT,
    Index,
    Table,
    select_best,
    signed_squares,
)
from recommender.engine.threads import kernel, map_blocks

Films = NDArray[np.int32]
# NumPy orders complex numbers by their real part and then by the imaginary. The first is the squared correlation, and
# the second breaks ties: more shared raters, then the lower film. 0 is an empty place.
Ranks = NDArray[np.complex128]
FILM_SPAN = 2**31
# Lists are longer than asked for, so that few need a new search when a film drops out.
SPARE = 14
BLOCK = 64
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
        return Index.of(Table.of(self.marks), self.film_count)


class View:
    """The ratings of chosen rows of several parts."""

    def __init__(self, parts: Sequence[tuple[Part, NDArray[np.bool_]]], film_count: int, workers: int) -> None:
        self.parts = [(part, counted) for part, counted in parts if counted.any()]
        self.film_count, self.workers = film_count, workers

    @cached_property
    def films(self) -> Films:
        """Those that anyone has rated."""
        rated = np.zeros(self.film_count, np.bool_)
        for part, _ in self.parts:
            rated[: part.film_count] |= np.diff(part.index.starts) > 0
        return np.flatnonzero(rated).astype(np.int32)


class Comparer:
    """Holds the working space of one thread."""

    def __init__(self, view: View, films: Films) -> None:
        self.view, self.films = view, films
        self.words = np.zeros((view.film_count, 3), np.int64)
        self.sums, self.keys = np.empty((6, len(films)), np.int32), np.empty(len(films))

    def compare(self, film: int) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        """Its signed squared correlation with each of the films, and their shared raters. Good until the next call."""
        for part, counted in self.view.parts:
            if film < part.film_count:
                raters, marks = part.index.entries[part.index.starts[film] : part.index.starts[film + 1]], part.marks
                _add_raters(raters, counted, marks.starts, marks.films, marks.scores, self.words)
        _collect(self.words.view(np.int32), self.films, self.sums)
        signed_squares(self.sums, 0, self.keys, False, self.keys)
        return self.keys, self.sums[COUNT]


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


def ranks_of(keys: NDArray[np.float64], shared: NDArray[np.int32], films: Films | int) -> Ranks:
    return np.where(keys > 0, keys + 1j * (shared * np.float64(FILM_SPAN) + (FILM_SPAN - 1 - films)), 0)


def films_of(ranks: Ranks) -> Films:
    return (FILM_SPAN - 1 - (ranks.imag.astype(np.int64) & FILM_SPAN - 1)).astype(np.int32)


def search(view: View, films: Films, length: int) -> Lists:
    lists = Lists.empty(len(films), length)

    def search_block(start: int, stop: int) -> None:
        comparer, best = Comparer(view, rated), np.empty(length + SPARE, np.int32)
        for line, film in enumerate(films[start:stop].tolist(), start):
            keys, shared = comparer.compare(film)
            keys[rated.searchsorted(np.int32(film))] = 0
            found = best[: select_best(keys, shared, best)]
            lists.ranks[line, ::-1][: len(found)] = ranks_of(keys[found], shared[found], rated[found])

    if len(films):
        rated = np.union1d(view.films, films)
        map_blocks(search_block, len(films), block=BLOCK, workers=view.workers)
    lists.floors[:] = lists.ranks[:, 0]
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
        comparer = Comparer(view, rated := np.union1d(view.films, films))
        places = rated.searchsorted(films)
        for film in changed.tolist():
            keys, shared = comparer.compare(film)
            lines = np.flatnonzero(keys[places] >= floors.real)
            new = ranks_of(keys[places[lines]], shared[places[lines]], film)
            lines, new = lines[enters := (new >= floors[lines]) & (new != 0)], new[enters]
            ranks[lines] = np.sort(np.column_stack([ranks[lines], new]))[:, 1:]
            floors[lines] = np.maximum(floors[lines], ranks[lines, 0])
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
def _add_raters(
    raters: NDArray[np.int64],
    counted: NDArray[np.bool_],
    starts: NDArray[np.int64],
    films: NDArray[np.int32],
    scores: NDArray[np.int8],
    words: NDArray[np.int64],
) -> None:
    for entry in raters:
        row = entry >> ROW_SHIFT
        if counted[row]:
            terms = TERMS[entry >> SUM_SHIFT & SUM_MASK]
            # Unsigned indices spare the check for negative ones.
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                film, score = np.uint32(films[at]), np.uint8(scores[at] - WISH)
                words[film, 0] += terms[score, 0]
                words[film, 1] += terms[score, 1]
                words[film, 2] += terms[score, 2]


@kernel
def _collect(by_film: NDArray[np.int32], films: NDArray[np.int32], sums: NDArray[np.int32]) -> None:
    """Move these films' sums into columns, leaving zeros."""
    for at in range(len(films)):
        film = np.uint32(films[at])
        for kind in range(6):
            sums[kind, at] = by_film[film, kind]
            by_film[film, kind] = 0
