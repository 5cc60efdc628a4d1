import pytest

from recommender.engine.data import TrainingSet
from tests.recommender.engine.ranking.sites import FILMS, NOW, random_facts, simulate, trained

UNMARKED_FILMS = 20


@pytest.fixture(scope="session")
def town_data():
    return TrainingSet(simulate(240), 240, random_facts(FILMS + UNMARKED_FILMS), NOW)


@pytest.fixture(scope="session")
def town(town_data):
    """Large enough for temporal holdouts, and to fit the rankers' networks."""
    return trained(town_data)
