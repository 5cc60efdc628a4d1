"""Which films to offer, and why. `docs/method-films.md` explains the method."""

from recommender.engine.ranking.browsing import first_visit_films, similar_films
from recommender.engine.ranking.group import GroupPicks, group_films
from recommender.engine.ranking.reasons import Reason, Reasons, explain
from recommender.engine.ranking.shortlist import NO_FILM
from recommender.engine.ranking.suggestions import Suggestions, recommend_films
from recommender.engine.ranking.training import RankingModel, train_ranking

__all__ = [
    "NO_FILM",
    "GroupPicks",
    "RankingModel",
    "Reason",
    "Reasons",
    "Suggestions",
    "explain",
    "first_visit_films",
    "group_films",
    "recommend_films",
    "similar_films",
    "train_ranking",
]
