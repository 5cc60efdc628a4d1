"""Split a site into what the methods may see and the ratings that they are asked for."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import UNSCORED, Marks, TrainingSet

MOST_HELD_OUT = 5  # of one member's ratings
RATINGS_PER_HELD_OUT = 5
FEWEST_RATINGS = 3
MOST_MEMBERS = 2000
# A classic method reads nearly every rating for each member, so a larger site tests fewer members.
RATINGS_TO_READ = 2_000_000_000
FEWEST_SAMPLED = 100


class TooLittleDataError(ValueError):
    """No member has enough public ratings to hide one."""


@dataclass(frozen=True)
class Trial:
    training: TrainingSet
    users: NDArray[np.intp]  # rows of `training`
    histories: Marks  # one row for each user
    answers: Marks  # one row for each user


def hold_out(data: TrainingSet) -> Trial:
    """Hide the latest ratings of members, never of reference raters, and whatever else they marked from then on."""
    members = data.marks.block(0, data.member_count)
    counts = members.rated().lengths
    users = np.flatnonzero(counts >= FEWEST_RATINGS)
    if not len(users):
        raise TooLittleDataError(f"No member has {FEWEST_RATINGS} public ratings yet, so none can be held out.")
    most = int(np.clip(RATINGS_TO_READ // len(members.films), FEWEST_SAMPLED, MOST_MEMBERS))
    users = np.sort(np.random.default_rng(0).permutation(users)[:most])

    hidden = np.zeros(len(data.marks.films), np.bool_)
    for row in users.tolist():
        start, stop = members.starts[row : row + 2]
        ratings = np.flatnonzero(members.scores[start:stop] > UNSCORED)
        count = min(max(len(ratings) // RATINGS_PER_HELD_OUT, 1), MOST_HELD_OUT)
        hidden[start + ratings[-count] : stop] = True
    known = data.marks.where(~hidden)
    answers = data.marks.where(hidden).take(users).rated()
    return Trial(replace(data, marks=known), users, known.take(users), answers)
