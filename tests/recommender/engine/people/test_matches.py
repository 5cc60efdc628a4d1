from dataclasses import replace

import numpy as np
import pytest

from benchmarks.generate import generate
from recommender.engine.data import UNSCORED, WISH, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.kernels.similarity import OVERLAP_DAMPING, UNEXPLAINED_VARIANCE
from recommender.engine.people import PeopleConfig, match_people, match_percent, match_with, profiles, train_people
from recommender.engine.people.matches import Matches, _keep_best
from recommender.engine.rows import NOBODY
from recommender.engine.stars import fold_in_users, train_stars
from tests.recommender.engine.grids import marks_of, random_grid
from tests.recommender.engine.stars.sites import stars_table

ROUNDING = 1e-3  # a user's terms are rounded to 8 bits
STRANGER = np.array([NOBODY])
pytestmark = pytest.mark.filterwarnings("error")


def trained(data):
    stars = train_stars(data)
    return train_people(data, stars), stars


def site_of(grid):
    grid = np.asarray(grid)
    count = grid.shape[1]
    unknown = Labels.from_pairs([], [], film_count=count)
    facts = FilmFacts(np.zeros(count, np.int16), unknown, unknown, unknown, np.arange(count, dtype=np.int32))
    return TrainingSet(marks_of(grid), len(grid), facts, now=0)


def history(films, scores):
    return Marks.from_columns(np.zeros(len(films)), films, scores, np.zeros(len(films)), row_count=1)


@pytest.fixture(scope="module")
def data():
    return generate(members=150, films=120, ratings=3000)


@pytest.fixture(scope="module")
def models(data):
    return trained(data)


@pytest.fixture(scope="module")
def everyone(data, models):
    return match_people(*models, data.marks, np.arange(150), limit=24)


@pytest.fixture(scope="module")
def camps():
    """Rows 0 to 19 love films 0 to 9 and hate 10 to 19; rows 20 to 39 the reverse; rows 40 to 59 watch other films."""
    rng = np.random.default_rng(0)
    grid = np.kron([[9, 2, 0, 0], [2, 9, 0, 0], [0, 0, 9, 2]], np.ones((20, 10), int))
    return trained(site_of((grid + rng.integers(-1, 2, grid.shape)) * (grid > 0) * (rng.random(grid.shape) < 0.6)))


def slow_profile(films, stars, own):
    """The weight of every film, the preference for it, and the confidence in both."""
    inside, scores = films.positions < len(films), np.full(len(films.positions), np.nan)
    scores[own.films] = own.scores
    scores, positions = scores[inside], films.positions[inside]
    marked, basis = ~np.isnan(scores), films.basis[positions]
    w = (basis @ basis.T @ marked).clip(0, 1) + profiles.POPULARITY_WEIGHT * films.popularity[positions]
    w[marked] = profiles.MARKED_WEIGHT
    f = stars_table(stars, fold_in_users(stars, own))[0, inside]
    f = np.where(scores > UNSCORED, f + profiles.OWN_RATING_SHARE * (scores / 2 - f), f)
    terms = np.zeros((2, len(inside)))
    terms[:, inside] = w, f - np.average(f, weights=w)
    evidence = sum(scores > UNSCORED) + profiles.UNSCORED_EVIDENCE * sum(scores <= UNSCORED)
    return *terms, evidence / (evidence + profiles.HISTORY_DAMPING)


def slow_similarity(profile, site_mean, other):
    (weights, preferences, confidence), other = profile, other.rated()
    mean = (other.scores.sum() / 2 + profiles.MEAN_DAMPING * site_mean) / (len(other.films) + profiles.MEAN_DAMPING)
    w, f, c = weights[other.films], preferences[other.films], other.scores / 2 - mean
    spread = np.sqrt(sum(w * (f**2 + UNEXPLAINED_VARIANCE)) * sum(w * c**2))
    return confidence * sum(w) / (sum(w) + OVERLAP_DAMPING) * sum(w * f * c) / (spread or 1)


