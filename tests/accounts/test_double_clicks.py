import datetime
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains

from moviesite.accounts.adapter import AccountAdapter
from moviesite.accounts.models import AccessPolicy, Invitation, Member
from moviesite.accounts.tokens import use_token
from tests.accounts.test_signing_in import NEW_PASSWORD
from tests.tabs import Tab

LIN = {"username": "lin"} | NEW_PASSWORD
SIGN_UP = "/accounts/signup/"


def is_welcomed(response):
    return (response.wsgi_request.path, response.wsgi_request.user.username) == ("/welcome/", "lin")


@pytest.mark.parametrize("sign_up", [AccessPolicy.SignUp.OPEN, AccessPolicy.SignUp.INVITED])
def test_a_second_sign_up_that_missed_the_first_reply_signs_in(db, sign_up):
    AccessPolicy.objects.create(sign_up=sign_up)
    url = f"{SIGN_UP}?invitation={Invitation.objects.create().code}"
    Client().post(url, LIN)
    assert is_welcomed(Client().post(url, LIN, follow=True))


def test_a_second_sign_up_that_got_the_first_replys_cookies_is_no_error(db):
    tab = Tab(Client(enforce_csrf_checks=True), SIGN_UP)
    assert [tab.save(**LIN).url, tab.save(**LIN).url] == ["/welcome/", "/welcome/"]


def test_two_sign_ups_at_the_same_moment_make_one_member(transactional_db, monkeypatch):
    both_checked, save_user = Barrier(2, timeout=20), AccountAdapter.save_user

    def save_together(*args, **kwargs):
        both_checked.wait()
        return save_user(*args, **kwargs)

    def sign_up(_):
        client = Client()
        response = client.post(SIGN_UP, LIN)
        response = client.post(response.url, LIN) if response.status_code == 307 else response
        signed_in_as = client.session["_auth_user_id"]
        connection.close()
        return response.url, int(signed_in_as)

    monkeypatch.setattr(AccountAdapter, "save_user", save_together)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(sign_up, range(2))) == [("/welcome/", Member.objects.get().pk)] * 2


def test_the_form_signs_nobody_else_in(db):
    Client().post(SIGN_UP, LIN)
    assertContains(Client().post(SIGN_UP, LIN | dict.fromkeys(NEW_PASSWORD, "someone else's words")), "is taken")
    assert Client(enforce_csrf_checks=True).post(SIGN_UP, LIN).status_code == 403
    Member.objects.update(date_joined=timezone.now() - datetime.timedelta(hours=1))
    assertContains(Client().post(SIGN_UP, LIN), "is taken")


def test_both_clicks_on_make_a_token_show_the_same_working_secret(mei, mei_client):
    tab = Tab(mei_client, "/settings/tokens/")
    first, second = (tab.save(name="Laptop").context["secret"] for _ in range(2))
    assert first == second
    assert use_token(second, in_production=True) == mei.tokens.get()


def test_sending_the_form_later_shows_no_old_secret_and_revives_none(mei, mei_client):
    tab = Tab(mei_client, "/settings/tokens/")
    secret = tab.save(name="Laptop").context["secret"]
    assertContains(Tab(mei_client, "/settings/tokens/").save(name="Laptop"), "already have a token")
    mei.tokens.update(created=timezone.now() - datetime.timedelta(minutes=2))
    assertContains(tab.save(name="Laptop"), "already have a token")

    mei.tokens.all().delete()
    tab.save(name="Laptop")

    assert use_token(secret, in_production=True) is None
