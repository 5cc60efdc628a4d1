"""The contract that every registered signal keeps."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from recommender.engine import storage
from recommender.engine.pools import Pool
from recommender.engine.ranking import NO_FILM, RankingConfig
from recommender.engine.ranking.histories import weigh
from recommender.engine.ranking.signals import SIGNALS, feature_names
from recommender.engine.ranking.signals.base import Seeds, Signal, Training
from tests.recommender.engine.distant import DistantPool
from tests.recommender.engine.ranking.sites import untidy, untidy_site

FILMS, ROWS = 60, 9
MARKS = untidy(ROWS, FILMS, most=12, seed=3)
CANDIDATES = np.tile(np.array([NO_FILM, *range(FILMS)], np.int32), (ROWS, 1))

every_signal = pytest.mark.parametrize("kind", SIGNALS)


@dataclass(frozen=True)
class Saved:
    signal: Signal


def fit(kind, *, raters=80, pool=None):
    data = untidy_site(raters, FILMS, most=30, seed=1)
    return kind.fit(Training.prepare(data, RankingConfig(), pool or Pool()))


def features_of(signal, marks=MARKS):
    return signal.compute_features(weigh(marks, np.full(FILMS, 3.5, np.float32)), CANDIDATES[: len(marks)])


def test_no_two_features_share_a_name():
    assert len(set(feature_names())) == len(feature_names())


@every_signal
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("raters", [0, 80])
def test_a_signal_gives_finite_values_for_exactly_the_features_that_it_names(kind, raters):
    found = features_of(fit(kind, raters=raters))

    shapes = {feature.name: CANDIDATES.shape for feature in kind.features}
    shapes |= {feature.name: (ROWS,) for feature in kind.context}
    assert {name: values.shape for name, values in found.items()} == shapes
    assert all(np.isfinite(values).all() for values in found.values())


@every_signal
@pytest.mark.parametrize("raters", [0, 80])
def test_a_signals_film_to_film_scores_are_finite_and_of_the_right_shape(kind, raters):
    signal, scores = fit(kind, raters=raters), np.zeros((ROWS, FILMS), np.float32)
    weights = np.ones(len(MARKS.films), np.float32)

    signal.add_candidate_scores(Seeds(MARKS, weights, weights), scores)
    contributions, similar = signal.contributions(MARKS, CANDIDATES), signal.similar_to(0)

    assert np.shape(contributions) in {(), (len(MARKS.films), CANDIDATES.shape[1])}
    assert np.shape(similar) in {(), (FILMS,)}
    assert all(np.isfinite(values).all() for values in (scores, contributions, similar))


@every_signal
def test_a_members_features_do_not_depend_on_who_else_is_asked_about(kind):
    signal = fit(kind)
    together = features_of(signal)

    for row in range(ROWS):
        for name, alone in features_of(signal, MARKS.take([row])).items():
            np.testing.assert_allclose(alone[0], together[name][row], atol=1e-5, err_msg=name)


@every_signal
def test_a_signal_is_the_same_after_saving_or_pickling(kind, tmp_path):
    signal = fit(kind)
    storage.save(Saved(signal), tmp_path / "signal", version=1)

    for copy in (storage.load(Saved, tmp_path / "signal", version=1).signal, pickle.loads(pickle.dumps(signal))):
        np.testing.assert_equal(features_of(copy), features_of(signal))


@every_signal
def test_a_signal_is_the_same_when_fitted_on_several_workers(kind):
    here, there = (features_of(fit(kind, raters=400, pool=pool)) for pool in (Pool(), DistantPool()))

    for name, values in here.items():
        np.testing.assert_allclose(there[name], values, atol=1e-4, err_msg=name)
