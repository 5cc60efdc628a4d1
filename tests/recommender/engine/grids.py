"""Small sites as grids of scores, members by films."""

import numpy as np

from recommender.engine.data import Marks


def marks_of(grid):
    """A mark for each cell that is not 0."""
    grid = np.asarray(grid)
    rows, films = np.nonzero(grid)
    return Marks.from_columns(rows, films, grid[rows, films], np.zeros(len(rows)), row_count=len(grid))


def random_grid(rng, rows, columns):
    """Few distinct scores and short rows make for many ties."""
    scores = rng.choice(np.arange(1, 11), size=rng.integers(1, 11), replace=False)
    return rng.choice(scores, (rows, columns)) * (rng.random((rows, columns)) < rng.random((rows, 1)))
