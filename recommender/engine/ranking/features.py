"""What a blend sees of a (history, film) pair, and the weights that it starts from."""

from typing import NamedTuple

import numpy as np

from recommender.engine.ranking.standing import STANDING_COUNT
from recommender.engine.ranking.traits import COUNTRY, DIRECTOR, ERA, GENRE, KIND_COUNT, SERIES
from recommender.engine.ranking.weights import LAST_2, LAST_8, LAST_30, OPINION, SEASON, WHOLE

# A source says how two films are related: by a kind of trait, or by one of these.
SOURCE_COUNT = KIND_COUNT + 4
BY_EASE, BY_AUDIENCE, BY_SEQUENCE, BY_FANS = range(KIND_COUNT, SOURCE_COUNT)
# Brings each source's sums near 1, where asinh starts to flatten them.
GAINS = {
    BY_EASE: 200,
    BY_AUDIENCE: 10,
    BY_SEQUENCE: 30,
    BY_FANS: 1,
    GENRE: 5,
    ERA: 5,
    COUNTRY: 5,
    DIRECTOR: 5,
    SERIES: 5,
}
# Most of a history shares these with any film, so they are averaged over it rather than added up.
AVERAGED = (GENRE, ERA, COUNTRY)


class Feature(NamedTuple):
    """One view of a history summed through one source, with its default weight in each blend."""

    source: int
    view: int
    returning: float
    just_rated: float


PERSONAL = (
    Feature(BY_EASE, WHOLE, 0.35, 0.4),
    Feature(BY_EASE, LAST_30, 0.2, 0.2),
    Feature(BY_EASE, LAST_8, 0.0, 0.0),
    Feature(BY_EASE, SEASON, 0.25, 0.2),
    Feature(BY_EASE, OPINION, 0.1, 0.1),
    Feature(BY_AUDIENCE, WHOLE, 0.0, 0.05),
    Feature(BY_AUDIENCE, LAST_8, 0.0, 0.0),
    Feature(BY_AUDIENCE, OPINION, 0.2, 0.15),
    Feature(BY_SEQUENCE, WHOLE, 0.0, 0.0),
    Feature(BY_SEQUENCE, LAST_8, 0.25, 0.4),
    Feature(BY_SEQUENCE, LAST_2, 0.15, 0.8),
    Feature(BY_SEQUENCE, SEASON, 0.15, 0.0),
    Feature(BY_FANS, WHOLE, 8.0, 8.0),
    Feature(GENRE, WHOLE, 0.3, 0.1),
    Feature(GENRE, LAST_8, 0.2, 0.5),
    Feature(GENRE, OPINION, 0.2, 0.2),
    Feature(ERA, WHOLE, 0.0, 0.0),
    Feature(ERA, LAST_8, 0.3, 0.5),
    Feature(ERA, SEASON, 0.3, 0.15),
    Feature(SERIES, LAST_8, 0.15, 0.3),
    Feature(SERIES, OPINION, 0.2, 0.3),
    Feature(DIRECTOR, WHOLE, 0.3, 0.3),
    Feature(DIRECTOR, OPINION, 0.2, 0.2),
    Feature(COUNTRY, WHOLE, 0.5, 0.5),
    Feature(COUNTRY, OPINION, 0.2, 0.2),
)
# The film's standing follows the personal features, BIAS to BUSTLE.
STANDING_WEIGHTS = (0.8, 0.25, 0.0, -0.1, 0.2, 0.15, 0.1, 0.15, 0.2, 0.0)
FEATURE_COUNT = len(PERSONAL) + STANDING_COUNT
# A history's context: the mean standing of its films, its size, how much of it is of its last season, and how long the
# site has gone on since.
SIZE, SEASON_SIZE, ABSENCE, CONTEXT_COUNT = range(STANDING_COUNT, STANDING_COUNT + 4)

FANS_COSINE = [feature.source for feature in PERSONAL].index(BY_FANS)
# PERSONAL in the form that a kernel can read.
RECIPES = np.array([(f.source, f.view, f.source in AVERAGED, GAINS[f.source]) for f in PERSONAL], np.int32)
# Whatever a site's past says, a low rating counts against similar films, and a club's films reach their like.
ALWAYS_POSITIVE = np.array([f.view == OPINION or f.source == BY_FANS for f in PERSONAL] + [False] * STANDING_COUNT)
