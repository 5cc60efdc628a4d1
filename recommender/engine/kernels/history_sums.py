"""Sum sparse film-to-film scores over weighted histories, for each history's candidates.

A mark's several weights, one for each view of its history, are the lanes of one SIMD vector, so one pass sums them all.
`weights` is views by marks. `wanted` lists the (similarity, view) pairs to return, and the result is wanted pairs by
rows by candidates. A negative candidate is padding, and gets zeros.
"""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats, Marks
from recommender.engine.kernels.simd import LANES, add_scaled, load, store, zeros
from recommender.engine.threads import fast_kernel, subroutine

Ints = NDArray[np.int32]
Wanted = NDArray[np.uint32]
Csr = tuple[Ints, Ints, Floats]  # scipy's indptr, indices and data
UNMARKED = -1


def sum_neighbours(
    indptr: Ints,
    indices: Ints,
    values: tuple[Floats] | tuple[Floats, Floats],
    marks: Marks,
    weights: Floats,
    candidates: Ints,
    wanted: Wanted,
) -> Floats:
    """The similarities are CSR matrices, candidates by marked films, that differ only in their `values`."""
    sums = np.zeros((len(wanted), *candidates.shape), np.float32)
    if len(indices):
        two = values[0], values[-1]  # Always two, or the kernel would be compiled twice.
        mark_of, hits = np.full(len(indptr), UNMARKED, np.int32), np.empty(len(indptr), np.uint64)
        scratch = room_for_weights(marks), mark_of, hits, np.empty((len(values), LANES), np.float32)
        _sum_neighbours(indptr, indices, two, marks.starts, marks.films, weights, candidates, wanted, *scratch, sums)
    return sums


def sum_traits(
    traits: Csr, kinds: Ints, kind_count: int, marks: Marks, weights: Floats, candidates: Ints, wanted: Wanted
) -> Floats:
    """Similarity k is the dot product of two films' rows of `traits`, over the columns whose kind is k."""
    sums = np.zeros((len(wanted), *candidates.shape), np.float32)
    profile = np.zeros((len(kinds), LANES), np.float32)  # a history's weight on each trait
    scratch = room_for_weights(marks), profile, np.empty((candidates.shape[1] * kind_count, LANES), np.float32)
    _sum_traits(traits, kinds, kind_count, marks.starts, marks.films, weights, candidates, wanted, *scratch, sums)
    return sums


def room_for_weights(marks: Marks) -> Floats:
    return np.zeros((marks.lengths.max(initial=0), LANES), np.float32)


@subroutine
def gather_weights(weights: Floats, first: int, end: int, vectors: Floats) -> None:
    """One vector for each of these marks, in an array from `room_for_weights`."""
    for view in range(len(weights)):
        of_view = weights[view, first:end]
        for mark in range(len(of_view)):
            vectors[mark, view] = of_view[mark]


@fast_kernel
def _sum_neighbours(
    indptr: Ints,
    indices: Ints,
    values: tuple[Floats, Floats],
    starts: NDArray[np.int64],
    films: Ints,
    weights: Floats,
    candidates: Ints,
    wanted: Wanted,
    vectors: Floats,
    mark_of: Ints,
    hits: NDArray[np.uint64],
    totals: Floats,
    sums: Floats,
) -> None:
    for row in range(len(candidates)):
        marked = films[starts[row] : starts[row + 1]]
        gather_weights(weights, starts[row], starts[row + 1], vectors)
        for mark, film in enumerate(marked):
            mark_of[film] = mark
        for slot in range(candidates.shape[1]):
            film = candidates[row, slot]
            if film < 0:
                continue
            # List the marked neighbours first, without a branch, which would often be mispredicted.
            # Unsigned indices spare these hot loops numba's check for negative ones.
            count = np.uint64(0)
            for entry in range(np.uint64(indptr[film]), np.uint64(indptr[film + 1])):
                hits[count] = entry
                count += np.uint64(mark_of[np.uint32(indices[entry])] != UNMARKED)
            for similarity in range(len(totals)):
                data, total = values[similarity], zeros()
                for hit in range(count):
                    entry = hits[hit]
                    total = add_scaled(total, data[entry], load(vectors, mark_of[np.uint32(indices[entry])]))
                store(totals, similarity, total)
            for output in range(len(wanted)):
                sums[output, row, slot] = totals[wanted[output, 0], wanted[output, 1]]
        for film in marked:
            mark_of[film] = UNMARKED


@fast_kernel
def _sum_traits(
    traits: Csr,
    kinds: Ints,
    kind_count: int,
    starts: NDArray[np.int64],
    films: Ints,
    weights: Floats,
    candidates: Ints,
    wanted: Wanted,
    vectors: Floats,
    profile: Floats,
    totals: Floats,
    sums: Floats,
) -> None:
    indptr, labels, values = traits
    for row in range(len(candidates)):
        marked = films[starts[row] : starts[row + 1]]
        gather_weights(weights, starts[row], starts[row + 1], vectors)
        for mark, film in enumerate(marked):
            for entry in range(np.uint64(indptr[film]), np.uint64(indptr[film + 1])):
                store(
                    profile, labels[entry], add_scaled(load(profile, labels[entry]), values[entry], load(vectors, mark))
                )
        for place in range(len(totals)):
            store(totals, place, zeros())
        for slot in range(candidates.shape[1]):
            film = candidates[row, slot]
            if film < 0:
                continue
            for entry in range(np.uint64(indptr[film]), np.uint64(indptr[film + 1])):
                place = slot * kind_count + kinds[np.uint32(labels[entry])]
                store(totals, place, add_scaled(load(totals, place), values[entry], load(profile, labels[entry])))
        for output in range(len(wanted)):
            kind, view = wanted[output, 0], wanted[output, 1]
            for slot in range(candidates.shape[1]):
                sums[output, row, slot] = totals[np.uint64(slot * kind_count + kind), view]
        for film in marked:
            for entry in range(np.uint64(indptr[film]), np.uint64(indptr[film + 1])):
                store(profile, labels[entry], zeros())
