"""Group effects: the stars that a user gives above expectation to one series or one director.

They are a sparse matrix of users by groups. Kernels take a sparse matrix as its three CSR arrays.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recommender.engine.data import Floats, Marks, Matrix
from recommender.engine.stars.model import StarsModel
from recommender.engine.threads import kernel

Indices = NDArray[np.int32]


def fit_group_effects(model: StarsModel, rated: Marks, residuals: Floats) -> Matrix:
    """Damped means of the residuals by series, and then of what is left by director."""
    dampings, count = (
        np.array([model.config.series_damping, model.config.director_damping], np.float32),
        model.group_count,
    )
    most = len(model.groups) * len(rated.films)
    effects, groups, starts = np.empty(most, np.float32), np.empty(most, np.int32), np.zeros(len(rated) + 1, np.int32)
    sums, counts = np.zeros((2, count), np.float32)
    _fit(rated.starts, rated.films, residuals.copy(), model.groups, dampings, sums, counts, effects, groups, starts)
    return csr_array((effects[: starts[-1]], groups[: starts[-1]], starts), shape=(len(rated), count))


def group_effects_for_pairs(effects: Matrix, groups: Indices, rows: Indices, films: Indices) -> Floats:
    """The sum of a user's effects for a film's groups, for each pair."""
    order = np.argsort(rows, kind="stable")
    dense, owners = np.zeros(effects.shape[1], np.float32), np.full(effects.shape[1], -1, np.int32)
    stars = np.zeros(len(rows), np.float32)
    _look_up(effects.data, effects.indices, effects.indptr, groups, rows, films, order, dense, owners, stars)
    return stars


def add_group_effects(stars: Floats, effects: Matrix, by_group: Matrix) -> None:
    """`stars += effects @ by_group`, where `by_group` holds ones. scipy would build a sparse product first."""
    _add_product(stars, effects.data, effects.indices, effects.indptr, by_group.indices, by_group.indptr)


@kernel
def _fit(
    starts: NDArray[np.int64],
    films: Indices,
    residuals: Floats,
    groups: Indices,
    dampings: Floats,
    sums: Floats,
    counts: Floats,
    effects: Floats,
    effect_groups: Indices,
    effect_starts: Indices,
) -> None:
    found = 0
    for user in range(len(starts) - 1):
        for kind in range(len(groups)):
            first = found
            for entry in range(starts[user], starts[user + 1]):
                effect_groups[found] = group = groups[kind, films[entry]]
                found += counts[group] == 0
                sums[group] += residuals[entry]
                counts[group] += 1
            for entry in range(starts[user], starts[user + 1]):
                group = groups[kind, films[entry]]
                residuals[entry] -= sums[group] / (counts[group] + dampings[kind])
            for index in range(first, found):
                group = effect_groups[index]
                effects[index] = sums[group] / (counts[group] + dampings[kind])
                sums[group] = counts[group] = 0
        effect_starts[user + 1] = found


@kernel
def _look_up(
    effects: Floats,
    effect_groups: Indices,
    starts: Indices,
    groups: Indices,
    rows: Indices,
    films: Indices,
    order: NDArray[np.intp],
    dense: Floats,
    owners: Indices,
    stars: Floats,
) -> None:
    """One user at a time is spread into a dense row. `owners` says whose each entry is, which saves clearing it."""
    user = -1
    for pair in order:
        if rows[pair] != user:
            user = rows[pair]
            for entry in range(starts[user], starts[user + 1]):
                dense[effect_groups[entry]], owners[effect_groups[entry]] = effects[entry], user
        for kind in range(len(groups)):
            group = groups[kind, films[pair]]
            stars[pair] += dense[group] * (owners[group] == user)


@kernel
def _add_product(
    stars: Floats, effects: Floats, effect_groups: Indices, starts: Indices, films: Indices, film_starts: Indices
) -> None:
    for user in range(len(stars)):
        for entry in range(starts[user], starts[user + 1]):
            group = effect_groups[entry]
            for index in range(np.uint64(film_starts[group]), np.uint64(film_starts[group + 1])):
                stars[user, np.uint32(films[index])] += effects[entry]
