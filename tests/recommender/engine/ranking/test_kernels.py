"""Each kernel against a slow, obvious twin."""

import numpy as np
import pytest

from recommender.engine.data import DAY, WISH, TrainingSet
from recommender.engine.kernels import bfloat16, cooccurrence
from recommender.engine.pools import Pool
from recommender.engine.ranking import RankingConfig, pair_counts
from recommender.engine.ranking.candidates import select_candidates
from recommender.engine.ranking.explain import NO_MARK, NOMINEES, UNLIKED_SHARE, WEAKEST_CONTRIBUTION, nominate_marks
from recommender.engine.ranking.features import compute_features
from recommender.engine.ranking.histories import LIKING, View, weigh
from recommender.engine.ranking.rerank import best_first
from recommender.engine.ranking.signals import (
    Activity,
    ClubFans,
    Content,
    Cooccurrence,
    Ease,
    Popularity,
    candidate_features,
    fit_signals,
)
from recommender.engine.ranking.signals import cooccurrence as neighbours
from recommender.engine.ranking.signals.base import DAMPING, HistorySum, Training
from recommender.engine.ranking.signals.content import KINDS
from recommender.engine.ranking.signals.ease import REASON_WEIGHT
from recommender.engine.ranking.statistics import TREND_DAYS, measure_films
from tests.recommender.engine.ranking.sites import NOW, facts, histories, loving, untidy, untidy_site

FILMS = 300
WITH_TWINS = [Ease, Cooccurrence, ClubFans, Content, Popularity, Activity]
CONFIG = RankingConfig(ease_films=200)


@pytest.fixture(scope="module")
def signals():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("recommender.engine.ranking.signals.SIGNALS", WITH_TWINS)
        patch.setattr("recommender.engine.ranking.signals.fans.LEAST_OWNERSHIP", 0.005)
        data = untidy_site(80, FILMS, most=120, seed=1)
        fitted = fit_signals(Training.prepare(data, CONFIG, Pool()))
    assert fitted.get(ClubFans).matrix.nnz
    return fitted


@pytest.fixture(scope="module")
def asked():
    return untidy(12, FILMS, most=40, seed=5)


def dense(signal):
    """Films by neighbours by (cosine, follows)."""
    follows = signal.cosines.copy()
    follows.data = signal.follows
    return np.stack([signal.cosines.toarray(), follows.toarray()], axis=2)


def widened(ease):
    return bfloat16.widen(ease.inverse)[:, : len(ease.head)]


def fit_pairs(marks, workers=1, config=CONFIG):
    training = Training.prepare(
        TrainingSet(marks, len(marks), facts(marks.films.max() + 1), NOW), config, Pool(workers)
    )
    return Ease.fit(training), Cooccurrence.fit(training)


def slow_similarities(signals):
    """By name, candidates by marked films."""
    content, ease, pairs = signals.get(Content), signals.get(Ease), dense(signals.get(Cooccurrence))
    traits, by_ease = content.traits.toarray(), np.zeros((FILMS, FILMS))
    by_ease[np.ix_(ease.head, ease.head)] = widened(ease) * ease.scales[:, None]
    by_kind = {kind.name: (traits * (content.kinds == number)) @ traits.T for number, kind in enumerate(KINDS)}
    fans = signals.get(ClubFans).matrix.toarray()
    return by_kind | {"ease": by_ease, "audience": pairs[..., 0], "sequence": pairs[..., 1], "fans": fans}


def slow_views(history, usual_stars):
    liking, moments, rated = LIKING[history.scores], history.moments, history.scores > 0
    places = np.arange(len(liking))[::-1]
    recent = [liking * [np.exp(-places[moments == moment] / span).mean() for moment in moments] for span in (30, 8, 2)]
    season = liking / (1 + (moments.max(initial=0) - moments) / (30 * DAY))
    excess = history.scores / 2 - usual_stars[history.films]
    return np.array([liking, *recent, season, rated * (excess - excess[rated].sum() / (rated.sum() + 10))]).T


