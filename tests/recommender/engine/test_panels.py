import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import Marks
from recommender.engine.model import train
from recommender.engine.panels import choose_panels
from recommender.engine.people import match_people
from recommender.engine.pools import Pool
from recommender.engine.ranking import recommend_films
from tests.recommender.engine.distant import DistantPool
from tests.recommender.engine.stars.sites import histories

MEMBERS = 400
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def data():
    return generate(members=MEMBERS, films=150, ratings=10_000)


@pytest.fixture(scope="module")
def model(data):
    return train(data)


@pytest.mark.parametrize("pool", [Pool(1), Pool(2), DistantPool()], ids=["one thread", "two threads", "three shards"])
def test_the_panels_are_what_each_member_gets_by_asking(data, model, pool, monkeypatch):
    monkeypatch.setattr("recommender.engine.people.matches.BATCHES_PER_BLOCK", 3)
    users, own_rows = Marks.stack(data.marks, histories({}, {3: 9})), np.array([*range(MEMBERS), -1, -1])

    films, people = choose_panels(model, users, own_rows, limit=6, pool=pool)

    for row in [*range(0, MEMBERS, 57), MEMBERS, MEMBERS + 1]:
        history = users.take([row])
        asked_films = recommend_films(model.ranking, model.stars, history, just_rated=False, limit=6)
        asked_people = match_people(model.people, model.stars, history, own_rows[[row]], limit=6)
        assert films.films[row].tolist() == asked_films.films[0].tolist()
        assert people.others[row].tolist() == asked_people.others[0].tolist()


def test_nobody_gets_empty_panels(model):
    films, people = choose_panels(model, histories(), np.zeros(0, int), limit=6)

    assert films.films.shape == people.others.shape == (0, 6)


def test_each_history_needs_its_own_row(data, model):
    with pytest.raises(ValueError, match="one entry for each history"):
        choose_panels(model, data.marks, np.arange(3), limit=6)
