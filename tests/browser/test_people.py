import pytest
from playwright.sync_api import expect

from moviesite.ratings.services import rate_film
from tests.browser.widget import PEOPLE_PANEL, button, first_item, star, toast


@pytest.mark.parametrize(("label", "said"), [("Follow", "You follow"), ("Do not suggest", "will not be suggested")])
def test_acting_on_a_suggested_person_is_announced_and_can_be_undone(visit, club, label, said):
    page = visit("/", club.crime_fans[0])
    person = first_item(page, PEOPLE_PANEL)
    person.get_by_role("button", name=label).click()
    expect(person).to_have_count(0)
    expect(toast(page)).to_contain_text(said)
    button(toast(page), "Undo").press("Enter")
    expect(person).to_have_count(1)


def test_a_comparison_follows_a_rating(visit, mei, omar, film):
    rate_film(omar, film, score=10)
    page = visit("/members/omar/compare/", mei)
    expect(page.locator(".headline")).to_contain_text("0 films in common")
    star(page, 5).click()
    expect(page.locator(".headline")).to_contain_text("1 film in common")
    expect(page.locator("section", has_text="You both love")).to_contain_text(film.title)