def test_a_historys_views_match_their_formulas(signals, asked):
    usual = signals.statistics.usual_stars

    weights = weigh(asked, usual).weights

    expected = np.vstack([slow_views(asked.take([row]), usual) for row in range(len(asked))])
    np.testing.assert_allclose(weights.T, expected, atol=1e-5)


def test_ease_matches_one_ridge_regression_for_each_film():
    marks = untidy(60, 40, most=30)
    table = np.zeros((60, 40))
    table[marks.rows, marks.films] = LIKING[marks.scores]

    ease, _ = fit_pairs(marks)

    for place, film in enumerate(ease.head):
        others = table[:, ease.head] * (ease.head != film)
        expected = np.linalg.solve(others.T @ others + CONFIG.ease_penalty * np.eye(40), others.T @ table[:, film])
        np.testing.assert_allclose(widened(ease)[:, place] * ease.scales[place], expected, rtol=2**-8, atol=1e-6)


def test_the_head_grows_with_the_site_up_to_a_bound():
    sizes = [
        pair_counts.head_size(np.full(20_000, count, np.float32), RankingConfig())
        for count in (5, 500, 50_000, 500_000)
    ]

    assert sizes[0] < sizes[1] < sizes[2] == sizes[3] < 20_000


def test_links_match_a_count_of_every_pair_of_marks():
    marks = untidy(30, 40, most=30)
    shared, after = np.zeros((2, 40, 40))
    for history in (marks.where(LIKING[marks.scores] > 0).take([row]) for row in range(len(marks))):
        runs = [np.flatnonzero(history.moments == moment) for moment in history.moments]
        for a, b in np.ndindex(len(runs), len(runs)):
            pair, weight = (history.films[a], history.films[b]), LIKING[history.scores[a]] * LIKING[history.scores[b]]
            gap, doubt = runs[b].mean() - runs[a].mean(), np.sqrt((len(runs[a]) + 3) * (len(runs[b]) + 3)) / 4
            shared[pair] += weight
            after[pair] += weight * 0.8 ** abs(gap) / doubt * (np.sign(gap) + 1) / 2 * (abs(a - b) <= 10)
    norms = np.sqrt(np.outer(shared.diagonal() + 10, shared.diagonal() + 10))
    strength = (shared + cooccurrence.SEQUENCE_STRENGTH * (after + after.T)) / norms * (1 - np.eye(40))
    kept = strength >= np.sort(strength)[:, [-6]]

    _, links = fit_pairs(marks, workers=2, config=RankingConfig(neighbours=6))

    expected = np.stack([shared, after.T + after / 2], axis=2) * ((kept | kept.T) / norms)[..., None]
    np.testing.assert_allclose(dense(links), expected, atol=1e-5)


def test_shards_of_members_add_up_to_the_same_pairs_while_every_link_is_kept(monkeypatch):
    marks = untidy(400, 40, most=30)
    whole_ease, whole_links = fit_pairs(marks)
    monkeypatch.setattr(pair_counts, "MARKS_PER_SHARD", 2500)

    ease, links = fit_pairs(marks)

    np.testing.assert_allclose(widened(ease), widened(whole_ease), rtol=2**-7, atol=1e-8)
    np.testing.assert_allclose(dense(links), dense(whole_links), atol=1e-5)


def test_a_long_history_gives_pairs_only_among_its_latest_marks():
    marks = histories(loving(range(cooccurrence.LONGEST_HISTORY + 5)))

    _, links = fit_pairs(marks)

    assert np.flatnonzero(np.diff(links.cosines.indptr) == 0).tolist() == [0, 1, 2, 3, 4]


