import datetime
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.adapter import AccountAdapter
from moviesite.accounts.models import AccessPolicy, Invitation, Member
from tests.accounts.test_signing_in import NEW_PASSWORD
from tests.conftest import PASSWORD

pytestmark = pytest.mark.django_db


def signs_up(username, code=""):
    response = Client().post(f"/accounts/signup/?invitation={code}", {"username": username} | NEW_PASSWORD)
    assert Member.objects.filter(username=username).exists() == (response.status_code == 302)
    return response.status_code == 302


@pytest.fixture
def invitation():
    AccessPolicy.objects.create(sign_up="invited")
    return Invitation.objects.create(max_uses=2)


@pytest.fixture
def closed_to_visitors():
    AccessPolicy.objects.create(visitors_may_read=False)


def test_the_operator_closes_signing_up_in_the_admin(client, admin_client):
    assertContains(client.get("/accounts/login/"), "/accounts/signup/")
    page = admin_client.get("/admin/accounts/accesspolicy/").url

    admin_client.post(page, {"sign_up": "invited", "visitors_may_read": "on"})
    admin_client.post(page, {"sign_up": "closed", "visitors_may_read": "on"})

    assert AccessPolicy.objects.get().sign_up == "closed"
    assert not signs_up("lin", Invitation.objects.create().code)
    assertNotContains(client.get("/accounts/login/"), "/accounts/signup/")


def test_the_admin_shows_a_new_invitations_link(admin_client):
    fields = {"max_uses": 3, "expires_0": "2099-01-01", "expires_1": "12:00"}
    page = admin_client.post("/admin/accounts/invitation/add/", fields, follow=True)
    assertContains(page, f"http://testserver/accounts/signup/?invitation={Invitation.objects.get().code}")
    assertContains(page, "Invitations count only while")


def test_an_invitation_admits_as_many_as_it_says(invitation):
    assert [signs_up(name, invitation.code) for name in ("ana", "bo", "cy")] == [True, True, False]


@pytest.mark.parametrize("code", ["", "wrong", "%00"])
def test_nobody_joins_without_the_link(invitation, code):
    assert not signs_up("lin", code)


def test_an_expired_invitation_says_so(client, invitation):
    Invitation.objects.update(expires=timezone.now() - datetime.timedelta(seconds=1))
    assert not signs_up("lin", invitation.code)
    assertContains(client.get("/accounts/signup/", {"invitation": invitation.code}), "has expired")


def test_a_mistake_in_the_form_costs_no_use(invitation):
    assert not signs_up("two words", invitation.code)
    assert Invitation.objects.get().uses == 0


@pytest.mark.django_db(transaction=True)
def test_two_people_at_once_cannot_both_take_the_last_place(invitation, monkeypatch):
    Invitation.objects.update(uses=1)
    both_were_let_in, new_user = Barrier(2, timeout=20), AccountAdapter.new_user

    def meet_before_saving(adapter, request):
        both_were_let_in.wait()
        return new_user(adapter, request)

    def join(name):
        try:
            return signs_up(name, invitation.code)
        finally:
            connection.close()

    monkeypatch.setattr(AccountAdapter, "new_user", meet_before_saving)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(join, ["ana", "bo"])) == [False, True]


@pytest.mark.usefixtures("closed_to_visitors")
class TestWhenVisitorsMayNotRead:
    @pytest.mark.parametrize("path", ["/", "/films/", "/members/mei/", "/members/", "/search/", "/added/later/"])
    def test_a_page_asks_them_to_sign_in(self, client, mei, path):
        assert client.get(path).url == f"/accounts/login/?next={path}"

    @pytest.mark.parametrize(
        "path", ["/accounts/login/", "/accounts/signup/", "/accounts/password/reset/", "/static/css/base.css"]
    )
    def test_the_ways_in_stay_open(self, client, path):
        assert client.head(path).status_code == 200

    def test_they_can_switch_language(self, client):
        client.post("/language/", {"language": "zh-hans"})
        assertContains(client.get("/accounts/login/"), '<html lang="zh-hans">')

    def test_a_member_reads_as_before(self, mei_client):
        assert mei_client.get("/films/").status_code == 200

    def test_a_star_click_is_answered_and_waits_for_them(self, client, mei, film):
        click = client.post(f"/films/{film.pk}/mark/", {"action": "rate", "score": 7}, headers={"HX-Request": "true"})
        client.post("/accounts/login/", {"login": "mei", "password": PASSWORD})
        assert (click.status_code, mei.marks.get().score) == (401, 7)
