"""A member's leanings to series and to directors, in small hash tables: their cost does not grow with the catalogue.

Every array here has a row for each kind of group.
"""

from dataclasses import dataclass
from typing import Self, cast

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks
from recommender.engine.kernels.simd import Floats
from recommender.engine.threads import kernel

EMPTY = -1
START = cast("int", np.int64(0))  # for a literal 0, numba would compile `_find` a second time
ROOM = 3  # places in a table for each key, so that a search seldom takes a second step

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class GroupIndex:
    """Finds which of some films are in a group."""

    keys: Numbers
    lasts: Numbers  # beside each key, the last film of that group
    earlier: Numbers  # for each film, the one before it in its group

    @classmethod
    def of(cls, groups: Numbers) -> Self:
        return cls(*_index(np.ascontiguousarray(groups)))


@dataclass(frozen=True)
class GroupLeanings:
    """Stars to add for the groups that members have rated in."""

    spans: NDArray[np.int64]  # for each member, where their table starts and stops
    keys: Numbers
    stars: Floats  # beside each key, and 0 beside EMPTY

    @classmethod
    def fit(cls, rated: Marks, residuals: Floats, groups: Numbers, dampings: Floats) -> Self:
        """Damped means of the residuals. Each kind explains what the last has left."""
        edges = ROOM * rated.starts + np.arange(len(rated.starts))
        keys = np.full((len(groups), edges[-1]), EMPTY, np.int32)
        stars = np.zeros(keys.shape, np.float32)
        _fit(rated.starts, rated.films, residuals.copy(), groups, dampings, edges, keys, stars)
        return cls(np.column_stack([edges[:-1], edges[1:]]), keys, stars)

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.spans[rows], self.keys, self.stars)

    def for_pairs(self, groups: Numbers, rows: Numbers, films: Numbers) -> Floats:
        return _look_up(self.spans, self.keys, self.stars, groups, rows, films)

    def add_to_table(self, index: GroupIndex, table: Floats) -> None:
        """`table` is the films of `index` by these members."""
        _add_to_table(self.spans, self.keys, self.stars, index.keys, index.lasts, index.earlier, table)


@kernel
def _find(keys: Numbers, kind: int, start: int, stop: int, key: int) -> int:
    """The key's place in the table from `start` to `stop`, or the empty place that it would take."""
    place = start + ((key * 0x9E3779B1 & 0xFFFFFFFF) * (stop - start) >> 32)
    while (keys[kind, place] != key) & (keys[kind, place] != EMPTY):
        place = place + 1 if place + 1 < stop else start
    return place


@kernel
def _fit(
    starts: NDArray[np.int64],
    films: Numbers,
    residuals: Floats,
    groups: Numbers,
    dampings: Floats,
    edges: NDArray[np.int64],
    keys: Numbers,
    stars: Floats,
) -> None:
    places, counts = np.empty(len(films), np.int64), np.empty(keys.shape[1], np.float32)
    for member in range(len(starts) - 1):
        for kind in range(len(groups)):
            for place in range(edges[member], edges[member + 1]):
                counts[np.uint64(place)] = dampings[kind]
            for entry in range(starts[member], starts[member + 1]):
                group = groups[kind, films[entry]]
                places[entry] = place = _find(keys, kind, edges[member], edges[member + 1], group)
                keys[kind, place] = group
                counts[place] += 1
                stars[kind, place] += (residuals[entry] - stars[kind, place]) / counts[place]
            for entry in range(starts[member], starts[member + 1]):
                residuals[entry] -= stars[kind, places[entry]]


@kernel
def _look_up(
    spans: NDArray[np.int64], keys: Numbers, stars: Floats, groups: Numbers, rows: Numbers, films: Numbers
) -> Floats:
    found = np.zeros(len(rows), np.float32)
    for kind in range(len(groups)):
        for pair in range(len(rows)):
            row = rows[pair]
            found[pair] += stars[kind, _find(keys, kind, spans[row, 0], spans[row, 1], groups[kind, films[pair]])]
    return found


@kernel
def _index(groups: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    shape = len(groups), ROOM * groups.shape[1] + 1
    keys, lasts = np.full(shape, EMPTY, np.int32), np.full(shape, EMPTY, np.int32)
    earlier = np.empty(groups.shape, np.int32)
    for kind in range(len(groups)):
        for film in range(groups.shape[1]):
            place = _find(keys, kind, START, shape[1], groups[kind, film])
            keys[kind, place], earlier[kind, film], lasts[kind, place] = groups[kind, film], lasts[kind, place], film
    return keys, lasts, earlier


@kernel
def _add_to_table(
    spans: NDArray[np.int64],
    keys: Numbers,
    stars: Floats,
    film_keys: Numbers,
    lasts: Numbers,
    earlier: Numbers,
    table: Floats,
) -> None:
    for member in range(len(spans)):
        filled = np.empty(spans[member, 1] - spans[member, 0], np.int64)
        for kind in range(len(keys)):
            # Listed first, because a branch on each place would be guessed wrong half the time.
            count = 0
            for place in range(spans[member, 0], spans[member, 1]):
                filled[count] = place
                count += keys[kind, place] != EMPTY
            for place in filled[:count]:
                film = lasts[kind, _find(film_keys, kind, START, film_keys.shape[1], keys[kind, place])]
                while film != EMPTY:
                    table[film, member] += stars[kind, place]
                    film = earlier[kind, film]