def test_the_totals_match_a_count_of_each_sum():
    data = untidy_site(80, FILMS, most=120, seed=1)
    marks, stars, liking = data.marks, data.marks.scores.clip(0) / 2, LIKING[data.marks.scores]
    own, dated = marks.rows < data.member_count, (marks.moments > 0) & (marks.moments <= data.now)
    days = (marks.moments[dated].max() - marks.moments) / DAY

    sums = measure_films(data, Pool())[0]

    expected = {
        "marks": np.ones(len(own)),
        "member_marks": own,
        "member_fans": own & (stars >= 4),
        "liking_squares": liking**2,
        "ratings": stars > 0,
        "stars": stars,
        "star_squares": stars**2,
        "rater_activity": np.log1p(marks.lengths)[marks.rows],
        "dated_marks": dated,
        "days": dated * days,
    }
    for name, terms in expected.items():
        np.testing.assert_allclose(sums[name], np.bincount(marks.films, terms, FILMS), atol=1e-3)
    for trend, span in zip(sums["trends"].T, TREND_DAYS, strict=True):
        np.testing.assert_allclose(
            trend, np.bincount(marks.films, dated * liking * np.exp(-days / span), FILMS), atol=1e-3
        )
    assert sums["active_raters"].sum() == len(set(marks.rows[dated & (days < 30)]))


def test_a_rankers_network_matches_matrix_products(town, town_data):
    ranker, asked = town.ranking.just_rated, town_data.marks.block(0, 5)
    features = compute_features(
        town.ranking.signals,
        weigh(asked, town.ranking.signals.statistics.usual_stars),
        np.tile(np.arange(FILMS, dtype=np.int32), (5, 1)),
    )

    def network(films, context):
        inputs = np.hstack([films, np.tile(context, (len(films), 1))]).clip(ranker.lowest, ranker.highest)
        return np.maximum(inputs @ ranker.hidden_weights + ranker.hidden_biases, 0) @ ranker.output_weights

    assert ranker.output_weights.any()
    for scores, films, context in zip(
        ranker.score(features), features.values.swapaxes(1, 2), features.context, strict=True
    ):
        baseline = network(ranker.typical[None, : len(ranker.linear)], context)
        np.testing.assert_allclose(scores, films @ ranker.linear + network(films, context) - baseline, atol=1e-4)


def test_best_first_matches_a_stable_sort():
    merits = np.random.default_rng(0).choice([-np.inf, -2.5, -1e-9, 0, 1e-9, 3, 7], (9, 40)).astype(np.float32)

    np.testing.assert_array_equal(best_first(merits), np.argsort(-merits, kind="stable"))


def test_a_crowded_film_keeps_its_strongest_links(monkeypatch):
    marks = untidy(30, 40, most=30)
    strengths = dense(fit_pairs(marks)[1]).sum(axis=2)
    monkeypatch.setattr(neighbours, "MOST_NEIGHBOURS", 5)

    kept = dense(fit_pairs(marks)[1]).sum(axis=2)

    np.testing.assert_allclose(kept, strengths * (strengths >= np.sort(strengths)[:, [-5]]), atol=1e-6)


def test_features_match_dense_products(signals, asked, monkeypatch):
    monkeypatch.setattr("recommender.engine.ranking.signals.SIGNALS", WITH_TWINS)
    similarities = slow_similarities(signals)

    features = compute_features(
        signals,
        weigh(asked, signals.statistics.usual_stars),
        np.tile(np.arange(FILMS, dtype=np.int32), (len(asked), 1)),
    )

    for row in range(len(asked)):
        history = asked.take([row])
        views = slow_views(history, signals.statistics.usual_stars).reshape(-1, len(View))
        for feature in (feature for feature in candidate_features() if isinstance(feature, HistorySum)):
            view, similarity = views[:, feature.view], feature.similarity
            size = np.abs(view).sum() + DAMPING if similarity.averaged else np.sqrt(view @ view + DAMPING)
            total = similarity.gain * similarities[similarity.name][:, history.films] @ view / size
            np.testing.assert_allclose(features[feature.name][row], np.arcsinh(total), atol=1e-3)
        liking = views[:, View.WHOLE]
        means = liking @ signals.get(Popularity).table[history.films] / max(liking.sum(), 0.01)
        np.testing.assert_allclose(features.context[row, : len(means)], means, atol=1e-4)


