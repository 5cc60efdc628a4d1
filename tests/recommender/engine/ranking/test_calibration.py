from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data import TrainingSet
from recommender.engine.pools import ONE_THREAD
from recommender.engine.ranking.calibration import FilmMap, Tastes, make_room_for_interests, misfit_penalties
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.signals.base import Training
from tests.recommender.engine.ranking.sites import (
    FILMS,
    NOW,
    facts,
    histories,
    loving,
    simulate,
    site,
    trained,
    untidy_site,
)

USUAL, OTHER_GENRE, OTHER_COUNTRY, OTHER_ERA = (list(range(first, first + 30)) for first in range(0, 120, 30))


def map_of(data):
    return FilmMap.fit(Training.prepare(data, RankingConfig(), ONE_THREAD))


@pytest.fixture(scope="module")
def film_map():
    film_facts = facts(
        120,
        genres=[(film, film in OTHER_GENRE) for film in range(120)],
        countries=[(film, film in OTHER_COUNTRY) for film in range(120)],
        years=[1960 if film in OTHER_ERA else 2020 for film in range(120)],
    )
    return map_of(site(loving([0]), film_facts=film_facts))


def penalties(film_map, history, *films):
    return misfit_penalties(film_map, Tastes.of(film_map, histories(history)), np.array([films], np.int32))[0]


@pytest.mark.parametrize("others", [OTHER_GENRE, OTHER_COUNTRY, OTHER_ERA], ids=["genre", "country", "era"])
def test_a_film_is_held_back_unless_the_member_liked_some_of_its_kind(film_map, others):
    usual, other = penalties(film_map, loving(USUAL[:10]), USUAL[-1], others[-1])
    assert usual == 0
    assert other > 3
    assert penalties(film_map, loving(USUAL[:10]) | dict.fromkeys(others[:10], 2), others[-1]) == pytest.approx(other)
    assert penalties(film_map, loving(USUAL[:10] + others[:10]), others[-1]) == 0


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_film_or_two_are_not_yet_a_taste(film_map, count):
    assert penalties(film_map, loving(USUAL[:count]), OTHER_ERA[0]) == 0


def test_genres_alone_do_not_overrule_the_ranker():
    film_facts = facts(60, genres=[(film, film in OTHER_GENRE) for film in range(60)])
    assert penalties(map_of(site(loving([0]), film_facts=film_facts)), loving(USUAL), OTHER_GENRE[0]) == 0


@pytest.mark.parametrize(("liked", "gap", "places"), [(1, 1, 0), (4, 1, 1), (8, 1, 2), (8, 9, 0)])
def test_a_smaller_interest_gets_places_in_proportion_unless_its_films_are_far_worse(film_map, liked, gap, places):
    tastes = Tastes.of(film_map, histories(loving(USUAL[:14] + OTHER_GENRE[:liked])))
    candidates, order = np.array([USUAL[15:] + OTHER_GENRE[15:]], np.int32), np.arange(30)[None]
    merits = np.repeat(np.float32([0, -gap]), 15)[None]

    make_room_for_interests(film_map, tastes, candidates, merits, order)

    assert [slot for slot in order[0, :10] if slot >= 15] == [15, 16][:places]
    assert order[0, :6].tolist() == list(range(6))
    assert sorted(order[0]) == list(range(30))


@pytest.mark.parametrize("seed", range(4))
def test_penalties_match_a_plain_kernel_density(seed):
    data = untidy_site(6, 60, most=19, seed=seed)
    film_map = map_of(data)
    tastes = Tastes.of(film_map, data.marks)
    found = misfit_penalties(film_map, tastes, np.tile(np.arange(60, dtype=np.int32), (len(data.marks), 1)))
    alike = np.exp(-((film_map.points[:, None] - film_map.points) ** 2).sum(axis=2))
    for row, (films, shares, count) in enumerate(zip(tastes.films, tastes.shares, tastes.counts, strict=True)):
        usual = sum(shares[a] * shares[b] * alike[films[a], films[b]] for a in range(count) for b in range(a)) * 2
        usual += 0.25 * shares @ shares
        fits = np.minimum(alike[:, films] @ shares / (usual + 1e-6), 0.85)
        expected = 4 * np.clip((count - 2) / 6, 0, 1) * np.log(0.9 / (fits + 0.05))
        np.testing.assert_allclose(found[row], expected, atol=1e-3)


def test_a_niche_that_the_raters_never_watched_fills_its_fans_list():
    count, niche = FILMS + 40, range(FILMS, FILMS + 40)
    film_facts = facts(
        count,
        genres=[(film, 0) for film in range(count)],
        countries=[(film, 0) for film in range(count)],
        years=[2024 if film in niche else 1990 for film in range(count)],
    )
    film_facts = replace(film_facts, fame=np.full(count, 3, np.float32), regard=np.full(count, 7, np.float32))
    model = trained(TrainingSet(simulate(40), 0, film_facts, NOW))
    history = histories(loving([0, 4, *niche[:14]]))

    films = model.rank(history).films[0]

    assert np.isin(films, niche).sum() >= 8
    assert model.rank(history, limit=30).films[0, :10].tolist() == films.tolist()
