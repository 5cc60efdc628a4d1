from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from recommender.engine.data import DAY, Marks, TrainingSet
from recommender.engine.ranking import train_ranking
from recommender.engine.ranking.blend import default_blend
from recommender.engine.ranking.evidence import Evidence
from recommender.engine.ranking.features import ALWAYS_POSITIVE, CONTEXT_COUNT, FEATURE_COUNT
from recommender.engine.ranking.learning import Lessons, fit_blend
from recommender.engine.ranking.rehearsal import personal_rounds, site_rounds
from tests.recommender.engine.ranking.sites import FILMS, NOW, facts, histories, simulate, trained


def lessons_where_the_hit_has_most(merit_of):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3000, 10, FEATURE_COUNT)).astype(np.float32)
    context = rng.normal(size=(3000, CONTEXT_COUNT)).astype(np.float32)
    merits = merit_of(features, context)
    hits = merits == merits.max(axis=1, keepdims=True)
    return Lessons(features, context, np.ones_like(hits), hits.astype(np.float32))


def fitted(lessons):
    with threadpool_limits(1):
        return fit_blend([lessons], default_blend(just_rated=False))


def test_a_blend_learns_a_weight_that_turns_with_the_context():
    lessons = lessons_where_the_hit_has_most(lambda features, context: features[..., 0] * np.sign(context[:, :1]))

    scores = fitted(lessons).score(Evidence(lessons.features, lessons.context))

    assert (scores.argmax(axis=1) == lessons.gains.argmax(axis=1)).mean() > 0.6


def test_no_past_can_teach_a_blend_that_low_ratings_count_for_similar_films():
    lessons = lessons_where_the_hit_has_most(lambda features, _: -features[..., ALWAYS_POSITIVE].sum(axis=2))

    blend = fitted(lessons)

    raised = blend.score(Evidence(lessons.features + ALWAYS_POSITIVE, lessons.context))
    assert (raised > blend.score(Evidence(lessons.features, lessons.context))).all()


def test_a_rehearsal_never_lets_the_signals_see_an_answer():
    marks = simulate(2000)
    by_site, by_member = list(site_rounds(marks, NOW, 3)), list(personal_rounds(marks, 3))

    assert by_site
    assert by_member
    for plan in by_site + by_member:
        for queries in (plan.returning, plan.just_rated):
            assert (plan.known_ends[queries.rows] <= queries.cuts).all()
            assert (marks.starts[queries.rows] < queries.cuts).all()
            assert (queries.cuts < queries.ends).all()
            assert (queries.ends <= marks.starts[queries.rows + 1]).all()


def test_a_site_where_everyone_watches_the_weeks_film_learns_to_offer_it():
    rng = np.random.default_rng(0)
    members, weeks = np.nonzero(rng.random((1000, 40)) < 0.35)
    moments = NOW - (39 - weeks) * 7 * DAY - rng.integers(7 * DAY, size=len(weeks))
    known = moments < NOW - 5 * DAY
    marks = Marks.from_columns(members[known], weeks[known], [9] * known.sum(), moments[known], row_count=1000)
    model = trained(TrainingSet(marks, 1000, facts(40), NOW))

    firsts = model.rank(marks.where(marks.films < 38).block(0, 50), limit=2).films

    assert (firsts == 39).any(axis=1).mean() > 0.9


def test_a_site_too_small_to_rehearse_keeps_the_default_weights():
    ranking = train_ranking(TrainingSet(simulate(7), 7, facts(FILMS), NOW))

    np.testing.assert_array_equal(ranking.returning.linear, default_blend(just_rated=False).linear)


def test_blends_are_kept_until_the_site_has_grown_by_a_fifth(town, town_data):
    def grown(marks):
        return replace(town_data, marks=Marks.stack(town_data.marks, marks), facts=facts(len(town_data.facts) + 1))

    a_little = train_ranking(grown(histories({len(town_data.facts): 8})), previous=town.ranking)
    a_lot = train_ranking(grown(simulate(70, seed=1)), previous=a_little)

    np.testing.assert_array_equal(a_little.returning.linear, town.ranking.returning.linear)
    assert a_little.signals.standing.counts[-1] == 1
    assert not np.array_equal(a_lot.returning.linear, town.ranking.returning.linear)
