import re

import pytest
from django.test import Client
from pytest_django.asserts import assertContains

from moviesite.accounts.models import Member
from tests.conftest import PASSWORD

NEW_PASSWORD = {"password1": "another long password", "password2": "another long password"}
PRODUCTION = {"moviesite.production": True}


def signs_in(username, password, **environ):
    client = Client(**environ)
    client.post("/accounts/login/", {"login": username, "password": password})
    return "_auth_user_id" in client.session


def use_reset_link(link):
    client = Client()
    client.post(client.get(link).get("Location", link), NEW_PASSWORD)


@pytest.mark.parametrize("username", ["newcomer", "小美"])
def test_signing_up_needs_no_email_and_leads_to_the_first_visit(client, db, username):
    assert client.post("/accounts/signup/", {"username": username} | NEW_PASSWORD).url == "/welcome/"
    assert client.get(Member.objects.get().get_absolute_url()).status_code == 200


@pytest.mark.parametrize("username", ["MEI", "..", "a/b", "two words", "x" * 41])
def test_a_taken_or_unusable_name_is_refused(client, mei, username):
    assertContains(client.post("/accounts/signup/", {"username": username} | NEW_PASSWORD), "errorlist")
    assert Member.objects.count() == 1


def test_a_member_changes_their_password(mei_client):
    mei_client.post("/accounts/password/change/", {"oldpassword": PASSWORD} | NEW_PASSWORD)
    assert signs_in("mei", NEW_PASSWORD["password1"])
    assert not signs_in("mei", PASSWORD)


def test_guessing_a_password_is_cut_short(mei):
    for _ in range(6):
        signs_in("mei", "a guess")
    assert not signs_in("mei", PASSWORD)


def test_with_no_mail_server_an_admin_issues_a_link_that_works_once(client, admin_client, mei):
    assertContains(client.get("/accounts/password/reset/"), "Ask its admin")
    page = admin_client.post("/admin/accounts/member/", {"action": "issue_reset_links", "_selected_action": mei.pk})
    link = re.search(r"<code>(.+)</code>", page.text)[1]

    use_reset_link(link)

    assert signs_in("mei", NEW_PASSWORD["password1"])
    assertContains(client.get(link), "has already been used")


def test_with_a_mail_server_a_member_resets_their_own_password(client, mei, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    Member.objects.update(email="mei@example.com")
    mei.emailaddress_set.create(email="mei@example.com", verified=True, primary=True)
    assertContains(client.get("/accounts/password/reset/"), 'name="email"')
    client.post("/accounts/password/reset/", {"email": "mei@example.com"})

    use_reset_link(re.search(r"http://\S+/key/\S+", mailoutbox[0].body)[0])

    assert signs_in("mei", NEW_PASSWORD["password1"])


def test_a_demo_account_works_only_outside_production(mei, mei_client):
    assert signs_in("mei", PASSWORD, **PRODUCTION)
    Member.objects.update(origin=Member.Origin.SIMULATED)
    assert signs_in("mei", PASSWORD)
    assert not signs_in("mei", PASSWORD, **PRODUCTION)
    assert mei_client.get("/settings/", **PRODUCTION).status_code == 302


def test_the_admin_signs_in_through_the_same_guarded_page(client, db):
    assert client.get("/admin/login/").url.startswith("/accounts/login/")
