import datetime

import pytest
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.screenings import planning
from moviesite.screenings.signals import news

DAY = datetime.timedelta(days=1)


def propose(host, **details):
    usual = {
        "starts": timezone.now().replace(second=0, microsecond=0) + 7 * DAY,
        "zone": "Asia/Shanghai",
        "place": "12 Elm Street",
    }
    return planning.propose(host, **usual | details)


@pytest.fixture
def told():
    """The news so far, as each one's kind and the usernames that it concerns."""
    sent = []

    def note(kind, member_ids, **kwargs):
        sent.append((kind, sorted(Member.objects.filter(pk__in=member_ids).values_list("username", flat=True))))

    news.connect(note)
    yield sent
    news.disconnect(note)


@pytest.fixture(autouse=True)
def _sessions_outlast_the_moved_clock(settings):
    settings.SESSION_COOKIE_AGE = (3650 * DAY).total_seconds()


@pytest.fixture
def move_clock_to(monkeypatch):
    return lambda moment: monkeypatch.setattr(timezone, "now", lambda: moment)


@pytest.fixture
def ana(db):
    return Member.objects.create_user("ana")


@pytest.fixture
def bo(db):
    return Member.objects.create_user("bo")
