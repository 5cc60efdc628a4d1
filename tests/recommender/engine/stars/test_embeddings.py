import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import UNSCORED, WISH, Marks
from recommender.engine.pools import ONE_THREAD
from recommender.engine.stars.embeddings import FILM_DAMPING, fit_embeddings
from recommender.engine.stars.shards import Viewings
from tests.recommender.engine.distant import DistantPool
from tests.recommender.engine.stars.sites import histories

SIZE = 32
pytestmark = pytest.mark.filterwarnings("error")


def embeddings_of(marks, film_count, previous=None, pool=ONE_THREAD):
    shards = [pool.start(Viewings.of, shard, film_count) for shard in pool.split(marks)]
    viewers = np.bincount(marks.watched().films, minlength=film_count)
    return fit_embeddings(shards, viewers, SIZE, previous=previous, pool=pool)


def scaled_matrix(marks, film_count):
    seen = np.zeros((len(marks), film_count))
    seen[marks.rows, marks.films] = 1
    return seen / np.sqrt(np.outer(seen.sum(1), seen.sum(0) + FILM_DAMPING))


@pytest.mark.parametrize(("members", "films"), [(7, 6), (5, 90), (40, 45)])
def test_a_small_site_gets_the_exact_singular_vectors(members, films):
    marks = generate(members, films, members * films // 3).marks
    matrix = scaled_matrix(marks, films)
    exact = np.linalg.svd(matrix, compute_uv=False)[:SIZE]

    found = embeddings_of(marks, films)

    assert found.singular_values == pytest.approx(np.pad(exact, (0, SIZE - len(exact))), abs=1e-3)
    assert matrix.T @ matrix @ found.singular_vectors == pytest.approx(
        found.singular_vectors * found.singular_values**2, abs=1e-3
    )
    places = matrix @ found.singular_vectors
    places /= np.linalg.norm(places, axis=1)[:, None]
    assert found.of_members(marks.to_matrix(films)) == pytest.approx(places, abs=1e-4)


def test_a_larger_site_gets_nearly_all_that_the_exact_vectors_explain_on_any_number_of_shards():
    marks = generate(300, 400, 9000).marks
    matrix = scaled_matrix(marks, 400)

    vectors = embeddings_of(marks, 400).singular_vectors

    assert vectors.T @ vectors == pytest.approx(np.eye(SIZE), abs=1e-4)
    assert np.sum((matrix @ vectors) ** 2) > 0.95 * np.sum(np.linalg.svd(matrix, compute_uv=False)[:SIZE] ** 2)
    assert embeddings_of(marks, 400, pool=DistantPool()).singular_vectors == pytest.approx(vectors, abs=1e-3)


def test_warm_starts_find_a_new_crowd_that_shares_no_film_with_the_old():
    marks = generate(300, 400, 9000).marks
    found = embeddings_of(marks, 400)
    grown = Marks.stack(marks, histories(*[dict.fromkeys(range(400, 410), 8)] * 20))

    for _ in range(5):
        found = embeddings_of(grown, 410, previous=found)

    assert np.sum(found.singular_vectors[400:] ** 2) > 0.9


def test_a_film_watched_without_a_score_counts_and_a_wish_does_not():
    found = embeddings_of(histories({0: 8, 1: UNSCORED, 2: WISH}, {2: WISH}), 3)

    assert np.linalg.norm(found.of_films(), axis=1) == pytest.approx([1, 1, 0], abs=1e-5)
    strangers = histories({}, {2: 10})
    assert not found.of_members(strangers.to_matrix(3)).any()
