from dataclasses import replace

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.data import Marks, TrainingSet
from recommender.engine.model import STAGES, Model, train
from recommender.engine.panels import choose_panels
from recommender.engine.pools import Pool
from recommender.engine.ranking import explain, recommend_films, train_ranking
from recommender.engine.stars import train_stars
from tests.recommender.engine.distant import DistantPool
from tests.recommender.engine.ranking.sites import (
    FILMS,
    NOW,
    facts,
    histories,
    random_facts,
    simulate,
    untidy,
    untidy_site,
)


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

    before, after = (
        recommend_films(m.ranking, m.stars, data.marks, just_rated=False, limit=5) for m in (model, loaded)
    )

    np.testing.assert_equal(vars(after), vars(before))


def test_training_goes_on_from_a_model_with_fewer_films_and_other_rows(data, model):
    fans = histories(*[{0: 10, 4: 10, FILMS: 10}] * 5)
    grown = replace(data, marks=Marks.stack(fans, data.marks), member_count=105, facts=facts(FILMS + 1))

    newer = train(grown, previous=model)

    assert newer.ranking.ranker_marks == model.ranking.ranker_marks
    assert (
        FILMS in recommend_films(newer.ranking, newer.stars, histories({0: 10, 4: 10}), just_rated=True, limit=40).films
    )


@pytest.mark.parametrize("train_part", [train_stars, train_ranking])
def test_training_refuses_a_film_beyond_the_catalogue(train_part):
    with pytest.raises(IndexError, match="There are 2 films"):
        train_part(TrainingSet(histories({2: 8}), 1, facts(2), NOW))


def test_the_rankings_signals_do_not_depend_on_how_many_shards_there_are():
    site = TrainingSet(simulate(400), 300, random_facts(FILMS), NOW)
    previous = replace(
        train_ranking(replace(site, marks=site.marks.block(0, 9), member_count=9)),
        ranker_marks=len(site.marks.films),
    )

    one, three = (train_ranking(site, previous=previous, pool=pool).signals for pool in (Pool(), DistantPool()))

    for (name, mine), (_, theirs) in zip(storage.leaves(one), storage.leaves(three), strict=True):
        np.testing.assert_allclose(theirs, mine, rtol=1e-5, atol=1e-7, err_msg=name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [0, 1, 17])
@pytest.mark.parametrize("film_count", [1, 15, 16, 17, 257])
def test_untidy_sites_on_either_side_of_a_whole_vector_give_sound_panels(rows, film_count):
    site, users = untidy_site(rows, film_count, most=film_count), untidy(17, film_count, most=40, seed=1)
    trained = train(site, previous=train(site), pool=DistantPool())

    films, people = choose_panels(trained, users, np.full(17, -1), limit=5)
    reasons = explain(trained.ranking, users, films.films, just_rated=False, now=NOW)

    assert np.isfinite([films.scores, films.predicted, people.similarities]).all()
    assert (people.others >= 0).sum() == 17 * min(site.member_count, 5)
    for row in range(17):
        marked, listed = set(users.take([row]).films), films.films[row][films.films[row] >= 0]
        assert len(set(listed) - marked) == min(film_count - len(marked), 5)
        assert set(reasons.because[row].ravel()) <= {*marked, -1}
