"""Each kernel against a slow, obvious twin."""

import numpy as np
import pytest

from recommender.engine.data import DAY, WISH
from recommender.engine.kernels.simd import LANES
from recommender.engine.pools import Pool
from recommender.engine.ranking import audiences, features, pairs, reasons, shortlist, tally, weights
from recommender.engine.ranking.arranging import best_first
from recommender.engine.ranking.ease import PENALTY, head_size
from recommender.engine.ranking.evidence import SQUARES_DAMPING, SUM_DAMPING, gather_evidence
from recommender.engine.ranking.signals import fit_signals
from recommender.engine.ranking.tally import tally_marks
from recommender.engine.ranking.traits import IMPORTANCE, KIND_COUNT
from recommender.engine.ranking.weights import LAST_8, LIKING, NO_MARK, VIEW_COUNT, WHOLE
from tests.recommender.engine.ranking.sites import histories, loving, untidy, untidy_site

FILMS = 300


@pytest.fixture(scope="module")
def signals():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("recommender.engine.ranking.ease.SMALL_HEAD", 200)
        patch.setattr("recommender.engine.ranking.club.LEAST_OWNERSHIP", 0.005)
        data = untidy_site(80, FILMS, most=120, seed=1)
        fitted = fit_signals(data, tally_marks(data, Pool()), Pool())
    assert len(fitted.fans.columns)
    return fitted


@pytest.fixture(scope="module")
def asked():
    return untidy(12, FILMS, most=40, seed=5)


def dense(rows, width):
    table = np.zeros((len(rows.starts) - 1, width, *rows.values.shape[1:]))
    table[np.repeat(np.arange(len(table)), np.diff(rows.starts)), rows.columns] = rows.values
    return table


def widened(ease):
    return (ease.inverse.astype(np.uint32) << 16).view(np.float32)[:, : len(ease.head)]


def fit_pairs(marks, workers=1):
    squares = np.bincount(marks.films, LIKING[marks.scores] ** 2)
    return pairs.fit_pairs(marks, np.bincount(marks.films).astype(np.float32), squares, Pool(workers))


def slow_sources(signals):
    """Source by candidate by marked film."""
    traits, ease = dense(signals.traits.of_films, len(signals.traits.kinds)), signals.ease
    by_kind = [(traits * (signals.traits.kinds == kind)) @ traits.T for kind in range(KIND_COUNT)]
    by_ease = np.zeros((FILMS, FILMS))
    by_ease[np.ix_(ease.head, ease.head)] = widened(ease) * ease.scales[:, None]
    return np.array([*by_kind, by_ease, *np.moveaxis(dense(signals.links, FILMS), 2, 0), dense(signals.fans, FILMS)])


def slow_views(history, usual_stars):
    liking, moments, rated = LIKING[history.scores], history.moments, history.scores > 0
    places = np.arange(len(liking))[::-1]
    recent = [liking * [np.exp(-places[moments == moment] / span).mean() for moment in moments] for span in (30, 8, 2)]
    season = liking / (1 + (moments.max(initial=0) - moments) / (30 * DAY))
    excess = history.scores / 2 - usual_stars[history.films]
    return np.array([liking, *recent, season, rated * (excess - excess[rated].sum() / (rated.sum() + 10))]).T


def test_a_historys_views_match_their_formulas_with_any_one_mark_left_out(signals, asked):
    usual = signals.standing.usual_stars
    for history in (asked.take([row]) for row in range(4)):
        count = len(history.films)
        for without in range(NO_MARK, count):
            views, kept = np.ones((count, LANES), np.float32), np.arange(count) != without

            weights.weigh_history(history.films, history.scores, history.moments, usual, without, views)

            np.testing.assert_allclose(views[kept, :VIEW_COUNT], slow_views(history.where(kept), usual), atol=1e-5)
            assert not views[~kept].any()


def test_ease_matches_one_ridge_regression_for_each_film():
    marks = untidy(60, 40, most=30)
    table = np.zeros((60, 40))
    table[marks.rows, marks.films] = LIKING[marks.scores]

    ease, _ = fit_pairs(marks)

    for place, film in enumerate(ease.head):
        others = table[:, ease.head] * (ease.head != film)
        expected = np.linalg.solve(others.T @ others + PENALTY * np.eye(40), others.T @ table[:, film])
        np.testing.assert_allclose(widened(ease)[:, place] * ease.scales[place], expected, rtol=2**-8, atol=1e-6)


