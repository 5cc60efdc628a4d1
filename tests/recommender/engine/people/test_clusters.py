from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import UNSCORED
from recommender.engine.model import train
from recommender.engine.panels import choose_panels
from recommender.engine.people import PeopleConfig, match_people, train_people
from recommender.engine.pools import Pool
from recommender.engine.rows import NOBODY
from recommender.engine.stars import train_stars
from tests.recommender.engine.distant import DistantPool
from tests.recommender.engine.people.test_matches import ROUNDING, STRANGER, history, site_of, trained

MEMBERS, CANDIDATE_RATINGS = 600, 5000
CONFIG = PeopleConfig(fewest_candidate_ratings=CANDIDATE_RATINGS, members_per_cluster=20, fewest_candidates=30)
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def data():
    return generate(members=MEMBERS, films=150, ratings=20_000)


@pytest.fixture(scope="module")
def exact(data):
    return trained(data)


@pytest.fixture
def clustered(data, exact):
    return train_people(data, exact[1], config=CONFIG), exact[1]


def test_a_clusters_candidates_hold_a_bounded_number_of_ratings(data, clustered):
    found = clustered[0].clusters

    held = np.add.reduceat(data.marks.lengths[found.people], found.starts[:-1])

    assert len(held) > 20
    assert CANDIDATE_RATINGS - data.marks.lengths.max() < held.min() <= held.max() <= CANDIDATE_RATINGS


def test_a_quarter_of_the_ratings_finds_matches_nearly_as_good_as_the_best(data, exact, clustered):
    best, found = (match_people(*models, data.marks, np.arange(MEMBERS), limit=10) for models in (exact, clustered))

    assert 0.95 < found.similarities.mean() / best.similarities.mean() < 1


def test_neither_the_batch_nor_threads_change_a_members_matches(data, clustered):
    threaded = train_people(data, clustered[1], pool=Pool(3), config=CONFIG), clustered[1]

    together = match_people(*threaded, data.marks, np.arange(MEMBERS), limit=24, workers=3)

    for row in range(0, MEMBERS, 100):
        alone = match_people(*clustered, data.marks.take([row]), np.array([row]), limit=10)
        assert alone.others[0].tolist() == together.others[row, :10].tolist()
        assert alone.shared[0].tolist() == together.shared[row, :10].tolist()


def test_three_distant_shards_draw_the_same_clusters(data, clustered):
    one, three = clustered[0].clusters, train_people(data, clustered[1], pool=DistantPool(), config=CONFIG).clusters

    assert three.centres == pytest.approx(one.centres, abs=1e-5)
    assert np.array_equal(three.people, one.people)


def test_the_panels_of_a_site_with_clusters_hold_each_members_own_matches(data, clustered):
    model, rows = replace(train(data), people=clustered[0], stars=clustered[1]), np.arange(MEMBERS)

    _, matches = choose_panels(model, data.marks, rows, limit=5, pool=DistantPool())

    asked = match_people(*clustered, data.marks, rows, limit=5)
    assert matches.similarities == pytest.approx(asked.similarities, abs=ROUNDING)


@pytest.mark.parametrize("marks", [([], []), ([3], [9])])
def test_the_list_stays_full_when_few_candidates_are_allowed(clustered, marks):
    matches = match_people(*clustered, history(*marks), STRANGER, limit=10, allowed=np.arange(MEMBERS) < 10)

    assert sorted(matches.others[0]) == list(range(10))


def test_no_users_get_no_matches(data, clustered):
    assert match_people(*clustered, data.marks.take([]), np.array([]), limit=10).others.shape == (0, 10)


def test_identical_members_form_one_cluster():
    site = site_of(np.full((300, 4), 8))
    stars = train_stars(site)
    model = train_people(site, stars, config=PeopleConfig(fewest_candidate_ratings=600))

    matches = match_people(model, stars, site.marks, np.arange(300), limit=10)

    assert len(model.clusters.centres) == 1
    assert NOBODY not in matches.others


def test_a_film_that_the_model_lacks_is_refused_before_a_cluster_is_sought(clustered):
    with pytest.raises(IndexError, match="There are 150 films"):
        match_people(*clustered, history([2**30], [UNSCORED]), STRANGER, limit=10)
