from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import UNDATED, UNSCORED, WISH
from recommender.engine.ranking import NO_FILM, first_visit_films, group_films, similar_films
from recommender.engine.ranking.rerank import spread_series
from tests.recommender.engine.ranking.sites import (
    FILMS,
    TASTES,
    facts,
    histories,
    loving,
    of_taste,
    site,
    trained,
    untidy,
    untidy_site,
)

both_rankers = pytest.mark.parametrize("just_rated", [False, True])


@both_rankers
@pytest.mark.parametrize("count", [1, 3, 10])
def test_a_newcomer_gets_films_of_their_taste_from_their_first_stars(town, just_rated, count):
    newcomers = histories(*(loving(of_taste(taste, 0, count)) for taste in range(TASTES)))

    films = town.rank(newcomers, just_rated=just_rated).films

    assert (films % TASTES == np.arange(TASTES)[:, None]).mean() >= 0.9


@pytest.mark.parametrize("score", [UNSCORED, WISH])
def test_undated_marks_with_no_score_still_show_a_taste(town, score):
    history = histories(dict.fromkeys(of_taste(2, 0, 6), score), moment=UNDATED, step=0)

    assert (town.rank(history).films % TASTES == 2).mean() >= 0.9


def test_a_member_with_no_marks_gets_widely_seen_films(town):
    counts = town.ranking.signals.statistics.counts

    assert counts[town.rank(histories({})).films].mean() > 1.5 * counts.mean()


@both_rankers
def test_low_ratings_count_against_similar_films(town, just_rated):
    liked = loving(of_taste(0, 0, 5))
    with_dislikes = dict.fromkeys(of_taste(1, 0, 5), 2) | liked

    for film in of_taste(1, 5, 10):
        before = town.score(histories(liked), film, just_rated=just_rated)
        assert town.score(histories(with_dislikes), film, just_rated=just_rated) < before


@both_rankers
def test_the_order_of_marks_with_one_date_means_nothing(town, just_rated):
    films = [*of_taste(0, 0, 8), *of_taste(1, 0, 8)]

    result = town.rank(histories(loving(films), loving(films[::-1]), step=0), just_rated=just_rated)

    np.testing.assert_array_equal(result.films[0], result.films[1])


def test_a_shorter_list_is_the_start_of_a_longer_one(town):
    rows = untidy(20, FILMS, most=60)

    np.testing.assert_array_equal(town.rank(rows, limit=10).films, town.rank(rows, limit=100).films[:, :10])


def test_a_list_depends_on_neither_the_batch_nor_the_workers(town):
    rows = untidy(150, FILMS, most=40)

    together = town.rank(rows, workers=2)

    for row in range(0, len(rows), 7):
        alone = town.rank(rows.take([row]))
        np.testing.assert_array_equal(alone.films[0], together.films[row])
        np.testing.assert_allclose(alone.scores[0], together.scores[row], atol=1e-4)


def test_a_narrow_filter_still_gives_a_full_list_even_of_unmarked_films(town, town_data):
    allowed = np.arange(len(town_data.facts)) >= FILMS - 4

    films = town.rank(histories(loving([0, 4, 8])), limit=30, allowed=allowed).films[0]

    assert sorted(films[:24]) == np.flatnonzero(allowed).tolist()
    assert (films[24:] == NO_FILM).all()


def test_the_obscurity_control_runs_from_famous_films_to_little_seen_ones(town, town_data):
    counts = np.bincount(town_data.marks.films, minlength=len(town_data.facts))
    history = histories(loving(of_taste(0, 0, 30)[::3]))

    popular, plain, obscure = (counts[town.rank(history, obscurity=value).films].mean() for value in (-1, 0, 1))

    assert popular > plain > obscure


def test_an_unmarked_film_by_a_loved_director_leads_the_other_unmarked_ones():
    catalogue = facts(900, directors=[(0, "Wong"), (1, "Wong"), (899, "Wong"), (898, "Bay")])
    model = trained(site(loving([0, 1]), film_facts=catalogue))

    assert model.rank(histories(loving([0, 1]))).films[0, 0] == 899


