import datetime
import re

import pytest
from django.core.management import CommandError
from django.db.models import F
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.operations.management.commands import demo
from moviesite.ratings.models import Favourite, FilmList, FilmScore, Mark
from moviesite.ratings.services import rate_film
from moviesite.screenings.clock import run_clock
from moviesite.screenings.models import Screening
from tests.conftest import signed_in

pytestmark = pytest.mark.django_db(transaction=True)


def passwords(result):
    return dict(re.findall(r"username: (\S+) +password: (\S+)", result.out))


def test_the_demo_is_seeded_once_and_prints_new_passwords_that_work(run, client):
    first = passwords(run("demo", "--no-serve"))
    counts = Film.objects.count(), Member.objects.count(), Mark.objects.count()
    month = datetime.timedelta(days=30)
    Screening.objects.update(starts=F("starts") - month, vote_closes=F("vote_closes") - month)
    run_clock()
    second = passwords(run("demo", "--no-serve"))

    assert counts == (Film.objects.count(), Member.objects.simulated().count(), Mark.objects.count())
    assert counts[0] >= 6000
    assert first["rock"] != second["rock"]
    home = client.post("/accounts/login/", {"login": "rock", "password": second["rock"]}, follow=True)
    assertContains(home, 'class="reason"', count=10)
    assertContains(home, 'class="person"', count=10)
    assertContains(client.get("/members/rock/"), "simulated")

    past, coming = Screening.objects.past().get(), Screening.objects.coming().get()
    assert coming.is_vote_open
    assert coming.nominations.exclude(approvals=None).count() > 1
    assert past.attendances.exclude(predicted_score=None).count() == 8
    assert past.replies.count() == coming.replies.count() == 5
    assert FilmList.objects.exclude(pinned=None).get().entries.contributed().count() == 3
    assert Favourite.objects.exists()
    assertContains(home, 'unread-count">3<')


def test_the_demo_trains_here_whatever_cluster_is_named(run, settings, monkeypatch):
    schedulers, settings.SCHEDULER = [], "tcp://127.0.0.1:8786"
    monkeypatch.setattr(demo, "seed_demo", lambda: None)
    monkeypatch.setattr(demo, "precompute", lambda report: schedulers.append(settings.SCHEDULER))

    run("demo", "--no-serve")

    assert schedulers == [""]


def test_the_demo_refuses_a_real_site(run, mei):
    with pytest.raises(CommandError, match="real members"):
        run("demo", "--no-serve")
    assert not Film.objects.exists()


def test_one_admin_action_removes_the_simulated_members(run):
    run("demo", "--no-serve")
    real, admin = Member.objects.create_user("mei"), Member.objects.get(is_staff=True)
    rate_film(real, Film.objects.first(), score=7)
    films = Film.objects.count()

    signed_in(admin).post("/admin/accounts/member/remove-simulated/")

    assert set(Member.objects.all()) == {real, admin}
    assert not Screening.objects.exists()
    assert (Film.objects.count(), FilmScore.objects.get().mean) == (films, 7)
    assertContains(signed_in(real).get("/"), 'class="reason"', count=10)
