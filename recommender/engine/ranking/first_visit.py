"""The films that a newcomer is asked about: widely seen, telling, and unlike each other."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import TrainingSet
from recommender.engine.ranking.signals import Signals
from recommender.engine.ranking.tally import MARKS, MEMBERS, RATINGS, STAR_SQUARES, STARS, Tally
from recommender.engine.ranking.traits import IMPORTANCE

FIRST_VISIT_FILMS, CONTENDERS = 200, 1000
HALF_TRUST_MEMBERS = 3
USUAL_VARIANCE, VARIANCE_DAMPING = 0.8, 10
REPEAT_PENALTY, SEQUEL_PENALTY, FORGETTING = 0.25, 1.5, 0.9


def choose_first_visit(data: TrainingSet, tally: Tally, signals: Signals) -> NDArray[np.int32]:
    merits = np.log(seen_shares(data, tally) + 1e-6) + np.log(disagreement(tally, signals)) / 2
    contenders = np.argsort(-merits, kind="stable")[:CONTENDERS]
    merits, series = merits[contenders], signals.traits.series[contenders]
    rows, kinds = signals.traits.of_films, signals.traits.kinds
    weighted = rows.values * np.sqrt(IMPORTANCE[kinds[rows.columns]])
    traits = sparse.csr_array((weighted, rows.columns, rows.starts), shape=(signals.film_count, len(kinds)))[contenders]
    likeness = (traits @ traits.T).toarray()

    chosen, sameness = [], np.zeros(len(contenders))
    for _ in range(min(FIRST_VISIT_FILMS, len(contenders))):
        best = int(np.argmax(merits - REPEAT_PENALTY * sameness))
        chosen.append(best)
        sameness = FORGETTING * sameness + likeness[best]
        merits[series == series[best]] -= SEQUEL_PENALTY
        merits[best] = -np.inf
    return contenders[chosen].astype(np.int32)


def seen_shares(data: TrainingSet, tally: Tally) -> NDArray[np.float64]:
    """How likely a newcomer is to have seen each film. Even a few members say as much as all the reference raters."""
    # One member's whole collection is not what the club knows.
    own = np.maximum(tally.sums[MEMBERS] - 1, 0) / (data.member_count + HALF_TRUST_MEMBERS)
    return np.asarray(own + tally.sums[MARKS] / max(len(data.marks), 1))


def disagreement(tally: Tally, signals: Signals) -> NDArray[np.float64]:
    """The variance of each film's stars: a film that everyone rates alike says little about anyone."""
    sums, usual = tally.sums, signals.standing.usual_stars
    squares = sums[STAR_SQUARES] - 2 * usual * sums[STARS] + usual**2 * sums[RATINGS]
    return np.asarray((squares + VARIANCE_DAMPING * USUAL_VARIANCE) / (sums[RATINGS] + VARIANCE_DAMPING))
