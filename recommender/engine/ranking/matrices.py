"""Operations on scipy's CSR matrices that scipy lacks."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import Floats, Marks
from recommender.engine.kernels.history_sums import Csr
from recommender.engine.ranking.histories import NO_FILM, Films
from recommender.engine.rows import places_in_runs
from recommender.engine.threads import fast_kernel

# Stands for an optional matrix, since None would compile a kernel again.
ABSENT: Csr = np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32)


def compact(matrix: sparse.csr_array | sparse.csc_array | sparse.coo_array) -> sparse.csr_array:
    """As CSR with 32-bit values and indices, the one form that the kernels are compiled for."""
    rows = matrix.tocsr().astype(np.float32, copy=False)
    return sparse.csr_array((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape)


def arrays(matrix: sparse.csr_array) -> Csr:
    """Numba cannot take a scipy matrix."""
    return matrix.indptr, matrix.indices, matrix.data


def largest_per_row(matrix: sparse.csr_array, keys: NDArray[np.floating], limit: int) -> sparse.csr_array:
    """Keep the `limit` entries of each row that have the largest keys. There is one key for each stored entry."""
    entries = matrix.tocoo()
    crowded = np.flatnonzero(np.diff(matrix.indptr)[entries.row] > limit)
    crowded = crowded[np.lexsort((-keys[crowded], entries.row[crowded]))]
    kept = np.ones(matrix.nnz, np.bool_)
    kept[crowded] = places_in_runs(entries.row[crowded]) < limit
    return compact(sparse.coo_array((entries.data[kept], (entries.row[kept], entries.col[kept])), matrix.shape))


def pair_scores(matrix: Csr, column_count: int, marks: Marks, films: Films, right: Csr = ABSENT) -> Floats:
    """Marks by ranks: `matrix[film, marked film]`, for the film at each rank in the mark's row of `films`.

    With `right`, the scores come from `matrix @ right.T`, which may be too large to form.
    """
    scores = np.zeros((films.shape[1], len(marks.films)), np.float32)
    _pair_scores(matrix, right, marks.starts, marks.films, films, np.zeros(column_count, np.float32), scores)
    return scores.T


@fast_kernel
def _pair_scores(
    left: Csr, right: Csr, starts: NDArray[np.int64], marked: Films, films: Films, dense: Floats, scores: Floats
) -> None:
    indptr, indices, data = left
    for pair in range(films.size):
        row, rank = divmod(pair, films.shape[1])
        film = films[row, rank]
        if film == NO_FILM:
            continue
        for entry in range(indptr[film], indptr[film + 1]):
            dense[indices[entry]] = data[entry]
        for mark in range(starts[row], starts[row + 1]):
            if len(right[0]) == 0:
                scores[rank, mark] = dense[marked[mark]]
            else:
                for entry in range(right[0][marked[mark]], right[0][marked[mark] + 1]):
                    scores[rank, mark] += dense[right[1][entry]] * right[2][entry]
        for entry in range(indptr[film], indptr[film + 1]):
            dense[indices[entry]] = 0
