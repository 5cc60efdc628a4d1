from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.tokens import MAX_TOKENS, make_token, use_token

PAGE = "/settings/tokens/"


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