def test_the_head_grows_with_the_site_up_to_a_bound():
    sizes = [head_size(np.full(20_000, count, np.float32)) for count in (5, 500, 50_000, 500_000)]

    assert sizes[0] < sizes[1] < sizes[2] == sizes[3] < 20_000


def test_links_match_a_count_of_every_pair_of_marks(monkeypatch):
    monkeypatch.setattr(audiences, "LINKS_PER_FILM", 6)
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
    strength = (shared + audiences.SEQUENCE_STRENGTH * (after + after.T)) / norms * (1 - np.eye(40))
    kept = strength >= np.sort(strength)[:, [-6]]

    _, links = fit_pairs(marks, workers=2)

    expected = np.stack([shared, after.T + after / 2], axis=2) * ((kept | kept.T) / norms)[..., None]
    np.testing.assert_allclose(dense(links, 40), expected, atol=1e-5)


def test_shards_of_members_add_up_to_the_same_pairs_while_every_link_is_kept(monkeypatch):
    marks = untidy(400, 40, most=30)
    whole_ease, whole_links = fit_pairs(marks)
    monkeypatch.setattr(pairs, "MARKS_PER_SHARD", 2500)

    ease, links = fit_pairs(marks)

    np.testing.assert_allclose(widened(ease), widened(whole_ease), rtol=2**-7, atol=1e-8)
    np.testing.assert_allclose(dense(links, 40), dense(whole_links, 40), atol=1e-5)


def test_a_long_history_gives_pairs_only_among_its_latest_marks():
    marks = histories(loving(range(audiences.LONGEST_HISTORY + 5)))

    _, links = fit_pairs(marks)

    assert np.flatnonzero(np.diff(links.starts) == 0).tolist() == [0, 1, 2, 3, 4]


def test_the_tally_matches_a_count_of_each_sum():
    data = untidy_site(80, FILMS, most=120, seed=1)
    marks, stars, liking = data.marks, data.marks.scores.clip(0) / 2, LIKING[data.marks.scores]
    own, dated = marks.rows < data.member_count, (marks.moments > 0) & (marks.moments <= data.now)
    days = (marks.moments[dated].max() - marks.moments) / DAY

    sums = tally_marks(data, Pool()).sums

    expected = {
        tally.MARKS: np.ones(len(own)),
        tally.MEMBERS: own,
        tally.MEMBER_FANS: own & (stars >= 4),
        tally.LIKING_SQUARES: liking**2,
        tally.RATINGS: stars > 0,
        tally.STARS: stars,
        tally.STAR_SQUARES: stars**2,
        tally.APPETITES: np.log1p(marks.lengths)[marks.rows],
        tally.DATED: dated,
        tally.DAYS: dated * days,
        **{row: dated * liking * np.exp(-days / span) for row, span in enumerate(tally.TREND_DAYS, tally.TRENDS)},
    }
    for row, terms in expected.items():
        np.testing.assert_allclose(sums[row], np.bincount(marks.films, terms, FILMS), atol=1e-3)
    assert sums[tally.ACTIVE].sum() == len(set(marks.rows[dated & (days < 30)]))


def test_a_blends_network_matches_matrix_products(town, town_data):
    blend, asked = town.ranking.just_rated, town_data.marks.block(0, 5)
    evidence = gather_evidence(town.ranking.signals, asked, np.tile(np.arange(FILMS, dtype=np.int32), (5, 1)))

    def network(films, context):
        inputs = np.hstack([films, np.tile(context, (len(films), 1))]).clip(blend.lowest, blend.highest)
        return np.maximum(inputs @ blend.inner + blend.offsets, 0) @ blend.outer

    assert blend.outer.any()
    for scores, films, context in zip(blend.score(evidence), evidence.features, evidence.context, strict=True):
        baseline = network(blend.typical[None, : features.FEATURE_COUNT], context)
        np.testing.assert_allclose(scores, films @ blend.linear + network(films, context) - baseline, atol=1e-4)


def test_best_first_matches_a_stable_sort():
    merits = np.random.default_rng(0).choice([-np.inf, -2.5, -1e-9, 0, 1e-9, 3, 7], (9, 40)).astype(np.float32)

    np.testing.assert_array_equal(best_first(merits), np.argsort(-merits, kind="stable"))


def test_a_crowded_film_keeps_its_strongest_links(monkeypatch):
    marks = untidy(30, 40, most=30)
    strengths = dense(fit_pairs(marks)[1], 40).sum(axis=2)
    monkeypatch.setattr(pairs, "MOST_LINKS", 5)

    kept = dense(fit_pairs(marks)[1], 40).sum(axis=2)

    np.testing.assert_array_equal(kept, strengths * (strengths >= np.sort(strengths)[:, [-5]]))


