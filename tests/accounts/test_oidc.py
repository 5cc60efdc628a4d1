import time

import httpx
import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.connections import Identity, connect
from moviesite.accounts.models import AccessPolicy, Invitation, Member
from moviesite.config.oidc import from_environment
from moviesite.exports.records import everything
from tests.accounts.provider import SECRET, FakeProvider, signing_key
from tests.conftest import PASSWORD
from tests.fake_server import Reply

START, SIGN_UP, SETTINGS = "/accounts/oidc/", "/accounts/oidc/signup/", "/settings/connected/"


@pytest.fixture
def provider(db, fake_server, settings):
    return FakeProvider(fake_server, settings)


def way_back(client, start=START, **fields):
    leaving = client.post(start, fields)
    return httpx.get(leaving["Refresh"].removeprefix("0; url=")).headers["Location"]


def round_trip(client, start=START, **fields):
    return client.get(way_back(client, start, **fields), follow=True)


def who(client):
    return Member.objects.filter(pk=client.session.get("_auth_user_id")).first()


def test_a_site_without_a_provider_offers_none(db, client):
    assertNotContains(client.get("/accounts/login/"), START)
    assert client.post(START).status_code == 404


@pytest.mark.parametrize("methods", [{}, {"token_endpoint_auth_methods_supported": ["client_secret_post"]}])
def test_a_newcomer_chooses_a_name_and_is_never_joined_by_address(provider, client, mei, methods):
    provider.discovery |= methods
    EmailAddress.objects.create(user=mei, email="mei@example.org", verified=True)
    assertContains(round_trip(client), 'value="Lin_Hua"')
    for refused in ("ＭＥＩ", "a b", "..", "x" * 41):
        assertContains(client.post(SIGN_UP, {"username": refused}), "errorlist")
    assert who(client) is None

    assert client.post(SIGN_UP, {"username": "林"}).url == client.post(SIGN_UP, {"username": "林2"}).url
    lin = Member.objects.exclude(pk=mei.pk).get()
    assert (who(client), lin.username, lin.email, lin.has_usable_password()) == (lin, "林", "", False)
    assert everything(lin)["connected_accounts"] == [{"issuer": provider.url, "subject": "7", "name": "Lin Hua@campus"}]
    assert round_trip(again := Client(), next="/lists/").request["PATH_INFO"] == "/lists/"
    assert who(again) == lin


def test_an_invitation_comes_through_the_round_trip_on_a_members_only_site(provider, client, mei):
    AccessPolicy.objects.create(sign_up="invited", visitors_may_read=False, members_may_invite=True)
    invitation = mei.invitations.create()
    assertContains(round_trip(client), "by invitation only")
    assertContains(client.post(SIGN_UP, {"username": "lin"}), "by invitation only")
    assertContains(client.get(f"/accounts/signup/?invitation={invitation.code}"), f'value="{invitation.code}"')

    form = round_trip(client, invitation=invitation.code).redirect_chain[-1][0]
    client.post(form, {"username": "lin"})
    assert Invitation.objects.get(uses=1).guest == who(client) == Member.objects.get(username="lin")
    provider.person = {"sub": "8"}
    assertContains(round_trip(Client(), invitation=invitation.code), "used up")


def test_a_closed_site_lets_in_only_its_active_members(provider, client, mei):
    AccessPolicy.objects.create(sign_up="closed")
    assertContains(round_trip(client), "not taking new members")
    client.post(SIGN_UP, {"username": "lin"})
    assert Member.objects.get() == mei

    connect(mei, Identity("7", ""))
    assert round_trip(client, next="https://elsewhere.example/").redirect_chain == [("/", 302)]
    assert who(client) == mei
    Member.objects.update(is_active=False)
    assertContains(round_trip(other := Client()), "deactivated")
    assert who(other) is None


def test_the_same_subject_at_another_issuer_is_someone_else(provider, client, mei):
    SocialAccount.objects.create(user=mei, provider="https://earlier.example", uid="7")
    assertContains(round_trip(client), "Choose your username")


def test_a_member_connects_with_their_password_and_disconnects(provider, mei, mei_client, omar_client):
    assertContains(mei_client.post(SETTINGS, {"action": "connect", "password": "a guess"}), "errorlist")
    assertContains(round_trip(mei_client, SETTINGS, action="connect", password=PASSWORD), "You can sign in through")
    assertContains(round_trip(omar_client, SETTINGS, action="connect", password=PASSWORD), "another member")
    assert SocialAccount.objects.get().user == mei

    mei_client.post(SETTINGS, {"action": "disconnect"})
    assert not SocialAccount.objects.exists()


