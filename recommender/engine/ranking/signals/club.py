"""What a small site's own members are watching, weighed by a linear model that is fitted on their own past.

In a club, who liked a film says little. When, how much, and what kind of film it is say a lot.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, UNKNOWN_YEAR, UNSCORED, FilmFacts, Floats, Labels, Marks
from recommender.engine.ranking.histories import LIKING, Films, Histories
from recommender.engine.ranking.matrices import compact
from recommender.engine.ranking.signals.base import Family, Feature, Seeds, Signal, Training
from recommender.engine.ranking.softmax import fit_linear

CLUB = Feature("club", 1.0, 0.5)
FADING_DAYS = (14, 60, 365)
# The default weight of each input: first those of a film alone, and then those of a member and a film.
FILM_WEIGHTS = {"count": 0.9, "heat_14": 0.9, "heat_60": 1.2, "heat_365": 0.8, "stars": 1.3, "age": -0.3, "fresh": 0.0}
PAIR_WEIGHTS = {
    "genres": 0.9,
    "countries": 0.5,
    "themes": 0.5,
    "directors": 0.7,
    "cast": 0.2,
    "series": 0.5,
    "lag_by_age": 0.9,
    "lag_by_count": 0.2,
}
DEFAULT_WEIGHTS = np.array([*FILM_WEIGHTS.values(), *PAIR_WEIGHTS.values()], np.float32)
PULL_TO_DEFAULT = 5.0
YEAR = 365.25 * DAY
STARS_DAMPING, TASTE_DAMPING, LAG_DAMPING = 2, 10, 3
USUAL_STARS = 4
OLD_MARK_WEIGHT = 0.05  # what is left of a mark in a member's taste after many years
HALF_TRUST_VISITS = 50
NEGLIGIBLE_SHARE = 0.005
MONTH, ANSWER_MONTHS, MONTHS_REPLAYED = 30 * DAY, 2, 48
MEMBERS_PER_MONTH, FILMS_PER_MONTH = 30, 600


@dataclass(frozen=True)
class Traits:
    """Films by labels."""

    kinds: tuple[sparse.csr_array, ...]  # genres, countries and themes; each film's labels add up to 1
    names: tuple[sparse.csr_array, ...]  # directors, cast and series
    years: Floats

    @classmethod
    def of(cls, facts: FilmFacts) -> Self:
        count, known = len(facts), facts.years != UNKNOWN_YEAR
        series = Labels.from_pairs(np.arange(count), facts.series, film_count=count)

        def matrix(labels: Labels | None, *, shared: bool) -> sparse.csr_array:
            labels = labels or Labels.from_pairs([], [], film_count=count)
            sizes = np.diff(labels.starts)
            values = 1 / sizes.repeat(sizes) if shared else np.ones(len(labels.labels))
            return compact(sparse.csr_array((values, labels.labels, labels.starts), (count, labels.count)))

        return cls(
            tuple(matrix(labels, shared=True) for labels in (facts.genres, facts.countries, facts.themes)),
            tuple(matrix(labels, shared=False) for labels in (facts.directors, facts.cast, series)),
            np.where(known, facts.years, np.median(facts.years[known]) if known.any() else 0).astype(np.float32),
        )

    def ages(self, films: Films | slice, moments: NDArray[np.int64] | int) -> Floats:
        return np.log1p(np.maximum(1970 + moments / YEAR - self.years[films] - 0.5, 0)).astype(np.float32)


@dataclass(frozen=True)
class Mood:
    """The club at one moment."""

    moment: int
    table: Floats  # films by FILM_WEIGHTS
    tastes: tuple[Floats, ...]  # for each of `Traits.kinds`, each label's share of what the club likes
    usual_age: float  # of a film when a member gets to it

    @classmethod
    def at(cls, moment: int, marks: Marks, traits: Traits) -> Self:
        def total(weights: NDArray[np.floating] | NDArray[np.bool_]) -> NDArray[np.float64]:
            return np.bincount(marks.films, weights, len(traits.years)).astype(np.float64)

        liking, rated = LIKING[marks.scores], marks.scores > UNSCORED
        dated = (marks.moments != UNDATED) & (marks.moments <= moment)
        days = np.where(dated, (moment - marks.moments) / DAY, np.inf)
        # Filling in old films by the dozen is no trend.
        visits = visit_numbers(marks)
        news = liking / np.sqrt(np.bincount(visits)[visits])
        heats = [np.log1p(total(news * np.exp(-days / span))) for span in FADING_DAYS]
        stars = total(rated * (marks.stars - USUAL_STARS)) / (total(rated) + STARS_DAMPING)
        ages = traits.ages(slice(None), moment)
        fresh = np.exp(-np.expm1(ages))
        table = np.stack([np.log1p(total(liking)), *heats, stars, ages, fresh], axis=1, dtype=np.float32)

        lately = liking * (np.exp(-days * DAY / YEAR) + OLD_MARK_WEIGHT)
        counts = [total(lately) @ kind + 1 for kind in traits.kinds]
        tastes = tuple((count / count.sum()).astype(np.float32) for count in counts)
        usual_age = (lately * dated) @ traits.ages(marks.films, marks.moments) / (lately @ dated + 1e-6)
        return cls(moment, table, tastes, float(usual_age))

    def inputs(self, traits: Traits, marks: Marks, candidates: Films) -> Floats:
        """Rows by candidates by DEFAULT_WEIGHTS."""
        film_count, liking, rows = len(self.table), LIKING[marks.scores], marks.rows
        latest = marks.moments[marks.starts[1:][rows] - 1]
        lately = liking * (np.exp((marks.moments - latest) / YEAR) + OLD_MARK_WEIGHT).astype(np.float32)
        films, places = np.unique(candidates, return_inverse=True)
        pairs = np.arange(len(marks))[:, None], places.reshape(candidates.shape)

        columns = list(self.table[candidates].transpose(2, 0, 1))
        count, age = (columns[list(FILM_WEIGHTS).index(name)] for name in ("count", "age"))
        recent, whole = marks.to_matrix(film_count, lately), marks.to_matrix(film_count, liking)
        for kind, usual in zip(traits.kinds, self.tastes, strict=True):
            own = (recent @ kind).toarray()
            lifts = np.log((own / usual + TASTE_DAMPING) / (own.sum(axis=1, keepdims=True) + TASTE_DAMPING))
            columns.append((kind[films] @ lifts.T).T[pairs])
        columns += [np.log1p((whole @ names @ names[films].T).toarray()[pairs]) for names in traits.names]

        # Some members see films as they come out, and others catch up on the classics.
        lately *= marks.moments != UNDATED
        excess = lately * (traits.ages(marks.films, marks.moments) - self.usual_age)
        lags = (np.bincount(rows, excess, len(marks)) / (np.bincount(rows, lately, len(marks)) + LAG_DAMPING))[:, None]
        return np.stack([*columns, lags * (age - self.usual_age), lags * count], axis=2, dtype=np.float32)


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
        if self.mood is not None:
            scores += np.exp(self.mood.table @ self.weights[: len(FILM_WEIGHTS)])


def visit_numbers(marks: Marks) -> NDArray[np.intp]:
    """The marks that one member made on one day share a number, from 1 up."""
    return np.cumsum((np.diff(marks.rows, prepend=-1) != 0) | (np.diff(marks.moments // DAY, prepend=0) != 0))


def club_share(marks: Marks, now: int, club_members: int) -> float:
    """It rises with the days on which members marked films, and falls again as the site becomes a crowd."""
    smallness = club_members**4 / (club_members**4 + len(marks) ** 4 + 1)
    if smallness <= NEGLIGIBLE_SHARE:
        return 0.0
    dated = marks.where((marks.moments != UNDATED) & (marks.moments <= now))
    visits = dated.where(np.diff(visit_numbers(dated), prepend=0) > 0).lengths
    # One member's diary is not a club's, and nor is the day on which each joined.
    returns = np.maximum(visits - 1, 0)
    evidence = int(returns.sum() - returns.max(initial=0))
    return (smallness - NEGLIGIBLE_SHARE) * evidence**2 / (evidence**2 + HALF_TRUST_VISITS**2)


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
        mood, known_films = Mood.at(moment, known, traits), np.unique(known.films)
        # An unmarked film would leak the answers: it may be on the site only because it gets marked later.
        merits = mood.table[known_films] @ DEFAULT_WEIGHTS[: len(FILM_WEIGHTS)]
        best = known_films[np.argsort(-merits, kind="stable")[:FILMS_PER_MONTH]]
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