def test_evidence_matches_dense_products(signals, asked):
    sources = slow_sources(signals)

    evidence = gather_evidence(signals, asked, np.tile(np.arange(FILMS, dtype=np.int32), (len(asked), 1)))

    for row in range(len(asked)):
        history = asked.take([row])
        views = slow_views(history, signals.standing.usual_stars).reshape(-1, VIEW_COUNT)
        for column, feature in enumerate(features.PERSONAL):
            view = views[:, feature.view]
            averaged = feature.source in features.AVERAGED
            size = np.abs(view).sum() + SUM_DAMPING if averaged else np.sqrt(view @ view + SQUARES_DAMPING)
            total = features.GAINS[feature.source] * sources[feature.source][:, history.films] @ view / size
            np.testing.assert_allclose(evidence.features[row, :, column], np.arcsinh(total), atol=1e-3)
        means = views[:, WHOLE] @ signals.standing.table[history.films] / max(views[:, WHOLE].sum(), 0.01)
        np.testing.assert_allclose(evidence.context[row, : features.SIZE], means[: features.SIZE], atol=1e-4)


def test_the_shortlist_matches_three_sorts(signals, asked):
    sources, kinds = slow_sources(signals), signals.traits.kinds
    traits, examples = dense(signals.traits.of_films, len(kinds)), dense(signals.traits.examples, FILMS)
    allowed = np.arange(FILMS) % 7 > 0

    lists = shortlist.shortlist(signals, asked, just_rated=True, allowed=allowed, include_wished=True)

    for row in range(len(asked)):
        history = asked.take([row])
        films, views = history.films, slow_views(history, signals.standing.usual_stars).reshape(-1, VIEW_COUNT)
        whole, recent = (view / np.sqrt(view @ view + 0.1) for view in views.T[[WHOLE, LAST_8]])
        linked = (recent > shortlist.FAINTEST_RECENCY) | ~np.isin(films, signals.ease.head)
        by_pairs = (
            sources[features.BY_EASE][:, films] @ (whole + recent)
            + shortlist.AUDIENCE_WEIGHT * (linked * (whole + recent)) @ sources[features.BY_AUDIENCE][films]
            + shortlist.SEQUENCE_WEIGHT * (linked * recent) @ sources[features.BY_SEQUENCE][films]
            + shortlist.FANS_WEIGHT * sources[features.BY_FANS][:, films] @ whole
        )
        by_facts = (((whole + recent) @ traits[films]) ** 0.25 * IMPORTANCE[kinds]) @ examples
        left, expected = set(np.flatnonzero(allowed)) - set(films[history.scores != WISH]), []
        for merits, quota in [(by_pairs, shortlist.BY_PAIRS), (by_facts, shortlist.BY_FACTS)]:
            expected += [film for film in np.argsort(-merits, kind="stable") if film in left and merits[film] > 0][
                :quota
            ]
            left -= set(expected)
        expected += [film for film in signals.standing.hottest if film in left]
        assert lists[row].tolist() == sorted(expected[: shortlist.SHORTLIST])


def test_the_nominees_are_the_agreeable_marks_most_tied_to_each_film(signals, asked, town):
    strengths = [*reasons.TRAIT_TIES, reasons.EASE_TIE, 1, reasons.SEQUENCE_TIE, 1]
    ties = np.tensordot(strengths, slow_sources(signals), 1) * (1 - np.eye(FILMS))
    listed = np.tile(np.arange(0, FILMS, 9, dtype=np.int32), (len(asked), 1))

    places, _ = reasons.measure_lifts(signals, town.ranking.returning, asked, listed)

    for row, rank in np.ndindex(listed.shape):
        history = asked.take([row])
        views = slow_views(history, signals.standing.usual_stars).reshape(-1, VIEW_COUNT)
        tie, scores = ties[listed[row, rank], history.films], history.scores
        fitness = np.select([scores >= 8, (scores >= 6) | (scores <= 0)], [1, reasons.UNLIKED_SHARE], 0)
        merits = tie * (tie > reasons.WEAKEST_TIE) * (views[:, WHOLE] + views[:, LAST_8]) * fitness
        nominated = places[row, rank][places[row, rank] != NO_MARK]
        np.testing.assert_allclose(
            np.sort(merits[nominated]), np.sort(merits[merits > 0])[-reasons.NOMINEES :], rtol=1e-4
        )
