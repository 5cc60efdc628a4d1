import csv
from dataclasses import astuple
from importlib.resources import files
from unittest import mock

import numpy as np
import pytest

from recommender.engine.classic import (
    Community,
    Method,
    Ratings,
    nearest_members,
    predict_films,
    show_working,
    similar_films,
    top_films,
)
from recommender.engine.classic.neighbours import Measure
from recommender.engine.data import UNSCORED, WISH, Marks
from tests.recommender.engine.classic.test_neighbours import slow_nearest
from tests.recommender.engine.grids import marks_of, random_grid


def asking(grid, row):
    grid = np.asarray(grid)
    return Community.of(marks_of(grid), grid.shape[1]), marks_of(grid[[row]]), np.arange(len(grid)) != row


def example(name, user, half_stars_per_point):
    """The user's arguments, and the names of the rows and of the columns."""
    _, *lines = csv.reader((files("moviesite.demo") / name).read_text("utf-8").splitlines())
    members, films = (list(dict.fromkeys(line[field] for line in lines)) for field in (0, 1))
    grid = np.zeros((len(members), len(films)), int)
    for member, film, *_, rating in lines:
        grid[members.index(member), films.index(film)] = float(rating) * half_stars_per_point
    return asking(grid, members.index(user)), members, films


def assert_lists(names, positions, values, expected):
    assert [names[position] for position in positions] == list(expected)
    assert values == pytest.approx(list(expected.values()), abs=1e-11)


@pytest.mark.parametrize("method", [Method.PEARSON, Method.ITEM])
def test_rocks_people_are_those_of_the_worked_example(method):
    rock, members, _ = example("critics.csv", "rock", 2)

    rows, similarities, shared = astuple(nearest_members(*rock, method, limit=10))

    expected = {
        "arale": 0.99124070716193,
        "hillary": 0.9244734516419,
        "richard": 0.89340514744156,
        "colin": 0.66284898035987,
        "johnson": 0.38124642583151,
        "white": -1,
    }
    assert_lists(members, rows, similarities, expected)
    assert shared.tolist() == [3, 3, 3, 3, 3, 2]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (Method.PEARSON, {"人在囧途": 3.3477895267131, "盗梦空间": 2.8325499182642, "线人": 2.5309807037656}),
        (Method.ITEM, {"盗梦空间": 3.6100310668022}),
    ],
)
def test_rocks_films_are_those_of_the_worked_example(method, expected):
    rock, _, films = example("critics.csv", "rock", 2)

    assert_lists(films, *top_films(predict_films(*rock, method), limit=10), expected)


def test_cosine_gives_the_people_and_films_of_the_letters_example():
    user, members, films = example("letters.csv", "A", 1)

    rows, similarities, _ = astuple(nearest_members(*user, Method.COSINE, limit=10))
    best, stars = top_films(predict_films(*user, Method.COSINE), limit=10)

    expected = {
        "D": 0.76555900235095,
        "G": 0.66418064184896,
        "B": 0.63162029183825,
        "E": 0.61436709371029,
        "C": 0.61237243569579,
        "F": 0.60429569603813,
    }
    assert_lists(members, rows, similarities, expected)
    assert_lists(films, best, 2 * stars, {"g": 4.2572291825732, "f": 3.0, "e": 2.3713854087134})


def slow_terms(grid, own, others, method, neighbours):
    """(source, weight, stars) of each term of each film's mean, strongest first."""
    terms = [[] for _ in own]
    if method is Method.ITEM:
        by_film = np.vstack([grid[others], own]).T
        for rated in np.flatnonzero(own):
            rest = [film for film in range(len(own)) if film != rated]
            for film, weight, _ in slow_nearest(by_film[rated], by_film, Measure.PEARSON, rest)[
                : similar_films.FILMS_KEPT
            ]:
                terms[film].append((rated, weight, own[rated] / 2))
    else:
        voters = slow_nearest(own, grid, Measure[method.name], np.flatnonzero(others))
        for row, weight, _ in voters[: neighbours if method is Method.COSINE else None]:
            for film in np.flatnonzero(grid[row]):
                terms[film].append((row, weight, grid[row, film] / 2))
    return [sorted((term for term in film if term[1] > 0), key=lambda term: (-term[1], term[0])) for film in terms]


def assert_slow_answer(community, public, own, others, method):
    predictions = predict_films(community, marks_of([own]), others, method, neighbours=2)
    working = [show_working(community, predictions, film) for film in range(len(own))]

    for film, terms in enumerate(slow_terms(public, own, others, method, 2)):
        assert list(zip(working[film].sources, working[film].weights, working[film].stars, strict=True)) == terms
        if own[film] or not terms:
            assert np.isnan(predictions.stars[film])
            assert predictions.evidence[film] == 0
        else:
            _, weights, stars = zip(*terms, strict=True)
            assert predictions.stars[film] == pytest.approx(np.average(stars, weights=weights), abs=1e-11)
            assert predictions.evidence[film] == len(terms)


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("seed", range(12))
def test_users_with_private_marks_and_blocks_get_the_slow_answer_from_one_community(method, seed, monkeypatch):
    monkeypatch.setattr(similar_films, "FILMS_KEPT", 4)
    rng = np.random.default_rng(seed)
    everything = random_grid(rng, 12, 10)
    private = (rng.random((12, 10)) < 0.3) & (rng.random((12, 1)) < 0.4)
    public = everything * ~private
    community = Community.of(marks_of(public), 10)

    for row, own in enumerate(everything):
        assert_slow_answer(community, public, own, (np.arange(12) != row) & (rng.random(12) < 0.93), method)


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("seed", range(6))
def test_rows_that_have_been_replaced_count_for_nothing(method, seed):
    rng = np.random.default_rng(seed)
    stored, changed = random_grid(rng, 9, 14), random_grid(rng, 4, 16)
    sources = rng.permutation(13)[:9]
    grid = np.vstack([np.pad(stored, ((0, 0), (0, 2))), changed])[sources]
    community = Community((Ratings.of(marks_of(stored), 14).widened(16), Ratings.of(marks_of(changed), 16)), sources)

    for row, own in enumerate(grid):
        assert_slow_answer(community, grid, own, np.arange(9) != row, method)