@pytest.mark.parametrize("most_films", [30, 120])
@pytest.mark.parametrize("row", [0, 17, 149])
def test_the_matches_are_the_best_by_the_plain_formula(data, models, row, most_films):
    scores = data.marks.scores.copy()
    scores[::9], scores[::13] = UNSCORED, WISH
    marks, config = replace(data.marks, scores=scores), PeopleConfig(comparison_films=most_films)
    people, stars = train_people(replace(data, marks=marks), models[1], config=config), models[1]
    profile, own_films = (
        slow_profile(people.comparison_films, stars, marks.take([row])),
        set(marks.take([row]).rated().films),
    )
    slow = np.array([slow_similarity(profile, stars.mean, marks.take([other])) for other in range(150)])
    slow[row] = -1

    matches = match_people(people, stars, marks, np.arange(150), limit=10)

    others = matches.others[row]
    assert len(set(others)) == 10
    assert matches.similarities[row] == pytest.approx(slow[others], abs=ROUNDING)
    assert matches.similarities[row] == pytest.approx(np.sort(slow)[:-11:-1], abs=ROUNDING)
    assert matches.shared[row].tolist() == [len(own_films & set(marks.take([one]).rated().films)) for one in others]


@pytest.mark.parametrize("limit", [0, 1, 7, 90])
@pytest.mark.parametrize("count", [0, 1, 60])
def test_each_user_keeps_what_a_stable_sort_puts_first_but_not_their_own_row(count, limit):
    rng = np.random.default_rng(count)
    values, rows = rng.choice([-1, 0, 0.5, 1], (count, 9)).astype(np.float32), rng.permutation(count).astype(np.int32)
    best = Matches.empty(9, limit)

    _keep_best(
        values,
        rows,
        np.arange(9),
        np.zeros(9, np.int64),
        np.full(9, -np.inf, np.float32),
        best.others,
        best.similarities,
    )

    for user, column in enumerate(values.T):
        ranked = [(rows[at], column[at]) for at in np.argsort(-column, kind="stable") if rows[at] != user]
        kept = list(zip(best.others[user], best.similarities[user], strict=True))
        assert kept == (ranked + [(NOBODY, 0)] * limit)[:limit]


@pytest.mark.parametrize("row", [0, 77, 149])
def test_one_user_gets_the_first_of_what_a_longer_batch_gives_them(data, models, everyone, row):
    alone = match_people(*models, data.marks.take([row]), np.array([row]), limit=10)

    assert alone.others[0].tolist() == everyone.others[row, :10].tolist()
    assert alone.similarities[0] == pytest.approx(everyone.similarities[row, :10], abs=ROUNDING)


def test_threads_do_not_change_the_matches(data, models, everyone):
    threaded = match_people(*models, data.marks, np.arange(150), limit=24, workers=3)

    assert np.array_equal(threaded.others, everyone.others)
    assert np.array_equal(threaded.similarities, everyone.similarities)


def test_comparing_with_given_members_uses_the_same_formula(data, models, everyone):
    similarities, shared = match_with(*models, data.marks.take([5]), data.marks.take(everyone.others[5]))

    assert similarities == pytest.approx(everyone.similarities[5], abs=ROUNDING)
    assert shared.tolist() == everyone.shared[5].tolist()


def test_a_member_without_ratings_is_no_evidence_either_way(data, models):
    others = Marks.stack(history([], []), history([1, 2], [WISH, UNSCORED]))

    similarities, shared = match_with(*models, data.marks.take([5]), others)

    assert similarities.tolist() == shared.tolist() == [0, 0]


def test_only_allowed_people_are_offered_and_a_short_list_is_padded(data, models):
    allowed = np.isin(np.arange(150), [3, 5, 40, 41])

    matches = match_people(*models, data.marks.take([5]), np.array([5]), limit=5, allowed=allowed)

    assert sorted(matches.others[0, :3]) == [3, 40, 41]
    assert matches.others[0, 3:].tolist() == [NOBODY, NOBODY]


