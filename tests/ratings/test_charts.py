import time

import numpy as np
import pytest
from django.db.models import Avg, Count, Sum

from moviesite.accounts.models import Member
from moviesite.catalog.models import Genre
from moviesite.ratings import charts
from moviesite.ratings.charts import top_films, weekly_chart
from moviesite.ratings.dates import DAY, WEEK
from moviesite.ratings.explore import Order, Selection
from moviesite.ratings.models import FilmScore, Mark, SiteTotal
from moviesite.ratings.scores import PRIOR_TOLERANCE, score_box
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from tests.ratings.crowd import add_reference, rated_film

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("usual", "good"), [(1, 3), (6, 8), (9, 10)])
def test_one_five_star_vote_tops_no_chart_whatever_the_site_usually_gives(mei, usual, good):
    now = int(time.time())
    rated_film("Usual", [usual] * 20, moment=now)
    best = rated_film("Good", [good] * 20, moment=now)
    lone = rated_film("Lone", [10], moment=now)

    for chart in (top_films(), [place.film_id for place in weekly_chart()], Selection(mei).film_ids(Order.BEST, 9)):
        assert chart[0] == best.pk
        assert lone.pk not in chart


def test_on_a_harsh_site_having_few_ratings_is_no_advantage():
    few, many, poor = rated_film("Few", [2] * 3), rated_film("Many", [5] * 30), rated_film("Poor", [1] * 30)
    assert top_films() == [many.pk, few.pk, poor.pk]


def test_a_high_score_from_many_beats_a_perfect_one_from_three():
    perfect, loved = rated_film("Perfect", [10] * 3), rated_film("Loved", [9] * 30)
    rated_film("Dull", [5] * 30)
    assert top_films()[:2] == [loved.pk, perfect.pk]


def test_private_and_reference_ratings_enter_no_chart():
    add_reference({rated_film("Secret", [10] * 5, moment=int(time.time()), private=True): [10] * 9})
    assert (top_films(), weekly_chart()) == ([], [])


def test_the_week_has_only_liked_films_rated_in_the_last_seven_days():
    now = int(time.time())
    fresh = rated_film("Fresh", [8, 9], moment=now - WEEK + 600)
    rated_film("Panned", [2, 2, 2], moment=now)
    for moment in (now - WEEK - 600, None, now + WEEK):
        rated_film("Imported", [10] * 5, moment=moment)
    assert weekly_chart() == [(fresh.pk, 2, 8.5)]


@pytest.mark.parametrize("seed", range(4))
def test_the_weeks_contenders_are_the_most_rated_however_long_ago_each_was_counted(seed, monkeypatch):
    monkeypatch.setattr(charts, "FIRST_COUNTED", 2)
    rng, now = np.random.default_rng(seed), int(time.time())
    for number in range(45):
        scores = rng.integers(3, 11, rng.integers(1, 12)).tolist()
        rated_film(f"Film {number}", scores, moment=now - int(rng.integers(8)) * DAY - 60)

    for later in now, now + 3 * DAY, now + 6 * DAY:
        monkeypatch.setattr(time, "time", lambda later=later: later)
        week = Mark.objects.filter(moment__gte=later - WEEK).values_list("film").annotate(Count("pk"), Avg("score"))
        liked = [place for place in week if place[1] >= 2 and place[2] >= 6]
        expected = sorted(liked, key=lambda place: (-place[1], -place[2], place[0]))[:20]
        assert [place[:2] for place in charts.weekly_contenders(6)] == [place[:2] for place in expected]


def test_totals_and_standings_follow_any_run_of_changes():
    rng, films = np.random.default_rng(0), [rated_film(f"Film {number}", [7]) for number in range(5)]
    members = [Member.objects.create_user(f"member{number}") for number in range(6)]
    for step in range(80):
        member, film, action = rng.choice(members), rng.choice(films), rng.integers(5)
        if step == 60:
            films.pop().delete()
        elif action == 0:
            remove_mark(member, film)
        elif action == 1:
            set_privacy(member, film, private=bool(rng.integers(2)))
        else:
            rate_film(member, film, score=int(rng.integers(1, 11)))
        total, true = SiteTotal.objects.get(), Mark.objects.public().aggregate(n=Count("score"), sum=Sum("score"))
        assert (total.count, total.points) == (true["n"], true["sum"])
    rate_film(Member.objects.create_user("last"), films[0], score=5)
    prior = SiteTotal.objects.get().prior
    assert prior == pytest.approx(Mark.objects.public().aggregate(mean=Avg("score"))["mean"], abs=PRIOR_TOLERANCE)
    for score in FilmScore.objects.all():
        assert score.bayesian_mean == pytest.approx((score.count * score.mean + 10 * prior) / (score.count + 10))


def test_a_films_place_in_its_genre_follows_changes_of_genre():
    drama, films = Genre.objects.create(name_en="Drama"), [rated_film("A", [score] * 3) for score in range(1, 11)]
    drama.films.add(*films)
    assert score_box(films[7]).better_than == [(70, drama)]
    films[0].genres.clear()
    assert score_box(films[7]).better_than == []
