from dataclasses import replace

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.data import Marks, TrainingSet
from recommender.engine.model import STAGES, Model, train
from recommender.engine.pools import Pool
from recommender.engine.ranking import rank_films
from tests.recommender.engine.ranking.sites import FILMS, NOW, facts, histories, random_facts, simulate


@pytest.fixture(scope="module")
def data():
    return TrainingSet(simulate(120), 100, random_facts(FILMS), NOW)


@pytest.fixture(scope="module")
def model(data):
    return train(data)


def test_an_empty_site_goes_through_every_stage_in_order():
    seen = []

    train(TrainingSet(histories(), 0, facts(0), NOW), progress=seen.append)

    assert tuple(seen) == STAGES


def test_training_gives_the_same_model_with_any_number_of_workers(data, model):
    np.testing.assert_equal(dict(storage.leaves(train(data, pool=Pool(2)))), dict(storage.leaves(model)))


def test_a_saved_model_ranks_as_the_original_does(data, model, tmp_path):
    storage.save(model, tmp_path / "model", version=1)
    loaded = storage.load(Model, tmp_path / "model", version=1)

    before, after = (rank_films(m.ranking, m.stars, data.marks, just_rated=False, limit=5) for m in (model, loaded))

    np.testing.assert_equal(vars(after), vars(before))


def test_training_goes_on_from_a_model_with_fewer_films_and_other_rows(data, model):
    fans = histories(*[{0: 10, 4: 10, FILMS: 10}] * 5)
    grown = replace(data, marks=Marks.stack(fans, data.marks), member_count=105, facts=facts(FILMS + 1))

    newer = train(grown, previous=model)

    assert newer.ranking.rehearsed_marks == model.ranking.rehearsed_marks
    assert FILMS in rank_films(newer.ranking, newer.stars, histories({0: 10, 4: 10}), just_rated=True, limit=40).films
