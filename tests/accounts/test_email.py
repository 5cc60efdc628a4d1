import re

import pytest
from pytest_django.asserts import assertContains, assertNotContains

ADD = {"action_add": "", "email": "mei@example.com"}


@pytest.fixture
def mail_server(settings):
    settings.SENDS_EMAIL, settings.SITE_NAME = True, "Tom & Jerry's"


def test_with_no_mail_server_no_page_asks_for_an_address_or_claims_to_have_sent_anything(client, mei_client):
    pages = [
        client.get("/accounts/signup/"),
        client.get("/accounts/confirm-email/"),
        client.post("/accounts/password/reset/", {"email": "mei@example.com"}, follow=True),
        mei_client.post("/accounts/email/", ADD, follow=True),
    ]
    for page in pages:
        assert page.status_code == 200
        assert not re.search(r'type="email"|\bsent\b|on its way', page.text)


def test_an_address_is_confirmed_by_an_email_that_names_the_site(mei, mei_client, mail_server, mailoutbox):
    assertContains(mei_client.post("/accounts/email/", ADD, follow=True), "has been sent")
    assert "mei on Tom & Jerry's" in mailoutbox[0].body
    link = re.search(r"http://\S+/confirm-email/\S+", mailoutbox[0].body)[0]
    assertContains(mei_client.get(link), "mei@example.com")

    mei_client.post(link)

    mei.refresh_from_db()
    assert mei.email == "mei@example.com"


def test_a_mail_server_that_fails_is_admitted(mei_client, mail_server, monkeypatch):
    def refuse(message):
        raise ConnectionRefusedError

    monkeypatch.setattr("django.core.mail.EmailMessage.send", refuse)
    page = mei_client.post("/accounts/email/", ADD, follow=True)
    assertContains(page, "could not be sent")
    assertNotContains(page, "has been sent")
