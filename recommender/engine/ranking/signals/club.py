"""What a small site's own members are watching, weighed by a linear model that is fitted on their own past.

In a club, who liked a film says little. When, how much, and what kind of film it is say a lot.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, Floats, Marks
from recommender.engine.ranking.histories import Films, Histories
from recommender.engine.ranking.signals.base import Family, Feature, Seeds, Signal, Training
from recommender.engine.ranking.signals.club_inputs import DEFAULT_WEIGHTS, Mood, Traits, visit_numbers
from recommender.engine.ranking.softmax import fit_linear

CLUB = Feature("club", 1.0, 0.5)
PULL_TO_DEFAULT = 8.0
HALF_TRUST_VISITS = 50
NEGLIGIBLE_SHARE = 0.005
MONTH, ANSWER_MONTHS, MONTHS_REPLAYED = 30 * DAY, 2, 48
MEMBERS_PER_MONTH, FILMS_PER_MONTH = 30, 600


@dataclass(frozen=True)
class Club(Signal):
    family = Family.CLUB
    features = (CLUB,)

    share: float  # from 0 to 1: how much of a list this signal decides
    weights: Floats
    traits: Traits | None = None  # neither is kept when the share is 0
    mood: Mood | None = None

    @classmethod
    def fit(cls, training: Training) -> Self:
        data = training.data
        marks = data.marks.block(0, data.member_count)
        share = club_share(marks, data.now, training.config.club_members)
        if share == 0:
            return cls(0.0, DEFAULT_WEIGHTS)
        traits, newest = Traits.of(data.facts), int(marks.moments[marks.moments <= data.now].max())
        return cls(share, learn_weights(marks, traits, newest), traits, Mood.at(newest, marks, traits))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        if self.traits is None or self.mood is None:
            return {CLUB.name: np.zeros(candidates.shape, np.float32)}
        inputs = self.mood.inputs(self.traits, histories.marks, candidates)
        return {CLUB.name: np.float32(self.share) * (inputs @ self.weights)}

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        if self.traits is not None and self.mood is not None:
            scores += np.exp(self.mood.estimates(self.traits, seeds.marks, self.weights))


def club_share(marks: Marks, now: int, club_members: int) -> float:
    """It rises with the days on which members marked films, and falls again as the site becomes a crowd."""
    smallness = club_members**4 / (club_members**4 + len(marks) ** 4 + 1)
    if smallness <= NEGLIGIBLE_SHARE:
        return 0.0
    returns = return_days(marks, now)
    # One member's diary is not a club's.
    evidence = int(returns.sum() - returns.max(initial=0))
    return (smallness - NEGLIGIBLE_SHARE) * evidence**2 / (evidence**2 + HALF_TRUST_VISITS**2)


def return_days(marks: Marks, now: int) -> NDArray[np.int64]:
    """On how many days each row marked films, not counting the first."""
    dated = marks.where((marks.moments != UNDATED) & (marks.moments <= now))
    return np.maximum(dated.where(np.diff(visit_numbers(dated), prepend=0) > 0).lengths - 1, 0)


def learn_weights(marks: Marks, traits: Traits, newest: int) -> Floats:
    """Stop the club at each past month, and ask what each member went on to like."""
    random, inputs, offered, hits = np.random.default_rng(0), [], [], []
    liked = marks.where(marks.scores >= LIKED_SCORE)
    film_count = len(traits.years)
    for moment in range(newest - MONTH, newest - (MONTHS_REPLAYED + 1) * MONTH, -MONTH):
        known = marks.where(marks.moments <= moment)
        answers = liked.where((liked.moments > moment) & (liked.moments <= min(moment + ANSWER_MONTHS * MONTH, newest)))
        rows = random.permutation(np.flatnonzero((known.lengths > 0) & (answers.lengths > 0)))[:MEMBERS_PER_MONTH]
        if len(rows) == 0:
            continue
        mood = Mood.at(moment, known, traits)
        # Any other unmarked film would leak the answers: it may be on the site only because it gets marked later.
        on_site = np.flatnonzero(traits.catalogued | (np.bincount(known.films, minlength=film_count) > 0))
        best = on_site[np.argsort(-mood.merits(DEFAULT_WEIGHTS)[on_site], kind="stable")[:FILMS_PER_MONTH]]
        films = np.resize(best, FILMS_PER_MONTH)
        known, answers = known.take(rows), answers.take(rows)
        unseen = (known.to_matrix(film_count).toarray()[:, films] == 0) & (np.arange(len(films)) < len(best))
        found = (answers.to_matrix(film_count).toarray()[:, films] > 0) & unseen
        useful = np.flatnonzero(found.any(axis=1))
        inputs.append(mood.inputs(traits, known.take(useful), np.tile(films, (len(useful), 1))))
        offered.append(unseen[useful])
        hits.append(found[useful])
    if not inputs:
        return DEFAULT_WEIGHTS
    return fit_linear(np.vstack(inputs), np.vstack(offered), np.vstack(hits), DEFAULT_WEIGHTS, PULL_TO_DEFAULT)
