from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from moviesite.catalog.models import Film
from moviesite.screenings.models import Approval, Screening
from tests.screenings.conftest import DAY, propose


def test_quick_votes_all_count_without_a_reload(visit, mei):
    for title in ("First", "Second", "Third"):
        Film.objects.create(title_en=title)
    page = visit(propose(mei).get_absolute_url(), mei)
    page.evaluate("window.stayed = true")

    page.locator("#nominations [value=approve]").evaluate_all("buttons => buttons.forEach((one) => one.click())")

    expect(page.locator("#nominations [value=withdraw]")).to_have_count(3)
    assert Approval.objects.count() == 3
    assert page.evaluate("window.stayed")


def test_one_click_logs_the_viewing_and_the_stars_join_the_rooms(visit, mei, film):
    propose(mei, film=film)
    Screening.objects.update(starts=timezone.now() - DAY)
    page = visit("/", mei, phone=True)

    page.get_by_role("button", name="I was there").click()
    expect(page.get_by_text("How many stars?")).to_be_visible()
    page.wait_for_load_state()
    page.locator("[name=score][value='8']").click()

    expect(page.locator(".room-figures")).to_contain_text("4.0")
    expect(page.get_by_text("How many stars?")).to_be_hidden()


def test_enter_finds_in_the_film_box_and_proposes_elsewhere(visit, mei):
    Film.objects.create(title_en="Heat")
    page = visit(reverse("new_screening"), mei)
    page.locator("[name=starts]").fill(f"{timezone.now() + 3 * DAY:%Y-%m-%dT%H:%M}")
    page.locator("[name=place]").fill("Room 101")
    page.locator(".find-film input").fill("Heat")
    expect(page.locator("#films")).to_contain_text("Heat")

    with page.expect_navigation():
        page.locator(".find-film input").press("Enter")
    assert not Screening.objects.exists()

    page.locator("#films").get_by_label("Heat").check()
    with page.expect_navigation():
        page.locator("[name=place]").press("Enter")
    assert Screening.objects.get().film.title_en == "Heat"