def test_activity_counts_a_historys_size_and_the_days_since_its_last_mark(signals):
    asked = weigh(histories({0: 9, 1: 9}, {}, moment=NOW - 7 * DAY, step=0), signals.statistics.usual_stars)

    found = Activity(NOW).compute_features(asked, np.zeros((2, 1), np.int32))

    np.testing.assert_allclose(np.expm1(found["history.size"]), [2, 0], atol=1e-5)
    np.testing.assert_allclose(np.expm1(found["history.days_away"]), [7, 0], atol=1e-5)


def test_the_candidates_match_three_sorts(signals, asked):
    similarities, content = slow_similarities(signals), signals.get(Content)
    traits, examples = content.traits.toarray(), content.examples.toarray()
    allowed = np.arange(FILMS) % 7 > 0

    lists = select_candidates(
        signals,
        weigh(asked, signals.statistics.usual_stars),
        CONFIG,
        just_rated=True,
        allowed=allowed,
        include_wished=True,
    )

    for row in range(len(asked)):
        history = asked.take([row])
        films, views = history.films, slow_views(history, signals.statistics.usual_stars).reshape(-1, len(View))
        whole, recent = (view / np.sqrt(view @ view + 0.1) for view in views.T[[View.WHOLE, View.LAST_8]])
        linked = (recent > neighbours.FAINTEST_RECENCY) | ~np.isin(films, signals.get(Ease).head)
        by_pairs = (
            similarities["ease"][:, films] @ (whole + recent)
            + neighbours.AUDIENCE_CANDIDATE_WEIGHT * (linked * (whole + recent)) @ similarities["audience"][films]
            + neighbours.SEQUENCE_CANDIDATE_WEIGHT * (linked * recent) @ similarities["sequence"][films]
            + ClubFans.candidate_weight * similarities["fans"][:, films] @ whole
        )
        by_facts = (((whole + recent) @ traits[films]) ** 0.25 * content.importance) @ examples
        left, expected = set(np.flatnonzero(allowed)) - set(films[history.scores != WISH]), []
        for merits, quota in [(by_pairs, CONFIG.collaborative_candidates), (by_facts, CONFIG.content_candidates)]:
            expected += [film for film in np.argsort(-merits, kind="stable") if film in left and merits[film] > 0][
                :quota
            ]
            left -= set(expected)
        expected += [film for film in signals.get(Popularity).hottest if film in left]
        assert lists[row].tolist() == sorted(expected[: CONFIG.candidates])


def test_the_nominees_are_the_agreeable_marks_most_tied_to_each_film(signals, asked):
    strengths = {"ease": REASON_WEIGHT, "audience": 1, "sequence": neighbours.SEQUENCE_REASON_WEIGHT, "fans": 1}
    strengths |= {similarity.name: kind.as_reason for similarity, kind in KINDS.items()}
    ties = sum(strengths[name] * matrix for name, matrix in slow_similarities(signals).items()) * (1 - np.eye(FILMS))
    listed = np.tile(np.arange(0, FILMS, 9, dtype=np.int32), (len(asked), 1))

    places = nominate_marks(signals, weigh(asked, signals.statistics.usual_stars), listed)

    for row, rank in np.ndindex(listed.shape):
        history = asked.take([row])
        views = slow_views(history, signals.statistics.usual_stars).reshape(-1, len(View))
        tie, scores = ties[listed[row, rank], history.films], history.scores
        fitness = np.select([scores >= 8, (scores >= 6) | (scores <= 0)], [1, UNLIKED_SHARE], 0)
        merits = tie * (tie > WEAKEST_CONTRIBUTION) * (views[:, View.WHOLE] + views[:, View.LAST_8]) * fitness
        nominated = places[row, rank][places[row, rank] != NO_MARK]
        np.testing.assert_allclose(np.sort(merits[nominated]), np.sort(merits[merits > 0])[-NOMINEES:], rtol=1e-4)
