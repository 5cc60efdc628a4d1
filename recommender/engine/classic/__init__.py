"""The three textbook methods. `docs/method-classic.md` explains them."""

from recommender.engine.classic.methods import (
    NEIGHBOURS,
    Method,
    Predictions,
    nearest_members,
    predict_films,
    show_working,
    top_films,
)
from recommender.engine.classic.ratings import Community, Ratings

__all__ = [
    "NEIGHBOURS",
    "Community",
    "Method",
    "Predictions",
    "Ratings",
    "nearest_members",
    "predict_films",
    "show_working",
    "top_films",
]
