from dataclasses import replace

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.data import DAY, UNDATED, Marks, TrainingSet
from recommender.engine.ranking import NO_FILM, RankingModel, similar_films, train_ranking
from recommender.engine.ranking.own_past import own_share
from recommender.engine.stars import predict_stars, train_stars
from tests.recommender.engine.ranking.sites import (
    FILMS,
    NOW,
    Trained,
    histories,
    loving,
    random_facts,
    simulate,
    trained,
)

FACTS = random_facts(FILMS)


def diaries(members):
    """Each member marks a film a week."""
    marks = simulate(members, seed=1)
    weeks_ago = marks.starts[1:][marks.rows] - np.arange(len(marks.films))
    return replace(marks, moments=NOW - 7 * DAY * weeks_ago)


def site_of(members, *reference):
    return TrainingSet(Marks.stack(members, *reference), len(members), FACTS, NOW)


def with_share(model, share):
    own = replace(model.ranking.own, share=share) if share else None
    return model._replace(ranking=replace(model.ranking, own=own))


@pytest.fixture(scope="module")
def established():
    """One club without reference ratings, and with them."""
    return trained(site_of(diaries(18))), trained(site_of(diaries(18), simulate(60)))


@pytest.fixture(scope="module")
def growing():
    return trained(site_of(diaries(10), simulate(60)))


@pytest.mark.parametrize("options", [{}, {"just_rated": True}, {"obscurity": 0.7}, {"allowed": np.arange(FILMS) > 99}])
def test_an_established_clubs_order_is_the_same_with_and_without_reference_ratings(established, options):
    alone, helped = (model.rank(diaries(20), limit=100, **options) for model in established)

    assert np.all(alone.films != NO_FILM)
    assert np.array_equal(alone.films, helped.films)


def test_it_stays_the_same_when_training_goes_on_from_the_last_model(established):
    sites = site_of(diaries(19)), site_of(diaries(19), simulate(60))
    alone, helped = (
        Trained(train_ranking(site, previous=last.ranking), train_stars(site, previous=last.stars))
        for site, last in zip(sites, established, strict=True)
    )

    assert alone.stars.warm_starts == 1
    assert np.array_equal(alone.rank(diaries(20), limit=100).films, helped.rank(diaries(20), limit=100).films)


def test_its_predicted_stars_and_similar_films_still_come_from_all_ratings(established):
    (alone, helped), history = established, diaries(1)
    found = helped.rank(history)

    assert found.predicted[0] == pytest.approx(predict_stars(helped.stars, history, [0] * 10, found.films[0]))
    assert not np.allclose(found.predicted, alone.rank(history).predicted, atol=0.05)
    assert not np.array_equal(similar_films(helped.ranking, 0, 10), similar_films(alone.ranking, 0, 10))


def test_the_sites_own_share_rises_by_degrees_with_its_regular_members():
    shares = [own_share(site_of(diaries(members))) for members in range(1, 19)]

    assert shares[:6] == [0] * 6
    assert shares[-1] == 1
    assert np.all((np.diff(shares) >= 0) & (np.diff(shares) < 0.13))


def test_marks_of_one_sitting_or_of_no_date_and_reference_raters_diaries_are_no_past():
    joined_today = histories(*[loving(range(50))] * 30)
    undated = replace(joined_today, moments=np.full_like(joined_today.moments, UNDATED))

    assert own_share(site_of(joined_today, diaries(30))) == own_share(site_of(undated)) == 0


def test_a_growing_clubs_scores_lie_between_those_of_the_two_models(growing):
    share, history = growing.ranking.own.share, diaries(1)
    film = growing.rank(history).films[0, 0]
    helped, alone = (with_share(growing, end).score(history, film) for end in (0, 1))

    assert 0 < share < 1
    assert helped != pytest.approx(alone)
    assert growing.score(history, film) == pytest.approx(share * alone + (1 - share) * helped, abs=1e-4)


def test_a_growing_clubs_list_repeats_no_film_and_survives_saving(growing, tmp_path):
    storage.save(growing.ranking, tmp_path / "model", version=1)
    loaded = growing._replace(ranking=storage.load(RankingModel, tmp_path / "model", version=1))
    found, reasons = growing.explain(diaries(10), limit=30)
    found_again, reasons_again = loaded.explain(diaries(10), limit=30)

    assert all(len(set(films) - {NO_FILM}) == 30 for films in found.films)
    assert np.array_equal(found.films, found_again.films)
    assert np.array_equal(reasons.because, reasons_again.because)
