import re
from collections import Counter
from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise

import numpy as np
import pytest

from moviesite.demo.catalogue import read_demo_films
from moviesite.demo.simulation import simulate_members

FILMS = read_demo_films()
NOW = datetime(2026, 5, 17, 12, tzinfo=UTC)
CRITICS = {"arale", "johnson", "white", "richard", "hillary", "colin", "rock"}


@pytest.fixture(scope="module", params=[0, 1, 2])
def members(request):
    return simulate_members(FILMS, now=NOW, seed=request.param)


@pytest.fixture(scope="module")
def marks(members):
    return [mark for member in members for mark in member.marks]


@pytest.fixture(scope="module")
def scores(members):
    """Members by films, NaN where there is no rating."""
    table = np.full((len(members), len(FILMS)), np.nan)
    for row, member in enumerate(members):
        for mark in member.marks:
            table[row, mark.film] = mark.score or np.nan
    return table


def share_a_taste(first, second):
    return not set(FILMS[first].tastes).isdisjoint(FILMS[second].tastes)


def test_the_seed_alone_decides_the_members():
    first, again, other = (simulate_members(FILMS, now=NOW, count=20, seed=seed) for seed in (5, 5, 6))

    assert first == again
    assert first != other


@pytest.mark.parametrize("count", [0, 1, 320, 800])
def test_members_have_distinct_plain_usernames_and_none_is_a_critic(count):
    members = simulate_members(FILMS[:3], now=NOW, count=count)
    usernames = {member.username for member in members}
    display_names = {member.display_name.lower() for member in members}

    assert len(members) == len(usernames) == len(display_names) == count
    assert all(re.fullmatch(r"[a-z0-9_]{3,30}", username) for username in usernames)
    assert CRITICS.isdisjoint(usernames | display_names)


def test_each_member_marks_15_to_130_films_once_each(members):
    for member in members:
        assert 15 <= len(member.marks) == len({mark.film for mark in member.marks}) <= 130


def test_a_tenth_of_marks_are_wishes_and_a_few_are_unscored(marks):
    assert 0.07 < np.mean([mark.wish for mark in marks]) < 0.13
    assert 0.01 < np.mean([mark.score is None and not mark.wish for mark in marks]) < 0.05
    assert {mark.score for mark in marks if mark.wish} == {None}
    assert {mark.score for mark in marks} <= {None, *range(1, 11)}


def test_every_film_has_eight_ratings_and_a_mean_near_its_quality(scores):
    assert np.isfinite(scores).sum(0).min() >= 8
    assert np.nanmean(scores, 0) == pytest.approx([2 * film.quality for film in FILMS], abs=0.35)


def test_famous_films_are_rated_more_often(scores):
    ratings, fame = np.isfinite(scores).sum(0), np.array([film.fame for film in FILMS])

    assert ratings[fame == 5].mean() > 2 * ratings[fame <= 2].mean()


def test_a_member_who_likes_a_film_tends_to_like_others_of_its_taste(scores):
    surprise = scores - np.nanmean(scores, 0)
    surprise = np.nan_to_num(surprise - np.nanmean(surprise, 1, keepdims=True))
    first, second = np.triu_indices(len(FILMS), 1)
    agreement = (surprise.T @ surprise)[first, second]
    related = np.array([share_a_taste(*pair) for pair in zip(first, second, strict=True)])

    assert (agreement[related] > 0).mean() > (agreement[~related] > 0).mean() + 0.2


def test_members_watch_mostly_within_a_few_tastes(members):
    def share_in_top_three_tastes(films):
        top = {taste for taste, _ in Counter(taste for film in films for taste in film.tastes).most_common(3)}
        return np.mean([not top.isdisjoint(film.tastes) for film in films])

    shares = [share_in_top_three_tastes([FILMS[mark.film] for mark in member.marks]) for member in members]

    assert np.mean(shares) > share_in_top_three_tastes(FILMS) + 0.25


def test_marks_run_oldest_first_over_the_last_three_years(members, marks):
    assert all(one.moment <= other.moment for member in members for one, other in pairwise(member.marks))
    assert timedelta(days=2 * 365) < NOW - min(mark.moment for mark in marks) <= timedelta(days=3 * 365)
    assert max(mark.moment for mark in marks) <= NOW


@pytest.mark.parametrize("now", [NOW, datetime(2010, 1, 1, 9, tzinfo=timezone(timedelta(hours=8)))])
def test_no_film_is_marked_before_its_year_or_after_now(now):
    marks = [mark for member in simulate_members(FILMS, now=now, count=60) for mark in member.marks]

    assert len(marks) >= 60 * 15
    assert all(mark.moment.year >= FILMS[mark.film].year and mark.moment <= now for mark in marks)


def test_marks_come_in_sittings_of_related_films(members):
    steps = [step for member in members for step in pairwise(member.marks)]
    in_a_sitting = np.array([other.moment - one.moment < timedelta(minutes=10) for one, other in steps])
    related = np.array([share_a_taste(one.film, other.film) for one, other in steps])

    assert in_a_sitting.mean() > 0.6
    assert related[in_a_sitting].mean() > 2 * related[~in_a_sitting].mean()


def test_enough_films_are_rated_this_week_to_fill_a_chart(marks):
    this_week = Counter(mark.film for mark in marks if mark.score and NOW - mark.moment < timedelta(days=7))
    counts = sorted(this_week.values(), reverse=True)

    assert counts[9] >= 10
    assert counts[4] > 3 * counts[29]


def test_with_no_films_members_have_no_marks():
    assert [member.marks for member in simulate_members([], now=NOW, count=2)] == [(), ()]


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"now": NOW.replace(tzinfo=None)}, "time zone"), ({"now": NOW, "count": -1}, "-1")]
)
def test_bad_arguments_are_refused_with_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        simulate_members(FILMS, **arguments)
