"""The films that a newcomer is asked about: widely seen, divisive, and unlike each other."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.ranking.histories import Films
from recommender.engine.ranking.signals import FittedSignals
from recommender.engine.ranking.signals.base import Training
from recommender.engine.ranking.signals.content import Content

FIRST_VISIT_FILMS, CONTENDERS = 200, 1000
HALF_TRUST_MEMBERS = 3
USUAL_VARIANCE, VARIANCE_DAMPING = 0.8, 10
REPEAT_PENALTY, SEQUEL_PENALTY, FORGETTING = 0.25, 1.5, 0.9


def choose_first_visit(training: Training, signals: FittedSignals) -> Films:
    """Greedy selection for diversity: each pick lowers the films that resemble it, for the next few picks."""
    merits = np.log(seen_shares(training) + 1e-6) + np.log(disagreement(training)) / 2
    contenders = np.argsort(-merits, kind="stable")[:CONTENDERS]
    merits, series = merits[contenders], signals.series[contenders]
    likeness = signals.get(Content).similarities(contenders)

    chosen, sameness = [], np.zeros(len(contenders))
    for _ in range(min(FIRST_VISIT_FILMS, len(contenders))):
        best = int(np.argmax(merits - REPEAT_PENALTY * sameness))
        chosen.append(best)
        sameness = FORGETTING * sameness + likeness[best]
        merits[series == series[best]] -= SEQUEL_PENALTY
        merits[best] = -np.inf
    return contenders[chosen].astype(np.int32)


def seen_shares(training: Training) -> NDArray[np.float64]:
    """How likely a newcomer is to have seen each film. Even a few members say as much as all the reference raters."""
    data, totals = training.data, training.totals
    # One member's whole collection is not what the club knows.
    own = np.maximum(totals["member_marks"] - 1, 0) / (data.member_count + HALF_TRUST_MEMBERS)
    return np.asarray(own + totals["marks"] / max(len(data.marks), 1))


def disagreement(training: Training) -> NDArray[np.float64]:
    """The variance of each film's stars: a film that everyone rates alike says little about anyone."""
    totals, usual = training.totals, training.statistics.usual_stars
    squares = totals["star_squares"] - 2 * usual * totals["stars"] + usual**2 * totals["ratings"]
    return np.asarray((squares + VARIANCE_DAMPING * USUAL_VARIANCE) / (totals["ratings"] + VARIANCE_DAMPING))
