"""The `evaluate` command's test of every method on a site's own ratings."""

from recommender.engine.evaluation.baselines import most_liked, unmarked
from recommender.engine.evaluation.comparison import STAGES, Evaluation, evaluate
from recommender.engine.evaluation.metrics import TOP, MethodResult, liked, ndcg
from recommender.engine.evaluation.trial import FEWEST_RATINGS, TooLittleDataError

__all__ = [
    "FEWEST_RATINGS",
    "STAGES",
    "TOP",
    "Evaluation",
    "MethodResult",
    "TooLittleDataError",
    "evaluate",
    "liked",
    "most_liked",
    "ndcg",
    "unmarked",
]
