from django.contrib.auth.hashers import get_hasher
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.services import password_reset_path
from moviesite.accounts.tokens import MAX_TOKENS, make_token, use_token
from tests.conftest import PASSWORD

PAGE = "/settings/tokens/"
NEW_PASSWORD = dict.fromkeys(["password1", "password2"], "quiet river stone")


def test_a_secret_is_shown_once_and_never_stored(mei_client, mei):
    made = mei_client.post(PAGE, {"name": "Laptop", "read_only": "on"})
    secret = made.context["secret"]

    assertContains(made, secret)
    assert "no-store" in made["Cache-Control"]
    assertNotContains(mei_client.get(PAGE), secret)
    assert secret[4:] not in str(mei.tokens.values().get())
    assert use_token(secret, in_production=True).read_only


def test_the_list_shows_the_last_use(mei_client, mei):
    secret = make_token(mei, "Laptop")
    assertContains(mei_client.get(PAGE), "Never used")

    use_token(secret, in_production=True)

    assertContains(mei_client.get(PAGE), "Last used")


def test_only_its_owner_sees_and_revokes_a_token(mei_client, omar_client, mei):
    make_token(mei, "Laptop")
    fields = {"token": mei.tokens.get().pk}

    assertNotContains(omar_client.post(f"{PAGE}revoke/", fields, follow=True), "Laptop")
    assert mei.tokens.exists()
    mei_client.post(f"{PAGE}revoke/", fields)
    assert not mei.tokens.exists()


def test_a_repeated_name_and_one_token_too_many_are_refused(mei_client, mei):
    for number in range(MAX_TOKENS):
        make_token(mei, str(number))

    assertContains(mei_client.post(PAGE, {"name": "0"}), "already have a token with this name")
    assertContains(mei_client.post(PAGE, {"name": "more"}), "Revoke one first")
    assert mei.tokens.count() == MAX_TOKENS


def test_changing_a_password_revokes_its_owners_tokens(mei_client, mei, omar):
    hers, his = make_token(mei, "Laptop"), make_token(omar, "Laptop")

    mei_client.post(reverse("account_change_password"), {"oldpassword": PASSWORD, **NEW_PASSWORD})

    assert use_token(hers, in_production=True) is None
    assert use_token(his, in_production=True).member == omar


def test_resetting_a_password_revokes_tokens(client, mei):
    make_token(mei, "Laptop")

    client.post(client.get(password_reset_path(mei)).url, NEW_PASSWORD)

    assert not mei.tokens.exists()


def test_a_stronger_hash_of_the_same_password_keeps_tokens(mei, monkeypatch):
    make_token(mei, "Laptop")
    old_hash = mei.password
    monkeypatch.setattr(type(get_hasher()), "must_update", lambda self, encoded: True)

    assert mei.check_password(PASSWORD)

    assert mei.password != old_hash
    assert mei.tokens.exists()
