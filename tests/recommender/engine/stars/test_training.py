from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine import storage
from recommender.engine.stars import StarsModel, predict_stars, sampler, train_stars

pytestmark = pytest.mark.filterwarnings("error")
NOISE = 0.5


@pytest.fixture(scope="module")
def whole():
    """Three factors and two biases, which vary by about 0.75 stars together, plus NOISE."""
    data, rng = generate(members=300, films=100, ratings=15_000), np.random.default_rng(0)
    members, films = rng.normal(0, 0.6, (300, 4))[data.marks.rows], rng.normal(0, 0.6, (100, 4))[data.marks.films]
    stars = 3 + (members[:, 0] + films[:, 0]) / 2 + np.vecdot(members[:, 1:], films[:, 1:])
    scores = np.rint(2 * rng.normal(stars, NOISE)).clip(1, 10).astype(np.int8)
    return replace(data, marks=replace(data.marks, scores=scores))


@pytest.fixture(scope="module")
def chance(whole):
    return np.random.default_rng(1).random(len(whole.marks.films))


@pytest.fixture(scope="module")
def data(whole, chance):
    return replace(whole, marks=whole.marks.where(chance > 0.2))


@pytest.fixture(scope="module")
def hidden(whole, chance):
    return whole.marks.where(chance <= 0.2)


@pytest.fixture(scope="module")
def model(data):
    return train_stars(data)


@pytest.fixture
def error(data, hidden):
    def of(model):
        return np.sqrt(np.mean((predict_stars(model, data.marks, hidden.rows, hidden.films) - hidden.scores / 2) ** 2))

    return of


@pytest.fixture
def sweeps(monkeypatch):
    calls, redraw = [], sampler.Chain.redraw_films
    monkeypatch.setattr(sampler.Chain, "redraw_films", lambda *args, **named: calls.append(redraw(*args, **named)))
    return calls


def assert_same(first, second):
    for (name, mine), (_, theirs) in zip(storage.leaves(first), storage.leaves(second), strict=True):
        np.testing.assert_array_equal(mine, theirs, name)


def test_it_finds_the_hidden_factors_and_leaves_little_but_noise(model, error):
    assert NOISE < error(model) < 1.2 * NOISE


def test_the_model_does_not_depend_on_workers(data, monkeypatch):
    monkeypatch.setattr(sampler, "BLOCK_COST", 5000)

    assert_same(train_stars(data, workers=1), train_stars(data, workers=3))


def test_a_saved_model_predicts_the_same(model, error, tmp_path):
    storage.save(model, tmp_path / "stars", version=1)

    assert error(storage.load(StarsModel, tmp_path / "stars", version=1)) == error(model)


def test_a_warm_start_learns_new_films_and_ratings_in_fewer_sweeps(whole, chance, data, model, error, sweeps):
    fewer_films = generate(members=300, films=95, ratings=300).facts
    earlier = replace(whole, marks=whole.marks.where((chance > 0.25) & (whole.marks.films < 95)), facts=fewer_films)
    previous = train_stars(earlier)
    cold_sweeps = len(sweeps)
    sweeps.clear()

    warm = train_stars(data, previous=previous)

    assert len(sweeps) < cold_sweeps / 2
    assert error(warm) < 1.01 * error(model)


def test_a_warm_start_leaves_the_previous_model_alone(data, model):
    previous = train_stars(data)

    train_stars(data, previous=previous)

    assert_same(previous, model)


def test_training_starts_cold_after_a_large_change(whole, chance, data, model):
    previous = train_stars(replace(whole, marks=whole.marks.where(chance > 0.6)))

    assert_same(train_stars(data, previous=previous), model)