def test_an_admin_disconnects_a_member(provider, mei, admin_client):
    connect(mei, Identity("7", ""))
    admin_client.post("/admin/accounts/member/", {"action": "disconnect_accounts", "_selected_action": mei.pk})
    assert not SocialAccount.objects.exists()


def test_a_member_without_a_password_sets_one_before_disconnecting(provider, client):
    round_trip(client)
    client.post(SIGN_UP, {"username": "lin"})
    assertContains(client.post(SETTINGS, {"action": "disconnect"}, follow=True), "Set a password first")
    assert client.get("/accounts/reauthenticate/", follow=True).status_code < 500

    client.post("/accounts/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    client.post(SETTINGS, {"action": "disconnect"})
    assert Member.objects.get().check_password(PASSWORD)
    assert not SocialAccount.objects.exists()


def test_a_member_without_a_password_deletes_their_account(provider, client):
    round_trip(client)
    client.post(SIGN_UP, {"username": "lin"})
    assertContains(client.post("/settings/delete/", {"username": "mei"}), "not your username")
    client.post("/settings/delete/", {"username": "lin"})
    assert (Member.objects.count(), SocialAccount.objects.count()) == (0, 0)


def test_a_way_back_works_once_and_in_one_browser(provider, client, mei):
    connect(mei, Identity("7", ""))
    back = way_back(client)
    assertContains(Client().get(back), "another browser", status_code=400)
    assert [client.get(back).status_code for _twice in range(2)] == [302, 400]


def test_cancelling_at_the_provider_says_so(provider, client):
    assertContains(
        client.get(way_back(client).replace("code=", "error=access_denied&x=")), "cancelled", status_code=403
    )


@pytest.mark.parametrize("claim", [{"iss": "https://other.example"}, {"aud": "other"}, {"exp": 1}, {"sub": "8"}])
def test_a_wrong_id_token_signs_nobody_in(provider, client, mei, claim):
    connect(mei, Identity("7", ""))
    provider.id_claims = claim
    assertContains(round_trip(client), "cannot use", status_code=503)
    assert who(client) is None


@pytest.mark.filterwarnings("ignore:The HMAC key")
@pytest.mark.parametrize(
    ("key", "algorithm", "header", "is_accepted"),
    [
        (signing_key, "RS256", {}, True),
        (signing_key, "PS256", {"kid": "1"}, True),
        (lambda: SECRET, "HS256", {}, True),
        (lambda: signing_key("stranger"), "RS256", {"kid": "1"}, False),
        (signing_key, "RS256", {"kid": "2"}, False),
        (lambda: "another secret", "HS256", {}, False),
        (lambda: None, "none", {"kid": "1"}, False),
    ],
)
def test_only_the_providers_signature_counts(provider, client, mei, key, algorithm, header, is_accepted):
    connect(mei, Identity("7", ""))
    provider.signing = key(), algorithm, header
    assert round_trip(client).status_code == (200 if is_accepted else 503)
    assert (who(client) is not None) == is_accepted


def test_the_providers_clock_may_be_a_little_ahead(provider, client, mei):
    connect(mei, Identity("7", ""))
    provider.id_claims = {"iat": int(time.time()) + 30}
    round_trip(client)
    assert who(client) is not None


@pytest.mark.parametrize("path", ["/.well-known/openid-configuration", "/token", "/userinfo", "/keys"])
@pytest.mark.parametrize("reply", [Reply(hang_up=True), Reply(status=502), Reply("<html>"), Reply([]), Reply({})])
def test_a_provider_that_fails_gives_a_clear_page(provider, client, path, reply):
    back = way_back(client)
    provider.server.on(path, reply)
    assertContains(client.get(back), "The sign-in service", status_code=503)
    assert client.get("/accounts/login/").status_code == 200


@pytest.mark.parametrize("change", [{"issuer": "https://other.example"}, {"token_endpoint": "http://other.example"}])
def test_nobody_is_sent_to_a_provider_that_describes_itself_wrongly(provider, client, change):
    provider.discovery |= change
    assertContains(client.post(START), "cannot use", status_code=503)


@pytest.mark.parametrize(("part", "value"), [("ISSUER", "http://id.example"), ("ISSUER", ""), ("SECRET", "")])
def test_a_wrong_setting_is_named(monkeypatch, part, value):
    for name, good in {"ISSUER": "https://id.example/club/", "CLIENT_ID": "club", "SECRET": "s"}.items():
        monkeypatch.setenv(f"MOVIESITE_OIDC_{name}", good)
    assert from_environment() == ("https://id.example/club", "club", "s", "id.example")
    monkeypatch.setenv(f"MOVIESITE_OIDC_{part}", value)
    with pytest.raises(ImproperlyConfigured, match=f"MOVIESITE_OIDC_{part} is wrong"):
        from_environment()
