"""Joining through a provider, inviting, and a list that two members edit."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from moviesite.accounts.models import AccessPolicy, Member
from moviesite.ratings import lists, shared_lists
from tests.accounts.provider import FakeProvider
from tests.fake_server import FakeServer, Reply


@pytest.mark.parametrize(("phone", "language"), [(False, "en-GB"), (True, "zh-CN")])
def test_a_friend_is_invited_and_joins_through_a_provider(
    visit, check_page, expect_error, fake_server, settings, mei, phone, language
):
    provider = FakeProvider(fake_server, settings)
    AccessPolicy.objects.create(sign_up="invited", visitors_may_read=False, members_may_invite=True)
    page = visit("/settings/invite/", mei, phone=phone, language=language)
    page.click("[name=latest]")
    link = page.input_value(".invitation [readonly]")
    check_page(page)

    page = visit(link, phone=phone, language=language)
    check_page(page)
    # A campus passes the browser through a host that its discovery document does not name.
    with FakeServer() as campus:
        campus.on("/sso", provider.authorize)
        fake_server.on("/authorize", lambda asked: Reply(status=302, headers={"Location": onward(campus, asked)}))
        page.get_by_role("button", name="校园").click()
        expect(page.locator("[name=username]")).to_have_value("Lin_Hua")
    check_page(page)
    page.click("main [type=submit]")
    page.wait_for_url(lambda url: "/accounts/" not in url)
    assert mei.invitations.get().guest == Member.objects.get(username="Lin_Hua")
    for path in ("/settings/connected/", "/accounts/password/set/", "/settings/delete/"):
        page.goto(path)
        check_page(page)

    expect_error("503")
    fake_server.on("/.well-known/openid-configuration", Reply(hang_up=True))
    page = visit("/accounts/login/", phone=phone, language=language)
    page.get_by_role("button", name="校园").click()
    page.wait_for_url("**/oidc/")
    check_page(page)


def onward(campus, request):
    return f"{campus.url}/sso?{urlencode(request.query)}"


@pytest.mark.parametrize(("phone", "language"), [(False, "en-GB"), (True, "zh-CN")])
def test_an_editor_adds_a_film_and_the_owner_undoes_its_removal(visit, check_page, club, mei, omar, phone, language):
    season = lists.create_list(mei, "Spring season")
    lists.add_film(season, club.cartoons[0], note="To open with")
    shared_lists.set_pinned(mei.lists.all(), pinned=True)
    owner = visit(f"/lists/{season.pk}/editors/", mei, phone=phone, language=language)
    owner.fill("[name=username]", "omar")
    owner.press("[name=username]", "Enter")
    expect(owner.locator(".editors")).to_contain_text("omar")
    check_page(owner)

    heist = club.crime[0]
    editor = visit(f"/lists/{season.pk}/?q=AA Heist", omar, phone=phone, language=language)
    editor.click(f"#add-{heist.pk}")
    expect(editor.locator(".added-by").nth(1)).to_contain_text("omar")
    check_page(editor)

    owner.goto(season.get_absolute_url())
    owner.click(f"#edit-{heist.pk}")
    owner.locator("details[open] [value=remove]").click()
    owner.locator("form:has([name=copy]) button").click()
    expect(owner.locator(".added-by").nth(1)).to_contain_text("omar")
    owner.goto("/")
    expect(owner.locator("#pinned-lists")).to_contain_text("Spring season")
    check_page(owner)
