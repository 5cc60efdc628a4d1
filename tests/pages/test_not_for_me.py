"""What pages offer: never a film that is "Not for me", and among wishes also those to be seen again."""

import re

import pytest

from moviesite.accounts.services import follow
from moviesite.catalog.models import Film
from moviesite.ratings.services import rate_film, wish_for
from recommender.services.dismissals import hide_film
from tests.api.conftest import Script
from tests.pages.sample_site import SampleSite
from tests.pages.test_every_page import Walker, site_map
from tests.pages.url_map import view_name

METHODS = ["auto", "pearson", "cosine", "item"]
# Pages that answer a question, or show what members did. Any other page, and any new one, counts as offering films.
LOOK_UPS = {"films", "search", "search_suggestions", "top_250", "weekly_chart", "person", "list", "lists"}
RECORDS = {"member", "watched", "wishes", "diary", "member_reviews", "member_lists", "member_charts", "hidden_films"}
RECORDS |= {"edit_favourites", "members", "club_feed", "member_year", "club_year", "wishers"}
RECORDS |= {"screening"}  # Everyone votes on the same ballot, which nobody's private choices may shape.
CLUBS_ACTIVITY = re.compile(r"<h2>The club's activity.*?</section>", re.DOTALL)  # a record too, on the home page


def films_in(text):
    return set(map(int, re.findall(r"/films/(\d+)/", CLUBS_ACTIVITY.sub("", text))))


def test_no_page_offers_a_film_that_is_not_for_me(club, mei, omar):
    site = SampleSite(club)
    site.add_secrets()
    site.mei = mei
    for film, score in ((club.crime[0], 10), (club.crime[1], 9), (club.crime[2], 8), (club.cartoons[0], 2)):
        rate_film(mei, film, score=score)
    follow(mei, omar)
    follow(omar, mei)
    starts = [*site_map(site), club.crime[0].get_absolute_url(), f"/together/?with={omar.username}"]
    starts += [f"/for-you/?method={method}" for method in METHODS]

    def offered(films):
        pages = [page for page in Walker(site, "mei").explore(starts) if page.document]
        return {view_name(page.address) for page in pages if films_in(page.body) & films} - LOOK_UPS - RECORDS

    unseen = Film.objects.filter(pk__in=[film.pk for film in club.crime + club.cartoons]).exclude(marks__member=mei)
    films = {film.pk for film in unseen}
    assert offered(films) >= {"home", "film", "films_for_you", "first_visit", "together"}
    for film in unseen:
        hide_film(mei, film)

    assert offered(films) == set()


def test_the_weekly_shelf_leaves_it_out_and_the_chart_keeps_it(club, mei, mei_client):
    film = Film.objects.create(title_en="This Week")
    for member in club.crime_fans[:3]:
        rate_film(member, film, score=10)
    assert film.pk in films_in(mei_client.get("/").text)

    hide_film(mei, film)

    assert film.pk not in films_in(mei_client.get("/").text)
    assert film.pk in films_in(mei_client.get("/weekly/").text)


def test_the_apis_similar_films_leave_it_out_and_stay_ten(club, mei):
    def similar():
        return [film["id"] for film in Script(mei).read(f"films/{club.crime[0].pk}")["similar"]]

    first = similar()[0]
    hide_film(mei, Film.objects.get(pk=first))

    assert first not in similar()
    assert len(similar()) == 10


@pytest.mark.parametrize("method", METHODS)
def test_the_wish_filter_puts_films_to_see_again_after_unseen_wishes(club, mei, method):
    for film, score in zip(club.crime[:5] + club.cartoons[:2], (8, 10, 9, 9, 10, 2, 3), strict=True):
        rate_film(mei, film, score=score)
    again, unseen = [club.crime[1], club.crime[0]], club.crime[5:]
    for film in again + unseen:
        wish_for(mei, film)

    def suggested(**filters):
        return [
            item["film"]["id"] for item in Script(mei).items("suggestions/films", method=method, limit=50, **filters)
        ]

    *first, better, worse = suggested(wished=True)
    assert set() < set(first) <= {film.pk for film in unseen}
    assert [better, worse] == [film.pk for film in again]
    assert not {better, worse} & {*suggested(), *suggested(wished=True, decade=2010)}
