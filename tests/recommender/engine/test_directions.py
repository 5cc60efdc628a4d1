import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import UNSCORED, WISH
from recommender.engine.directions import DIRECTIONS, FILM_DAMPING, find_directions
from tests.recommender.engine.stars.sites import histories

pytestmark = pytest.mark.filterwarnings("error")


def scaled_matrix(marks, film_count):
    seen = np.zeros((len(marks), film_count))
    seen[marks.rows, marks.films] = 1
    return seen / np.sqrt(np.outer(seen.sum(1), seen.sum(0) + FILM_DAMPING))


@pytest.mark.parametrize(("members", "films"), [(7, 6), (5, 90), (40, 45)])
def test_a_small_site_gets_the_exact_singular_vectors(members, films):
    marks = generate(members, films, members * films // 3).marks
    matrix = scaled_matrix(marks, films)
    exact = np.linalg.svd(matrix, compute_uv=False)[:DIRECTIONS]

    found = find_directions(marks, films)

    assert found.strengths == pytest.approx(np.pad(exact, (0, DIRECTIONS - len(exact))), abs=1e-3)
    assert matrix.T @ matrix @ found.vectors == pytest.approx(found.vectors * found.strengths**2, abs=1e-3)
    places = matrix @ found.vectors
    assert found.place_members(marks) == pytest.approx(places / np.linalg.norm(places, axis=1)[:, None], abs=1e-4)


def test_a_larger_site_gets_nearly_all_that_the_exact_vectors_explain_on_any_number_of_workers():
    marks = generate(300, 400, 9000).marks
    matrix = scaled_matrix(marks, 400)

    vectors = find_directions(marks, 400).vectors

    assert vectors.T @ vectors == pytest.approx(np.eye(DIRECTIONS), abs=1e-4)
    assert np.sum((matrix @ vectors) ** 2) > 0.95 * np.sum(np.linalg.svd(matrix, compute_uv=False)[:DIRECTIONS] ** 2)
    assert np.array_equal(find_directions(marks, 400, workers=3).vectors, vectors)


def test_a_film_watched_without_a_score_counts_and_a_wish_does_not():
    found = find_directions(histories({0: 8, 1: UNSCORED, 2: WISH}, {2: WISH}), 3)

    assert np.linalg.norm(found.place_films(), axis=1) == pytest.approx([1, 1, 0], abs=1e-5)
    assert not found.place_members(histories({}, {2: 10}, {0: WISH})).any()
