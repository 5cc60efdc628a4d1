from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from recommender.engine import storage
from recommender.engine.data import DAY, Marks, TrainingSet
from recommender.engine.ranking import RankingConfig, RankingModel, train_ranking
from recommender.engine.ranking.features import Features
from recommender.engine.ranking.holdout import global_holdouts, per_member_holdouts
from recommender.engine.ranking.ranker import Examples, default_ranker, fit_ranker
from recommender.engine.ranking.signals import SIGNALS, candidate_features, context_features
from recommender.engine.ranking.signals.base import Feature
from recommender.engine.ranking.signals.popularity import Popularity
from tests.recommender.engine.ranking.sites import FILMS, NOW, facts, histories, simulate, trained

ALWAYS_POSITIVE = np.array([feature.always_positive for feature in candidate_features()])


def examples_where_the_hit_has_most(merit_of):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(3000, 10, len(candidate_features()))).astype(np.float32)
    context = rng.normal(size=(3000, len(context_features()))).astype(np.float32)
    merits = merit_of(features, context)
    hits = merits == merits.max(axis=1, keepdims=True)
    return Examples(features.swapaxes(1, 2), context, np.ones_like(hits), hits.astype(np.float32))


def fitted(examples):
    with threadpool_limits(1):
        return fit_ranker([examples], default_ranker(just_rated=False), RankingConfig())


def test_a_ranker_learns_a_weight_that_turns_with_the_context():
    examples = examples_where_the_hit_has_most(lambda features, context: features[..., 0] * np.sign(context[:, :1]))

    scores = fitted(examples).score(Features(examples.values, examples.context))

    assert (scores.argmax(axis=1) == examples.gains.argmax(axis=1)).mean() > 0.6


def test_no_past_can_teach_a_ranker_that_low_ratings_count_for_similar_films():
    examples = examples_where_the_hit_has_most(lambda features, _: -features[..., ALWAYS_POSITIVE].sum(axis=2))

    ranker = fitted(examples)

    raised = ranker.score(Features(examples.values + ALWAYS_POSITIVE[:, None], examples.context))
    assert (raised > ranker.score(Features(examples.values, examples.context))).all()


def test_a_holdout_never_lets_the_signals_see_an_answer():
    marks = simulate(2000)
    by_site, by_member = list(global_holdouts(marks, NOW, 3)), list(per_member_holdouts(marks, 3))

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


def test_a_site_too_small_for_holdouts_keeps_the_default_weights():
    ranking = train_ranking(TrainingSet(simulate(7), 7, facts(FILMS), NOW))

    np.testing.assert_array_equal(ranking.returning.linear, default_ranker(just_rated=False).linear)


def test_the_rankers_leave_their_defaults_by_degrees_as_raters_join():
    marks, default = simulate(60), default_ranker(just_rated=True).linear

    def distance(raters):
        data = TrainingSet(marks.block(0, raters), 0, facts(FILMS), NOW)
        return np.linalg.norm(train_ranking(data, config=RankingConfig(steps=150)).just_rated.linear - default)

    none, first, before, after = map(distance, (25, 26, 49, 50))

    assert none == 0
    assert 0 < first < before / 4
    assert abs(after - before) < before / 4


def test_one_more_example_never_changes_a_ranker_by_much():
    examples = examples_where_the_hit_has_most(lambda features, _: features[..., 0])
    features, default = Features(examples.values, examples.context), default_ranker(just_rated=False)

    def scores(count):
        return fitted(Examples(*(part[:count] for part in vars(examples).values()))).score(features)

    whole_change = np.std(scores(400) - default.score(features))
    assert np.std(scores(1) - default.score(features)) < 0.05 * whole_change
    for count in (49, 200, 399):
        assert np.std(scores(count + 1) - scores(count)) < 0.1 * whole_change


def test_a_global_holdout_gains_its_queries_by_degrees():
    marks = simulate(2000)

    def queries(raters):
        return sum(len(one.returning.rows) for one in global_holdouts(marks.block(0, raters), NOW, 1))

    counts = [queries(raters) for raters in range(500, 2001, 20)]

    assert counts[0] == 0
    assert counts[-1] > 300
    assert np.abs(np.diff(counts)).max() < 40


def test_rankers_are_kept_until_the_site_has_grown_by_a_fifth(town, town_data):
    def grown(marks):
        return replace(town_data, marks=Marks.stack(town_data.marks, marks), facts=facts(len(town_data.facts) + 1))

    a_little = train_ranking(grown(histories({len(town_data.facts): 8})), previous=town.ranking)
    a_lot = train_ranking(grown(simulate(70, seed=1)), previous=a_little)

    np.testing.assert_array_equal(a_little.returning.linear, town.ranking.returning.linear)
    assert a_little.signals.statistics.counts[-1] == 1
    assert not np.array_equal(a_lot.returning.linear, town.ranking.returning.linear)


def test_the_config_sets_the_models_sizes_and_is_saved_with_it(town, town_data, tmp_path):
    config = RankingConfig(hidden_units=5, ease_films=77, steps=20)

    storage.save(train_ranking(town_data, previous=town.ranking, config=config), tmp_path / "model", version=1)
    loaded = storage.load(RankingModel, tmp_path / "model", version=1)

    assert loaded.config == config
    assert len(loaded.just_rated.output_weights) == 5
    assert (town._replace(ranking=loaded).rank(histories({0: 10, 4: 10})).films % 4 == 0).mean() > 0.7


def test_a_model_is_set_aside_once_the_code_has_another_feature(town, town_data, tmp_path, monkeypatch):
    storage.save(town.ranking, tmp_path / "model", version=1)

    class EvenColumn(Popularity):
        features, context = (Feature("even"),), ()

        @classmethod
        def fit(cls, training):
            return cls(None, None)

        def compute_features(self, histories, candidates):
            return {"even": candidates % 2 == 0}

    monkeypatch.setattr("recommender.engine.ranking.signals.SIGNALS", [*SIGNALS, EvenColumn])

    with pytest.raises(storage.UnreadableError, match="even"):
        storage.load(RankingModel, tmp_path / "model", version=1)
    assert not town.ranking.fits_code
    refitted = train_ranking(town_data, previous=town.ranking)
    assert len(refitted.returning.linear) == len(town.ranking.returning.linear) + 1
