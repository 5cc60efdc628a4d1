"""The default must beat the plain baselines on simulated tastes. `benchmarks.accuracy` measures it on real ratings."""

import numpy as np
import pytest

from recommender.engine.data import DAY, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.evaluation import TOP, most_liked, ndcg
from recommender.engine.evaluation.baselines import mean_stars
from recommender.engine.model import train
from recommender.engine.ranking import recommend_films
from recommender.engine.stars import predict_stars

MEMBERS, FILMS, TASTES = 400, 300, 4
KNOWN, HELD_OUT = 30, 5  # of each member's ratings
NOW = 1_800_000_000


def simulate_ratings(seed):
    """Members watch what is famous or to their taste, and score it by its quality, their taste and their generosity."""
    rng = np.random.default_rng(seed)
    liking = rng.normal(size=(MEMBERS, TASTES)) @ rng.normal(size=(TASTES, FILMS)) / np.sqrt(TASTES)
    fame, quality = rng.normal(0, 1, FILMS), rng.normal(0, 0.8, FILMS)
    generosity = rng.normal(0, 0.5, (MEMBERS, 1))
    scores = np.rint(5.5 + quality + generosity + 1.5 * liking + rng.normal(0, 0.8, liking.shape)).clip(1, 10)
    # Gumbel noise makes each member's top films a weighted draw without replacement.
    seen = np.argsort(-(fame + liking + rng.gumbel(size=liking.shape)))[:, : KNOWN + HELD_OUT]
    rows, films = np.repeat(np.arange(MEMBERS), KNOWN + HELD_OUT), seen.ravel()
    moments = NOW - rng.integers(1000 * DAY, size=len(films))
    return Marks.from_columns(rows, films, scores[rows, films], moments, row_count=MEMBERS)


@pytest.fixture(scope="module")
def split():
    """Each member's latest ratings are held out. Films have no facts, so tastes show in the ratings alone."""
    marks = simulate_ratings(seed=0)
    is_known = np.tile(np.arange(KNOWN + HELD_OUT) < KNOWN, MEMBERS)
    none = Labels.from_pairs([], [], film_count=FILMS)
    facts = FilmFacts(np.zeros(FILMS, np.int16), none, none, none, np.arange(FILMS, dtype=np.int32))
    return TrainingSet(marks.where(is_known), MEMBERS, facts, NOW), marks.where(~is_known)


@pytest.fixture(scope="module")
def model(split):
    data, _ = split
    return train(data)


@pytest.mark.parametrize("just_rated", [False, True])
def test_suggestions_beat_the_most_liked_films(split, model, just_rated):
    data, held_out = split

    lists = recommend_films(model.ranking, model.stars, data.marks, just_rated=just_rated, limit=TOP).films

    assert ndcg(lists, held_out).mean() > 2.3 * ndcg(most_liked(data, data.marks), held_out).mean()


def test_predicted_stars_beat_each_films_damped_mean(split, model):
    data, held_out = split

    def rmse(stars):
        return np.sqrt(np.mean((stars - held_out.scores / 2) ** 2))

    predicted = predict_stars(model.stars, data.marks, held_out.rows, held_out.films)

    assert rmse(predicted) < 0.68 * rmse(mean_stars(data)[held_out.films])
