"""Lists that are the same for everyone."""

import numpy as np

from recommender.engine.ranking.histories import Films
from recommender.engine.ranking.pipeline import check_request
from recommender.engine.ranking.rerank import spread_series
from recommender.engine.ranking.signals.base import Family
from recommender.engine.ranking.training import RankingModel

CONTENT_ALONE = 0.03  # what content similarity is worth without a shared audience
AUDIENCE_ALONE = 0.5  # what a shared audience is worth between films whose content has nothing in common


def first_visit_films(ranking: RankingModel, limit: int) -> Films:
    check_request(ranking, limit)
    return ranking.first_visit[:limit]


def similar_films(ranking: RankingModel, film: int, limit: int) -> Films:
    """What this film's fans also like. Similar content strengthens that, and stands in where a film has no marks."""
    check_request(ranking, limit, films=[film])
    signals, statistics = ranking.signals, ranking.signals.statistics
    similarity = {family: np.zeros(signals.film_count, np.float32) for family in Family}
    for signal in signals.all:
        similarity[signal.family] += signal.similar_to(film)
    content, audience = similarity[Family.CONTENT], similarity[Family.COLLABORATIVE]
    scores = CONTENT_ALONE * content * (1 + 0.2 * statistics.fame) + audience * (AUDIENCE_ALONE + content)
    scores *= np.exp(statistics.bias / 2)
    scores[film] = 0
    count = min(max(ranking.config.candidates, limit), len(scores))
    films = np.flatnonzero((scores > 0) & (scores >= np.partition(scores, -count)[-count])).astype(np.int32)
    return films[spread_series(films[None], np.log(scores[films])[None], signals.series, limit).ravel()]