def test_seven_members_with_six_films_are_offered_what_their_like_loved():
    rows = [{0: 10, 1: 9, 2: 10}] * 3 + [{3: 10, 4: 9, 5: 10}] * 3 + [{0: 10, 1: 10}]
    model = trained(site(*rows, film_facts=facts(6)))

    assert model.rank(histories({0: 10, 1: 10}, {3: 10, 4: 10})).films[:, 0].tolist() == [2, 5]


def test_a_film_that_its_viewers_hate_stays_below_one_that_they_like():
    rows = [{0: 10, 1: 10, 2: 6}] * 2 + [{0: 10, 1: 10, 3: 1}] * 30 + [{0: 10, 1: 10, 3: 6}] * 10
    model = trained(site(*rows, film_facts=facts(4)))

    assert model.rank(histories({0: 10, 1: 10})).films[0, :2].tolist() == [2, 3]


def test_a_series_gets_two_places_before_other_films_get_their_turn():
    candidates = np.array([[NO_FILM, 0, 1, 2, 3, 4, 5]], np.int32)
    merits = np.array([[-np.inf, 5.0, 4.9, 4.8, 4.7, 4.0, 3.9]], np.float32)

    slots = spread_series(candidates, merits, np.array([7, 7, 7, 7, 1, 2], np.int32), 7)

    assert candidates[0, slots[0]].tolist() == [0, 1, 4, 5, 2, 3, NO_FILM]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("rows", "film_count", "most", "seed"),
    [
        (0, 0, 0, 0),
        (0, 5, 0, 0),
        (1, 1, 1, 0),
        (7, 6, 6, 0),
        (70, 3, 3, 2),
        (70, 300, 2, 0),
        (90, 40, 40, 1),
        (90, 250, 60, 2),
    ],
)
def test_any_site_gives_full_lists_of_distinct_unwatched_films(rows, film_count, most, seed):
    model = trained(untidy_site(rows, film_count, most=most, seed=seed))
    asked = untidy(8, film_count, most=film_count, seed=seed + 1)

    for include_wished in (False, True):
        result = model.rank(asked, limit=20, include_wished=include_wished, just_rated=include_wished)
        for row, films in enumerate(result.films):
            own = asked.take([row])
            open_films = set(range(film_count)) - set(own.films[(own.scores != WISH) | (not include_wished)])
            count = min(len(open_films), 20)
            assert len(set(films[:count]) & open_films) == count
            assert (films[count:] == NO_FILM).all()
            assert np.isfinite(result.scores[row]).all()
            assert ((result.predicted[row, :count] >= 0.5) & (result.predicted[row, :count] <= 5)).all()
    assert model.rank(asked.take([])).films.shape == (0, 10)
    assert len(group_films(*model, asked.take([]), limit=5).films) == 0
    assert len(group_films(*model, histories({}, {}), limit=5).films) == min(film_count, 5)
    assert len(set(first_visit_films(model.ranking, 200))) == min(film_count, 200)
    assert all(film not in similar_films(model.ranking, film, 5) for film in range(film_count))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("score", [1, 10, WISH])
def test_a_large_site_of_identical_marks_still_ranks(score):
    data = site(*[dict.fromkeys(range(30), score)] * 60, film_facts=facts(32))

    result = trained(data).rank(histories({0: score}), limit=31)

    assert sorted(result.films[0]) == list(range(1, 32))
    assert np.isfinite(result.scores).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"limit": -1}, "limit"), ({"obscurity": 2}, "obscurity"), ({"allowed": np.ones(3, bool)}, "allowed")],
)
def test_a_bad_request_names_its_fault(town, options, message):
    with pytest.raises(ValueError, match=message):
        town.rank(histories({}), **options)


@pytest.mark.parametrize("film", [-1, 10_000])
def test_a_history_with_a_film_that_the_model_lacks_is_refused(town, film):
    history = replace(histories({0: 10}), films=np.array([film], np.int32))

    with pytest.raises(IndexError, match="films, but they were asked for"):
        town.rank(history)
    with pytest.raises(IndexError, match="films, but they were asked for"):
        group_films(*town, history, limit=5)
