from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.data import DAY, UNDATED, Labels, Marks, TrainingSet
from recommender.engine.ranking import RankingModel
from recommender.engine.ranking.signals.club import club_share, learn_weights
from recommender.engine.ranking.signals.club_inputs import DEFAULT_WEIGHTS, INPUTS, Mood, Traits
from tests.recommender.engine.ranking.sites import (
    NOW,
    facts,
    histories,
    loving,
    random_facts,
    simulate,
    site,
    trained,
    untidy,
)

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

    change = dict(zip(INPUTS, learned - DEFAULT_WEIGHTS, strict=True))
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


def test_the_clubs_estimate_for_candidates_is_its_score_without_directors_cast_and_series():
    marks, traits = untidy(12, 80, most=40), Traits.of(random_facts(80))
    mood, names = Mood.at(NOW, marks, traits), np.isin(INPUTS, ["directors", "cast", "series"])

    scores = mood.inputs(traits, marks, np.tile(np.arange(80, dtype=np.int32), (12, 1))) @ (DEFAULT_WEIGHTS * ~names)

    np.testing.assert_allclose(mood.estimates(traits, marks, DEFAULT_WEIGHTS), scores, atol=1e-4)


@pytest.mark.parametrize("reference_raters", [0, 120])
def test_a_club_is_offered_a_new_release_that_nobody_has_marked_before_an_old_or_a_far_off_one(reference_raters):
    just_out, old, far_off = 400, 401, 402
    released, fame = np.full(403, UNDATED), np.full(403, 3, np.float32)
    released[[just_out, old, far_off]], fame[400:] = NOW + DAY * np.array([-10, -3000, 700]), 4
    marks = weekly_club(8)
    catalogue = replace(facts(403, years=[2015] * 403), fame=fame, released=released)
    everyone = Marks.stack(marks, simulate(reference_raters)) if reference_raters else marks

    model = trained(TrainingSet(everyone, 8, catalogue, NOW))

    assert (model.rank(marks).films == just_out).any(axis=1).all()
    assert model.score(marks, just_out) > 1 + max(model.score(marks, old), model.score(marks, far_off))


def test_on_a_site_of_many_raters_an_unmarked_release_reaches_those_whom_it_suits():
    release, films = 400, np.arange(401)
    by_taste, oeuvre = list(enumerate(films % 4)), [(film, 0) for film in (0, 4, 8, 12, 16, release)]
    fame = np.where(films == release, 4, 3).astype(np.float32)
    years = np.where(films % 4 == 0, 2025, 1970) + 2 * (films == release)
    catalogue = replace(facts(401, genres=by_taste, countries=by_taste, directors=oeuvre, years=years), fame=fame)
    marks = simulate(200, until=NOW)

    lists = trained(TrainingSet(marks, 0, catalogue, NOW)).rank(marks).films

    reached, suited = (lists == release).any(axis=1), np.arange(200) % 4 == 0
    assert reached[suited].mean() > 0.5
    assert not reached[~suited].any()


def test_filling_in_old_films_by_the_dozen_is_less_of_a_trend_than_one_evenings_film():
    mood = Mood.at(NOW, histories(loving([0]), loving(range(1, 30)), step=0), Traits.of(facts(30)))

    heat = mood.table[:, INPUTS.index("heat_14")]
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
