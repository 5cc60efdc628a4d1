"""Which films to offer, and why: candidates → features → ranker → rerank → explain.

Start with `pipeline.py`. `docs/method-films.md` explains the method.
"""

from recommender.engine.ranking.browsing import first_visit_films, similar_films
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.explain import Reason, Reasons, explain
from recommender.engine.ranking.group import GroupPicks, group_films
from recommender.engine.ranking.histories import NO_FILM
from recommender.engine.ranking.pipeline import Suggestions, recommend_films
from recommender.engine.ranking.training import RankingModel, train_ranking

__all__ = [
    "NO_FILM",
    "GroupPicks",
    "RankingConfig",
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
