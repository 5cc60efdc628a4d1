"""How far a site has outgrown its reference ratings, which tell of other people in other years."""

import numpy as np

from recommender.engine.data import TrainingSet
from recommender.engine.ranking.signals.club import return_days

DAYS_OF_A_REGULAR = (5, 25)  # over this range of days on which they came back, a member comes to count in full
REGULARS_TO_STAND_ALONE = (6, 14)  # a few long diaries are not enough


def own_share(data: TrainingSet) -> float:
    """From 0 to 1: how much of a list's order is decided as if the site had no reference ratings."""
    days = return_days(data.marks.block(0, data.member_count), data.now)
    return float(np.interp(np.interp(days, DAYS_OF_A_REGULAR, (0, 1)).sum(), REGULARS_TO_STAND_ALONE, (0, 1)))
