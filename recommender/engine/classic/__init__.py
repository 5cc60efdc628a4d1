"""The three textbook methods. `docs/method-classic.md` explains them."""

from recommender.engine.classic.community import Community
from recommender.engine.classic.methods import (
    NEIGHBOURS,
    Method,
    Predictions,
    nearest_members,
    predict_films,
    show_working,
    top_films,
)

__all__ = [
    "NEIGHBOURS",
    "Community",
    "Method",
    "Predictions",
    "nearest_members",
    "predict_films",
    "show_working",
    "top_films",
]
