from playwright.sync_api import expect

from moviesite.accounts.models import Member
from tests.conftest import PASSWORD


def test_a_double_click_on_sign_up_leads_to_the_first_visit(visit, site):
    page = visit("/accounts/signup/")
    for name, value in {"username": "lin", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.fill(f"[name={name}]", value)

    page.get_by_role("button", name="Sign up").dblclick(delay=10)

    expect(page).to_have_url(f"{site}/welcome/")
    assert Member.objects.count() == 1


def test_an_older_tab_of_settings_keeps_what_a_newer_one_saved(visit, mei):
    Member.objects.update(bio="\nOne\r\nTwo ")
    older, newer = visit("/settings/", mei), visit("/settings/", mei)
    bio = "x\n" * 499 + "xx"
    newer.fill("[name=bio]", bio)
    newer.check("[name=private_by_default]")
    older.fill("[name=display_name]", "Mei")

    for page in (newer, older):
        page.press("[name=display_name]", "Enter")
        expect(page.get_by_text("Your settings are saved.")).to_be_visible()

    assert Member.objects.values_list("bio", "private_by_default", "display_name").get() == (bio, True, "Mei")
