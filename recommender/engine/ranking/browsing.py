"""Lists that are the same for everyone."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.ranking.arranging import arrange
from recommender.engine.ranking.pairs import FOLLOWS, SHARED
from recommender.engine.ranking.shortlist import SHORTLIST
from recommender.engine.ranking.standing import BIAS, FAME
from recommender.engine.ranking.suggestions import check_request
from recommender.engine.ranking.training import RankingModel
from recommender.engine.selection import pick_largest

FACTS_ALONE = 0.03  # the strength of link that like facts are worth
UNLIKE_FACTS = 0.5  # what is left of a link between films with no fact in common


def first_visit_films(ranking: RankingModel, limit: int) -> NDArray[np.int32]:
    check_request(ranking, limit)
    return ranking.first_visit[:limit]


def similar_films(ranking: RankingModel, film: int, limit: int) -> NDArray[np.int32]:
    """What this film's fans also like. Facts sharpen the links, and stand in where there are none."""
    check_request(ranking, limit, films=[film])
    signals = ranking.signals
    table = signals.standing.table
    likeness = signals.traits.likeness(film)
    merits = FACTS_ALONE * likeness * (1 + 0.2 * table[:, FAME])
    linked, values = signals.links.row(film)
    merits[linked] += (values[:, SHARED] + values[:, FOLLOWS]) * (UNLIKE_FACTS + likeness[linked])
    merits *= np.exp(table[:, BIAS] / 2)
    merits[film] = 0
    picked = np.empty(max(SHORTLIST, limit), np.int32)
    picked = picked[: pick_largest(merits, picked)]
    return picked[arrange(picked[None], np.log(merits[picked])[None], signals.traits.series, limit).ravel()]
