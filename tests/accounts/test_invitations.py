import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.invitations import LINKS_A_WEEK
from moviesite.accounts.models import AccessPolicy, Invitation, Member
from moviesite.operations.first_admin import issue_path
from tests.conftest import PASSWORD

PAGE = "/settings/invite/"


@pytest.fixture
def allowed(db):
    return AccessPolicy.objects.create(pk=AccessPolicy.ONLY_ROW, sign_up="invited", members_may_invite=True)


def make_link(client):
    client.post(PAGE, {"latest": client.get(PAGE).context["latest"]})
    return client.get(PAGE).context["links"][-1][1]


def joins(link, username, **environ):
    Client(**environ).post(link, {"username": username, "password1": PASSWORD, "password2": PASSWORD})
    return Member.objects.filter(username=username).exists()


def test_members_cannot_invite_by_default(mei_client):
    AccessPolicy.objects.create(sign_up="invited")
    mei_client.post(PAGE)
    assert not Invitation.objects.exists()
    assertNotContains(mei_client.get("/settings/"), PAGE)


def test_a_link_lets_one_person_in_and_the_admin_sees_who_invited(allowed, mei_client, admin_client):
    link = make_link(mei_client)
    assert [joins(link, "lin"), joins(link, "kim")] == [True, False]
    assertContains(mei_client.get(PAGE), "/members/lin/")
    listing = admin_client.get("/admin/accounts/invitation/?q=lin")
    assertContains(listing, '<td class="field-inviter nowrap">mei</td><td class="field-guest nowrap">lin</td>')


def test_links_are_bounded_and_a_form_sent_twice_makes_one(allowed, mei_client):
    for _twice in range(2):
        mei_client.post(PAGE, {"latest": 0})
    assert Invitation.objects.count() == 1
    assert joins(make_link(mei_client), "lin")
    for _more in range(LINKS_A_WEEK):
        make_link(mei_client)
    mei_client.post(PAGE, {"revoke": Invitation.objects.get(uses=1).pk})
    assert Invitation.objects.count() == LINKS_A_WEEK


def test_only_its_maker_revokes_a_link(allowed, mei_client, omar_client):
    link, revoking = make_link(mei_client), {"revoke": Invitation.objects.get().pk}
    omar_client.post(PAGE, revoking)
    assert Invitation.objects.usable().exists()
    mei_client.post(PAGE, revoking)
    assert not joins(link, "lin")


def test_links_die_with_their_maker_and_with_the_switch(allowed, mei_client, omar_client, admin_client):
    meis, omars, admins = make_link(mei_client), make_link(omar_client), Invitation.objects.create()
    Member.objects.filter(username="mei").update(is_active=False)
    assert not joins(meis, "lin")

    for switch in ({}, {"members_may_invite": "on"}):
        admin_client.post("/admin/setup/", {"action": "save", "sign_up": "invited"} | switch)
        assert AccessPolicy.current().members_may_invite == bool(switch)
        assert not joins(omars, "lin")
    assert joins(f"/accounts/signup/?invitation={admins.code}", "lin")


@pytest.mark.parametrize(("url", "is_open"), [("http://films.example", False), ("http://localhost", True), ("", True)])
def test_a_new_public_site_waits_for_its_admin(db, settings, url, is_open):
    settings.PUBLIC_URL = url
    assert issue_path()
    assert joins("/accounts/signup/", "lin", **{"moviesite.production": True}) == is_open


def test_a_public_site_with_an_admin_from_the_command_line_starts_open(admin_user, settings):
    settings.PUBLIC_URL = "http://films.example"
    assert joins("/accounts/signup/", "lin", **{"moviesite.production": True})