def test_a_mask_of_other_people_than_the_models_is_refused(data, models):
    with pytest.raises(ValueError, match="one entry for each of the people"):
        match_people(*models, data.marks.take([5]), np.array([5]), limit=5, allowed=np.ones(151, bool))


def test_reference_raters_are_never_people(data, models):
    people = train_people(replace(data, member_count=4), models[1])

    matches = match_people(people, models[1], data.marks.take([100]), STRANGER, limit=6)

    assert sorted(matches.others[0]) == [NOBODY, NOBODY, 0, 1, 2, 3]


def test_an_empty_history_gets_the_most_active_raters(data, models):
    matches = match_people(*models, history([], []), STRANGER, limit=10)

    assert matches.others[0].tolist() == np.argsort(-data.marks.lengths, kind="stable")[:10].tolist()
    assert not matches.similarities.any()


@pytest.mark.parametrize(
    ("films", "scores", "camp"),
    [([0], [10], 0), ([10], [10], 1), ([0], [1], 1), ([20], [10], 2), ([10, 11, 12], [10, 10, 10], 1)],
)
def test_one_rating_or_identical_ratings_find_the_right_camp(camps, films, scores, camp):
    matches = match_people(*camps, history(films, scores), STRANGER, limit=5)

    assert set(matches.others[0] // 20) == {camp}


def test_people_with_no_film_in_common_are_told_apart_by_predicted_taste(camps):
    others = Marks.stack(history([5, 6, 15, 16], [9, 9, 2, 2]), history([5, 6, 15, 16], [2, 2, 9, 9]))

    similarities, shared = match_with(*camps, history([0, 1, 10, 11], [10, 9, 2, 1]), others)

    assert shared.tolist() == [0, 0]
    assert similarities[0] > 0 > similarities[1]


def test_three_shared_films_show_as_a_modest_match_and_twenty_as_a_good_one(camps):
    few, many = history([0, 1, 10], [10, 10, 1]), history(range(20), [10] * 10 + [1] * 10)

    percents = [match_percent(match_with(*camps, marks, marks)[0][0]) for marks in (few, many)]

    assert 50 < percents[0] < 70 < 85 < percents[1] < 99


def test_the_percentage_rises_from_0_through_50_to_100():
    percents = [match_percent(similarity) for similarity in np.linspace(-1, 1, 201)]

    assert percents == sorted(percents)
    assert (percents[0], percents[100], percents[-1]) == (0, 50, 100)


SMALL_SITES = [np.zeros((0, 0)), np.zeros((0, 3)), [[8]], [[7, 7], [7, 7]], [[8, 0, 0], [0, 6, 0]], [[WISH], [WISH]]]
SMALL_SITES += [grid[grid.any(axis=1)] for grid in (random_grid(np.random.default_rng(n), 7, 6) for n in range(4))]


@pytest.mark.parametrize("grid", SMALL_SITES)
def test_on_a_small_site_everyone_is_offered_everyone_else(grid):
    site = site_of(grid)
    histories, own_rows = Marks.stack(site.marks, history([], [])), np.array([*range(len(grid)), NOBODY])

    matches = match_people(*trained(site), histories, own_rows, limit=10)

    assert (abs(matches.similarities) < 1).all()
    for own_row, others in zip(own_rows, matches.others, strict=True):
        assert sorted(others[others != NOBODY]) == [row for row in range(len(grid)) if row != own_row]


@pytest.mark.parametrize("film", [-1, 120])
def test_comparing_refuses_a_film_that_the_model_lacks_on_either_side(models, film):
    known, unknown = history([3], [8]), history([film], [8])

    for own, other in ((known, unknown), (unknown, known)):
        with pytest.raises(IndexError, match="There are 120 films"):
            match_with(*models, own, other, user_factors=fold_in_users(models[1], known))


@pytest.mark.parametrize("count", [0, 17])
def test_comparing_takes_exactly_one_user(data, models, count):
    with pytest.raises(ValueError, match=f"one row, not {count}"):
        match_with(*models, data.marks.block(0, count), data.marks)
