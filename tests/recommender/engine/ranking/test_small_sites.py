from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.data import DAY, Labels, Marks, TrainingSet
from recommender.engine.ranking import RankingModel
from recommender.engine.ranking.signals.club import (
    DEFAULT_WEIGHTS,
    FILM_WEIGHTS,
    PAIR_WEIGHTS,
    Mood,
    Traits,
    club_share,
    learn_weights,
)
from tests.recommender.engine.ranking.sites import NOW, facts, histories, loving, site, trained

WEEKS = 100


def weekly_club(members, *, seed=0):
    """Film f comes out in week f, and about half of the members love it within a month."""
    rng = np.random.default_rng(seed)
    rows, films = np.nonzero(rng.random((members, WEEKS)) < 0.5)
    moments = NOW - (WEEKS - films) * 7 * DAY + rng.integers(28 * DAY, size=len(films))
    marks = Marks.from_columns(rows, films, [9] * len(films), moments, row_count=members)
    return marks.where(marks.moments < NOW)


def test_a_club_of_eight_is_offered_what_it_watched_lately_also_after_saving(tmp_path):
    marks = weekly_club(8)
    model = trained(TrainingSet(marks, 8, facts(WEEKS), NOW))
    storage.save(model.ranking, tmp_path / "model", version=1)
    loaded = model._replace(ranking=storage.load(RankingModel, tmp_path / "model", version=1))

    lists = model.rank(marks, limit=2).films

    assert (lists >= WEEKS - 15).mean() > 0.9
    np.testing.assert_array_equal(loaded.rank(marks, limit=2).films, lists)


def test_a_club_that_follows_new_films_learns_to_trust_trends_over_counts():
    learned = learn_weights(weekly_club(8), Traits.of(facts(WEEKS)), NOW)

    change = dict(zip(FILM_WEIGHTS | PAIR_WEIGHTS, learned - DEFAULT_WEIGHTS, strict=True))
    assert change["heat_14"] > 0.2
    assert change["count"] < -0.2


def test_the_clubs_share_falls_to_nothing_with_no_step_as_the_site_grows():
    marks = weekly_club(400)

    shares = [club_share(marks.block(0, members), NOW, 100) for members in range(8, 401)]

    assert shares[0] > 0.9
    assert shares[-1] == 0
    assert max(abs(one - other) for one, other in pairwise(shares)) < 0.02


@pytest.mark.parametrize("marks", [weekly_club(1), histories(*[loving(range(30))] * 8, step=0)])
def test_one_diary_or_one_day_of_joining_is_no_clubs_past(marks):
    assert club_share(marks, NOW, 100) == 0


def test_filling_in_old_films_by_the_dozen_is_less_of_a_trend_than_one_evenings_film():
    mood = Mood.at(NOW, histories(loving([0]), loving(range(1, 30)), step=0), Traits.of(facts(30)))

    heat = mood.table[:, list(FILM_WEIGHTS).index("heat_14")]
    assert heat[0] > 3 * heat[1]


@pytest.mark.parametrize("fact", ["themes", "cast"])
def test_a_lone_member_is_offered_unmarked_films_that_share_a_theme_or_an_actor(fact):
    labels = Labels.from_pairs(range(300), np.arange(300) % 30, film_count=300)
    data = site(loving([7, 37]), film_facts=replace(facts(300), **{fact: labels}))

    assert (trained(data).rank(data.marks, limit=8).films % 30 == 7).all()


def test_with_nothing_else_to_go_on_the_best_known_and_best_regarded_films_come_first():
    fame, regard = np.full(300, 3, np.float32), np.full(300, 7, np.float32)
    fame[[250, 260]], regard[[260, 270]] = 5, 9
    data = site(loving([0]), film_facts=replace(facts(300), fame=fame, regard=regard))

    assert trained(data).rank(data.marks, limit=3).films.tolist() == [[260, 250, 270]]
