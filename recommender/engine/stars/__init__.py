"""Predicted stars, by Bayesian matrix factorisation. `docs/method-stars.md` explains the method."""

from recommender.engine.stars.model import StarsConfig, StarsModel
from recommender.engine.stars.prediction import (
    FilmBlock,
    UserFactors,
    fold_in_users,
    predict_stars,
    stars_for_pairs,
)
from recommender.engine.stars.training import train_stars

__all__ = [
    "FilmBlock",
    "StarsConfig",
    "StarsModel",
    "UserFactors",
    "fold_in_users",
    "predict_stars",
    "stars_for_pairs",
    "train_stars",
]
