"""Listwise softmax cross-entropy, the loss by which every ranking model is fitted."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import Floats

STEPS, LONGEST_STEP, CLOSE_ENOUGH = 20, 0.5, 0.01


def softmax_errors(scores: Floats, offered: NDArray[np.bool_], gains: Floats) -> Floats:
    """The gradient of the cross-entropy by each score."""
    scores = np.where(offered, scores, np.float32(-np.inf))
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    errors: Floats = odds * (gains.sum(axis=1) / odds.sum(axis=1))[:, None] - gains
    return errors


def fit_linear(
    inputs: Floats, offered: NDArray[np.bool_], hits: NDArray[np.bool_], default: Floats, pull: float
) -> Floats:
    """Newton's method, with an L2 pull towards `default`. `inputs` is queries by candidates by weights."""
    gains = (hits / hits.sum(axis=1, keepdims=True)).astype(np.float32)
    weights, flat = default.copy(), inputs.reshape(-1, len(default))
    for _ in range(STEPS):
        errors = softmax_errors(inputs @ weights, offered, gains)
        weighted = inputs * (errors + gains)[..., None]
        means = weighted.sum(axis=1)
        hessian = flat.T @ weighted.reshape(flat.shape) - means.T @ means + pull * np.eye(len(default))
        step = np.linalg.solve(hessian, errors.ravel() @ flat + pull * (weights - default))
        length = np.abs(step).max()
        weights -= (step / max(length / LONGEST_STEP, 1)).astype(np.float32)
        if length < CLOSE_ENOUGH:
            break
    return weights
