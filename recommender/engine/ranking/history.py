"""One history laid out for the kernels that read it many times. Flat lists spare them a branch for every mark."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Marks
from recommender.engine.ranking.ease import OUTSIDE_HEAD
from recommender.engine.rows import Packed
from recommender.engine.threads import kernel

# Unsigned, which spares each lookup numba's check for a negative index.
Places = NDArray[np.uint32]
PackedMarks = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int8], NDArray[np.int64]]


def pack(marks: Marks) -> PackedMarks:
    return marks.starts, marks.films, marks.scores, marks.moments


@kernel
def marks_in_head(films: NDArray[np.int32], places: NDArray[np.int32]) -> tuple[Places, Places]:
    """The marks whose films EASE covers, and those films' places in its head."""
    marks, head_places, count = np.empty(len(films), np.uint32), np.empty(len(films), np.uint32), 0
    for mark in range(len(films)):
        marks[count], head_places[count] = mark, places[films[mark]]
        count += places[films[mark]] != OUTSIDE_HEAD
    return marks[:count], head_places[:count]


@kernel
def traits_of_marks(films: NDArray[np.int32], traits: Packed) -> tuple[Places, Places, NDArray[np.float32]]:
    """The mark, the trait and the weight of every trait in a history."""
    starts, all_labels, all_weights = traits
    count = 0
    for film in films:
        count += starts[film + 1] - starts[film]
    marks, labels, weights = np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count, np.float32)
    count = 0
    for mark in range(len(films)):
        for entry in range(starts[films[mark]], starts[films[mark] + 1]):
            marks[count], labels[count], weights[count] = mark, all_labels[entry], all_weights[entry]
            count += 1
    return marks, labels, weights
