from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine import storage
from recommender.engine.data import UNSCORED, WISH
from recommender.engine.pools import Pool
from recommender.engine.stars import StarsConfig, StarsModel, predict_stars, sampler, train_stars
from tests.recommender.engine.distant import DistantPool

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


@pytest.mark.parametrize(("factors", "embedding_size", "trait_size"), [(4, 7, 5), (24, 40, 20)])
def test_other_sizes_learn_as_well(data, model, error, factors, embedding_size, trait_size):
    config = StarsConfig(factors=factors, embedding_size=embedding_size, trait_size=trait_size, compressed_size=21)

    cold = train_stars(data, previous=model, config=config)
    warm = train_stars(data, previous=cold, config=config)

    assert (cold.warm_starts, warm.warm_starts) == (0, 1)
    assert warm.samples.film_factors.shape[-1] == 1 + factors
    assert warm.embeddings.of_films().shape == (100, embedding_size)
    assert max(error(cold), error(warm)) < 1.2 * NOISE


def test_too_few_factors_miss_some_of_the_hidden_ones(data, error):
    assert error(train_stars(data, config=StarsConfig(factors=1))) > 1.2 * NOISE


def test_a_size_of_zero_is_refused():
    with pytest.raises(ValueError, match="`factors` must be at least 1"):
        StarsConfig(factors=0)


@pytest.mark.parametrize("warm", [False, True])
def test_the_model_does_not_depend_on_threads(data, model, warm, monkeypatch):
    monkeypatch.setattr("recommender.engine.stars.members.BLOCK_COST", 5000)
    monkeypatch.setattr(sampler, "FILMS_PER_BLOCK", 30)

    assert_same(*(train_stars(data, previous=model if warm else None, pool=Pool(count)) for count in (1, 3)))


@pytest.mark.parametrize("warm", [False, True])
def test_three_distant_shards_predict_what_one_does(warm):
    data = generate(members=500, films=150, ratings=12_000)
    scores = data.marks.scores.copy()
    scores[::7], scores[::11] = UNSCORED, WISH
    scores[(data.marks.rows % 50 == 3) | (data.marks.films == 5)] = UNSCORED
    data, pool = replace(data, marks=replace(data.marks, scores=scores)), DistantPool()
    previous, pairs = train_stars(data) if warm else None, np.indices((500, 150)).reshape(2, -1)

    one, three = train_stars(data, previous=previous), train_stars(data, previous=previous, pool=pool)

    assert len(pool.split(data.marks)) == 3
    assert abs(predict_stars(three, data.marks, *pairs) - predict_stars(one, data.marks, *pairs)).max() < 2e-3


def test_what_comes_back_from_the_shards_does_not_grow_with_their_members():
    pools = {members: DistantPool() for members in (400, 1600)}

    for members, pool in pools.items():
        train_stars(generate(members=members, films=30, ratings=10 * members), pool=pool)

    assert pools[1600].fetched_bytes == pytest.approx(pools[400].fetched_bytes, rel=0.05)


def test_a_long_chain_of_warm_starts_on_the_same_data_does_not_drift(data, model, error):
    latest = model
    for _ in range(40):
        latest = train_stars(data, previous=latest)

    assert error(latest) < 1.01 * error(model)
    assert latest.samples.film_factors[..., 1:].std() == pytest.approx(
        model.samples.film_factors[..., 1:].std(), rel=0.2
    )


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
