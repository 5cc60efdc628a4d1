"""The films that a newcomer is asked about: widely seen, telling, and unlike each other."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import TrainingSet
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.standing import damped_means
from recommender.engine.ranking.traits import IMPORTANCE

FIRST_VISIT_FILMS, POOL = 200, 1000
HALF_TRUST_MEMBERS = 3
USUAL_VARIANCE, VARIANCE_DAMPING = 0.8, 10
REPEAT_PENALTY, SEQUEL_PENALTY, FORGETTING = 0.25, 1.5, 0.9


def choose_first_visit(data: TrainingSet, signals: Signals) -> NDArray[np.int32]:
    merits = np.log(seen_shares(data) + 1e-6) + np.log(disagreement(data, signals)) / 2
    pool = np.argsort(-merits, kind="stable")[:POOL]
    merits, series = merits[pool], signals.traits.series[pool]
    rows, kinds = signals.traits.of_films, signals.traits.kinds
    weighted = rows.values * np.sqrt(IMPORTANCE[kinds[rows.columns]])
    traits = sparse.csr_array((weighted, rows.columns, rows.starts), shape=(signals.film_count, len(kinds)))[pool]
    likeness = (traits @ traits.T).toarray()

    chosen, sameness = [], np.zeros(len(pool))
    for _ in range(min(FIRST_VISIT_FILMS, len(pool))):
        best = int(np.argmax(merits - REPEAT_PENALTY * sameness))
        chosen.append(best)
        sameness = FORGETTING * sameness + likeness[best]
        merits[series == series[best]] -= SEQUEL_PENALTY
        merits[best] = -np.inf
    return pool[chosen].astype(np.int32)


def seen_shares(data: TrainingSet) -> NDArray[np.float64]:
    """How likely a newcomer is to have seen each film. Even a few members say as much as all the reference raters."""
    marks, members, film_count = data.marks, data.member_count, len(data.facts)
    own = np.bincount(marks.block(0, members).films, minlength=film_count)
    everyone = np.bincount(marks.films, minlength=film_count) / max(len(marks), 1)
    # One member's whole collection is not what the club knows.
    return np.maximum(own - 1, 0) / (members + HALF_TRUST_MEMBERS) + everyone


def disagreement(data: TrainingSet, signals: Signals) -> NDArray[np.float64]:
    """The variance of each film's stars: a film that everyone rates alike says little about anyone."""
    rated = data.marks.rated()
    excess = (rated.scores / 2 - signals.standing.usual_stars[rated.films]) ** 2 - USUAL_VARIANCE
    return USUAL_VARIANCE + damped_means(rated.films, excess, len(data.facts), damping=VARIANCE_DAMPING)
