"""Other libraries on a training set. Each peer yields a description of its settings and its answer under them."""

import implicit.als
import myfm
import numpy as np
import surprise
from scipy import sparse
from skrecsys.recommendation import EASE
from threadpoolctl import threadpool_limits

from recommender.engine.data import DAY, MAX_STARS, MIN_STARS
from recommender.engine.evaluation import TOP, most_liked


def matrix_of(data, values):
    marks = data.marks
    matrix = sparse.csr_matrix((values.astype(np.float32), (marks.rows, marks.films)), (len(marks), len(data.facts)))
    matrix.eliminate_zeros()
    return matrix


def strengths(marks):
    """Ratings as the implicit feedback that the rankers take."""
    return np.maximum((marks.scores / 2 - 1.5) / 3, 0.1)


def most_liked_ever(data, rows):
    yield "", most_liked(data, data.marks.take(rows))


def most_liked_lately(data, rows):
    yield "", most_liked(data, data.marks.take(rows), data.marks.moments > data.now - 7 * DAY)


def implicit_als(data, rows):
    matrix = matrix_of(data, strengths(data.marks))
    for factors in (2, 8, 96):
        for alpha, penalty in ((1, 10), (2, 10), (5, 50), (10, 50)):
            with threadpool_limits(1, "blas"):
                model = implicit.als.AlternatingLeastSquares(factors, penalty, alpha, use_gpu=False, random_state=0)
                model.fit(matrix, show_progress=False)
                films, _ = model.recommend(rows, matrix[rows], N=TOP)
            yield f"{factors} factors, alpha {alpha}, penalty {penalty}", films


def skrecsys_ease(data, rows):
    pairs = np.column_stack([data.marks.rows, data.marks.films])
    for penalty in (30, 100, 400):
        model = EASE(l2_reg=penalty).fit(pairs, strengths(data.marks))
        yield f"penalty {penalty}", model.recommend(rows, n_recommendations=TOP)[0]


def surprise_trainset(data):
    marks = data.marks
    dataset = surprise.dataset.Dataset(surprise.Reader(rating_scale=(MIN_STARS, MAX_STARS)))
    ratings = zip(marks.rows.tolist(), marks.films.tolist(), (marks.scores / 2).tolist(), strict=True)
    return dataset.construct_trainset([(*rating, None) for rating in ratings])


def surprise_models(data, rows, films):
    trainset = surprise_trainset(data)
    models = {
        "biases": surprise.BaselineOnly({"reg_u": 3, "reg_i": 3}, verbose=False),
        "SVD": surprise.SVD(random_state=0),
        "SVD, tuned": surprise.SVD(n_factors=100, n_epochs=50, lr_all=0.01, reg_all=0.1, random_state=0),
        "SVD++": surprise.SVDpp(cache_ratings=True, random_state=0),
        "item KNNBaseline": surprise.KNNBaseline(
            sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False
        ),
    }
    for name, model in models.items():
        model.fit(trainset)
        yield name, [model.predict(*pair).est for pair in zip(rows.tolist(), films.tolist(), strict=True)]


def myfm_stars(data, rows, films, *, rank, sweeps, histories):
    """With `histories` it is SVD++ both ways: members are also described by their films, and films by their raters."""
    marks, seen = data.marks, matrix_of(data, np.ones(len(data.marks.films)))
    sides, shapes = [], []
    for matrix in (seen, seen.T.tocsr()):
        parts = [sparse.eye(matrix.shape[0])]
        if histories:
            parts.append(sparse.diags(np.diff(matrix.indptr).clip(1) ** -0.5) @ matrix)
        sides.append(sparse.hstack(parts, "csr", np.float64))
        shapes += [part.shape[1] for part in parts]

    def blocks(*columns):
        return [myfm.RelationBlock(column, side) for column, side in zip(columns, sides, strict=True)]

    model = myfm.MyFMRegressor(rank=rank, random_seed=0)
    model.fit(
        None,
        marks.scores / 2,
        X_rel=blocks(marks.rows, marks.films),
        n_iter=sweeps,
        n_kept_samples=sweeps * 9 // 10,
        group_shapes=shapes,
    )
    return model.predict(None, blocks(rows, films)).clip(MIN_STARS, MAX_STARS)


def myfm_models(data, rows, films):
    for name, histories in (("plain", False), ("SVD++ both ways", True)):
        yield f"{name}, rank 16, 150 sweeps", myfm_stars(data, rows, films, rank=16, sweeps=150, histories=histories)


RANKERS = {
    "Most liked": most_liked_ever,
    "Most liked in the last 7 days": most_liked_lately,
    "implicit ALS": implicit_als,
    "skrecsys EASE": skrecsys_ease,
}
PREDICTORS = {"Surprise": surprise_models, "myFM": myfm_models}