def test_members_who_see_only_public_ratings_share_each_films_search():
    grid = np.random.default_rng(0).integers(1, 11, (20, 30))
    community, own, others = asking(grid, 0)
    predict_films(community, own, others, Method.ITEM)

    with mock.patch.object(similar_films, "search", side_effect=AssertionError):
        assert_slow_answer(community, grid, grid[1], np.arange(20) != 1, Method.ITEM)


def test_a_work_limit_keeps_the_latest_ratings_whoever_asked_before():
    grid = np.random.default_rng(0).integers(1, 11, (20, 30))
    community, own, others = asking(grid, 0)
    limit = 3.5 * similar_films.WORK_PER_SEARCH

    first = predict_films(community, own, others, Method.ITEM, work_limit=limit)
    exact = predict_films(community, own, others, Method.ITEM)
    again = predict_films(community, own, others, Method.ITEM, work_limit=limit)

    assert set(first.basis.sources) == set(again.basis.sources) == set(own.films[-4:])
    assert set(exact.basis.sources) == set(own.films)


def test_equal_means_tie_and_go_to_more_evidence_then_to_the_lower_film():
    rng = np.random.default_rng(0)
    loved = 7 * (rng.random((40, 30)) < 0.3)
    grid = np.hstack([rng.integers(1, 11, (40, 8)), loved])
    grid[0, 8:] = 0
    predictions = predict_films(*asking(grid, 0), Method.PEARSON)

    best, stars = top_films(predictions, limit=20)

    assert set(stars) == {3.5}
    assert best.tolist() == sorted(range(8, 38), key=lambda film: -predictions.evidence[film])[:20]


def test_only_allowed_films_are_ranked():
    rock, _, films = example("critics.csv", "rock", 2)

    best, _ = top_films(predict_films(*rock, Method.PEARSON), limit=1, allowed=np.array(films) != "人在囧途")

    assert [films[film] for film in best] == ["盗梦空间"]


@pytest.mark.parametrize("method", Method)
def test_wishes_and_unscored_marks_count_for_nothing(method):
    grid = random_grid(np.random.default_rng(3), 12, 10)
    grid[0], grid[1] = [2, 4, 6, 8, 10, 0, 0, 0, 0, 0], 0
    rows, films = np.indices(grid.shape).reshape(2, -1)
    scores = np.where(grid, grid, np.resize([WISH, UNSCORED, UNSCORED], grid.shape)).ravel()
    padded = Marks.from_columns(rows, films, scores, np.zeros(grid.size), row_count=12)
    plain = asking(grid, 0)
    user = Community.of(padded, 10), padded.block(0, 1), plain[2]

    assert predict_films(*user, method).evidence.any()
    np.testing.assert_array_equal(predict_films(*user, method).stars, predict_films(*plain, method).stars)
    assert (
        nearest_members(*user, method, limit=20).rows.tolist()
        == nearest_members(*plain, method, limit=20).rows.tolist()
    )
    assert 1 not in nearest_members(*user, method, limit=20).rows


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("grid", [[[]], [[0, 0]], [[8, 0]], [[0, 0], [8, 6]], [[8, 0], [0, 6]]])
def test_a_site_with_no_overlap_has_no_predictions_and_only_zero_similarities(method, grid):
    user = asking(grid, 0)

    best, _ = top_films(predict_films(*user, method), limit=10)
    similarities = nearest_members(*user, method, limit=10).similarities

    assert best.size == 0
    assert similarities.tolist() == [0] * (len(grid) - 1)


@pytest.mark.parametrize("method", Method)
def test_the_first_member_of_a_site_has_no_neighbours(method):
    user = Community.of(marks_of(np.zeros((0, 2))), 2), marks_of([[8, 0]]), np.zeros(0, bool)

    assert nearest_members(*user, method, limit=10).rows.size == 0
    assert not predict_films(*user, method).evidence.any()


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(("public", "own"), [([[8, 6, 4]], [[8, 6, 0]]), ([[8, 6, 0]], [[8, 6, 4]])])
def test_a_film_beyond_the_catalogue_is_refused(method, public, own):
    with pytest.raises(IndexError, match="2"):
        predict_films(Community.of(marks_of(public), 2), marks_of(own), np.array([True]), method)


def test_films_with_millions_of_raters_in_common_keep_each_other():
    count = 2**22 + 2
    scores = np.tile(np.array([2, 2, 9, 9], np.int8), count // 2)
    films, moments = np.tile(np.array([0, 1], np.int32), count), np.zeros(2 * count, np.int64)
    community = Community.of(Marks(2 * np.arange(count + 1), films, scores, moments), 2)

    terms = predict_films(community, marks_of([[8, 0]]), np.ones(count, bool), Method.ITEM).basis

    assert terms.films.tolist() == [1]
    assert terms.weights.tolist() == [1]
