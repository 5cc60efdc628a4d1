import datetime

import pytest
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.conversation.notifications import notification_ids, unread_count, with_details
from moviesite.conversation.wording import describe
from moviesite.ratings.lists import create_list
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review
from moviesite.screenings.models import Screening


@pytest.fixture
def ming(db):
    return Member.objects.create_user("小明")


@pytest.fixture
def review(mei, film):
    return add_review(rate_film(mei, film, score=9), "Stairs, and rain")


@pytest.fixture
def film_list(mei, film):
    return create_list(mei, "Rainy films", film=film)


@pytest.fixture
def screening(mei, film):
    starts = timezone.now() + datetime.timedelta(days=3)
    return Screening.objects.create(host=mei, film=film, starts=starts, zone="Asia/Shanghai", place="Room 101")


@pytest.fixture(params=["review", "film_list", "screening"])
def subject(request):
    return request.getfixturevalue(request.param)


def told(member):
    """What their notifications page says. The top bar must agree with it."""
    found = list(with_details(notification_ids(member)))
    assert unread_count(member) == sum(not one.is_read for one in found)
    return [describe(one).title for one in found]
