"""Predicted stars, by Bayesian matrix factorisation. `docs/method-stars.md` explains the method."""

from recommender.engine.stars.model import StarsConfig, StarsModel
from recommender.engine.stars.prediction import (
    Shelf,
    Tastes,
    fold_in_tastes,
    predict_stars,
    stars_for_pairs,
)
from recommender.engine.stars.training import train_stars

__all__ = [
    "Shelf",
    "StarsConfig",
    "StarsModel",
    "Tastes",
    "fold_in_tastes",
    "predict_stars",
    "stars_for_pairs",
    "train_stars",
]
