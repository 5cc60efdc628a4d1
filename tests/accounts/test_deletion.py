import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.sessions.models import Session
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.ratings.models import FilmScore, Report
from moviesite.ratings.services import rate_film
from moviesite.ratings.undo import undoable
from moviesite.ratings.writing import add_review
from recommender.services.dismissals import dismiss, hide_film
from recommender.services.schedule import is_precompute_due
from recommender.services.trained import models_folder, stored_model
from recommender.services.training import precompute
from tests.conftest import PASSWORD, signed_in


def leave(member):
    return signed_in(member).post("/settings/delete/", {"password": PASSWORD})


def row_counts():
    return {model: model.objects.count() for model in apps.get_models() if model is not LogEntry}


def test_a_wrong_password_deletes_nothing(mei_client):
    assertContains(mei_client.post("/settings/delete/", {"password": "a guess"}), "errorlist")
    assert Member.objects.exists()


@pytest.mark.parametrize("by_admin", [False, True])
def test_no_row_of_a_deleted_member_is_left(omar, omar_client, film, admin_user, admin_client, by_admin):
    omars = add_review(rate_film(omar, film, score=4), "Slow")
    before = row_counts()
    lin = Member.objects.create_user("lin", password=PASSWORD)
    mark = rate_film(lin, film, score=10)
    mark.tags.create(name="rain", key="rain")
    mark.viewings.create(date="2020-01-01")
    add_review(mark, "Rain").votes.create(member=omar)
    omars.votes.create(member=lin)
    with undoable(lin, film):
        rate_film(lin, film, score=9)
    film_list = lin.lists.create(name="Lin's best")
    film_list.entries.create(film=film, position=1)
    follow(lin, omar)
    follow(omar, lin)
    block(lin, admin_user)
    dismiss(omar, lin)
    hide_film(lin, film)
    Report.objects.create(reporter=lin, member=omar, review=omars)
    Report.objects.create(reporter=omar, member=lin, film_list=film_list)
    EmailAddress.objects.create(user=lin, email="lin@example.com")
    signed_in(lin)
    for logged in (lin, mark, film_list, omars):
        LogEntry.objects.log_actions(admin_user.pk, [logged], CHANGE)
    LogEntry.objects.log_actions(admin_user.pk, [lin.marks.model(pk=999, member=lin, film=film)], CHANGE)

    if by_admin:
        admin_client.post(f"/admin/accounts/member/{lin.pk}/delete/", {"post": "yes"})
    else:
        leave(lin)

    assert row_counts() == before
    assert set(LogEntry.objects.values_list("object_repr", flat=True)) == {"—", str(omars)}
    assert FilmScore.objects.values_list("count", "mean").get() == (1, 4)
    assert Session.objects.filter(pk=omar_client.session.session_key).exists()


def test_the_last_admin_cannot_leave(mei, omar):
    Member.objects.update(is_staff=True, is_superuser=True)
    leave(omar)
    Member.objects.create_superuser("demo-admin", origin=Member.Origin.SIMULATED)
    Member.objects.create_user("helper", is_staff=True)

    assertContains(leave(mei), "last admin")
    assert list(Member.objects.filter(username__in=["mei", "omar"])) == [mei]


@pytest.mark.parametrize("private", [False, True])
def test_the_next_precompute_leaves_nothing_of_them_in_the_model_folder(club, mei, private):
    def size():
        return sum(path.stat().st_size for path in models_folder().rglob("*.npy"))

    size_without_them = size()
    for film in club.crime[:8]:
        rate_film(mei, film, score=9, private=private)
    precompute(workers=1)
    assert mei.pk in stored_model().panels.member_ids

    leave(mei)
    assert is_precompute_due()
    precompute(workers=1)

    trained = stored_model()
    assert mei.pk not in {*trained.panels.member_ids, *trained.people_ids, *trained.snapshot.counts.member_ids}
    assert size() == size_without_them
