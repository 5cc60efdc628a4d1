from playwright.sync_api import expect

from moviesite.catalog.models import Film
from moviesite.ratings.services import rate_film


def test_filters_apply_in_place_and_their_stars_stand_apart_from_mine(visit, check_page, mei, omar, film):
    rate_film(mei, film, score=9)
    rate_film(mei, Film.objects.create(title_en="Alpha"), score=2)
    page = visit("/members/mei/watched/", omar, phone=True)

    page.get_by_label("Ratings").select_option("9")
    expect(page.locator(".rows .title a")).to_have_text([film.title])
    page.get_by_role("radio", name="2 stars").tap()

    expect(page.locator(".mark")).to_have_attribute("data-score", "4")
    expect(page.locator(".said").get_by_role("img", name="4.5 stars")).to_be_visible()
    assert "score=9" in page.url
    check_page(page)
