import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import UNSCORED, WISH, Marks
from recommender.engine.directions import DIRECTIONS, FILM_DAMPING, find_directions
from recommender.engine.pools import ONE_THREAD
from recommender.engine.viewings import arrange_viewings, watched
from tests.recommender.engine.distant import DistantPool
from tests.recommender.engine.stars.sites import histories

pytestmark = pytest.mark.filterwarnings("error")


def directions_of(marks, film_count, previous=None, pool=ONE_THREAD):
    shards = [pool.start(arrange_viewings, shard, film_count) for shard in pool.split(marks)]
    viewers = np.bincount(watched(marks).films, minlength=film_count)
    return find_directions(shards, viewers, previous=previous, pool=pool)


def scaled_matrix(marks, film_count):
    seen = np.zeros((len(marks), film_count))
    seen[marks.rows, marks.films] = 1
    return seen / np.sqrt(np.outer(seen.sum(1), seen.sum(0) + FILM_DAMPING))


@pytest.mark.parametrize(("members", "films"), [(7, 6), (5, 90), (40, 45)])
def test_a_small_site_gets_the_exact_singular_vectors(members, films):
    marks = generate(members, films, members * films // 3).marks
    matrix = scaled_matrix(marks, films)
    exact = np.linalg.svd(matrix, compute_uv=False)[:DIRECTIONS]

    found = directions_of(marks, films)

    assert found.strengths == pytest.approx(np.pad(exact, (0, DIRECTIONS - len(exact))), abs=1e-3)
    assert matrix.T @ matrix @ found.vectors == pytest.approx(found.vectors * found.strengths**2, abs=1e-3)
    places = matrix @ found.vectors
    places /= np.linalg.norm(places, axis=1)[:, None]
    assert found.place_members(marks.starts, marks.films) == pytest.approx(places, abs=1e-4)


def test_a_larger_site_gets_nearly_all_that_the_exact_vectors_explain_on_any_number_of_shards():
    marks = generate(300, 400, 9000).marks
    matrix = scaled_matrix(marks, 400)

    vectors = directions_of(marks, 400).vectors

    assert vectors.T @ vectors == pytest.approx(np.eye(DIRECTIONS), abs=1e-4)
    assert np.sum((matrix @ vectors) ** 2) > 0.95 * np.sum(np.linalg.svd(matrix, compute_uv=False)[:DIRECTIONS] ** 2)
    assert directions_of(marks, 400, pool=DistantPool()).vectors == pytest.approx(vectors, abs=1e-3)


def test_warm_starts_find_a_new_crowd_that_shares_no_film_with_the_old():
    marks = generate(300, 400, 9000).marks
    found = directions_of(marks, 400)
    grown = Marks.stack(marks, histories(*[dict.fromkeys(range(400, 410), 8)] * 20))

    for _ in range(5):
        found = directions_of(grown, 410, previous=found)

    assert np.sum(found.vectors[400:] ** 2) > 0.9


def test_a_film_watched_without_a_score_counts_and_a_wish_does_not():
    found = directions_of(histories({0: 8, 1: UNSCORED, 2: WISH}, {2: WISH}), 3)

    assert np.linalg.norm(found.place_films(), axis=1) == pytest.approx([1, 1, 0], abs=1e-5)
    strangers = histories({}, {2: 10})
    assert not found.place_members(strangers.starts, strangers.films).any()
