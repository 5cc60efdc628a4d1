import re
from datetime import date

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from moviesite.accounts.services import block
from moviesite.catalog.models import Film, Genre
from moviesite.ratings import lists
from moviesite.ratings.services import change_tags, rate_film
from moviesite.ratings.writing import add_review

TABS = [f"/members/mei/{tab}" for tab in ("", "watched/", "wishes/", "diary/", "reviews/", "lists/", "charts/")]
CSRF_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"')


def add_mark(member, title, *, year=2000, genre="Drama", tags=(), earlier=(), review="", **fields):
    film = Film.objects.create(title_en=title, year=year)
    film.genres.add(Genre.objects.get_or_create(name_en=genre)[0])
    mark = member.marks.create(film=film, **fields)
    change_tags(mark, add=tags)
    for day in [*earlier, mark.date] if mark.is_watched and mark.date else []:
        mark.viewings.create(date=day)
    if review:
        add_review(mark, review)
    return mark


def add_some_of_everything(member, word, *, private=False, **facts):
    seen = {"score": 7, "date": date(2024, 5, 1), "earlier": [date(2011, 1, 1)]}
    film = add_mark(member, word, review=word, tags=[word], private=private, **seen, **facts).film
    add_mark(member, word, status="wish", tags=[word], private=private, **facts)
    add_mark(member, word, private=private, **facts)
    lists.create_list(member, word, description=word, private=private, film=film)


@pytest.fixture
def marks(mei):
    add_mark(mei, "A", year=1994, score=10, date=date(2024, 3, 1), tags=["Neon"], earlier=[date(2020, 12, 31)])
    add_mark(mei, "B", year=2010, genre="Crime", score=4, date=date(2024, 2, 29), private=True)
    add_mark(mei, "C", year=None, date=date(2024, 3, 31), tags=["neon"])
    add_mark(mei, "D", year=1999, score=7)
    add_mark(mei, "E", status="wish", date=date(2024, 3, 5))


def titles(response):
    return "".join(card.film.title for card in response.context["cards"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "CABD"),
        ("order=earliest", "BACD"),
        ("order=highest", "ADBC"),
        ("order=lowest", "BDAC"),
        ("order=newest", "BDAC"),
        ("order=oldest", "ADBC"),
        ("order=acclaimed", "ADCB"),
        ("score=7", "D"),
        ("score=0", "C"),
        ("decade=1990", "AD"),
        ("tag=NEON", "CA"),
        ("tag=neon&decade=1990", "A"),
        ("private=on", "B"),
        ("score=11&genre=99999999999999999999&decade=x&tag=%00&order=pk&page=x", "CABD"),
    ],
)
def test_watched_films_are_filtered_and_sorted(marks, mei_client, query, expected):
    assert titles(mei_client.get(f"/members/mei/watched/?{query}")) == expected


def test_wishes_and_genres_are_kept_apart(marks, mei_client):
    assert titles(mei_client.get("/members/mei/wishes/")) == "E"
    assert titles(mei_client.get(f"/members/mei/watched/?genre={Genre.objects.get(name_en='Crime').pk}")) == "B"


def diary(client, query=""):
    months = client.get(f"/members/mei/diary/?{query}").context["months"]
    return [
        (f"{month:%Y-%m}", count, [(card.viewing.date.day, card.film.title, card.viewing.is_rewatch) for card in cards])
        for month, count, cards in months
    ]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_diary_has_every_viewing_on_its_own_day_in_any_zone(marks, mei_client, settings, zone):
    settings.TIME_ZONE = zone
    assert diary(mei_client) == [
        ("2024-03", 2, [(31, "C", False), (1, "A", True)]),
        ("2024-02", 1, [(29, "B", False)]),
        ("2020-12", 1, [(31, "A", False)]),
    ]
    assert "1 watched film has no date" in mei_client.get("/members/mei/diary/").text


def test_the_diary_opens_at_a_year_or_a_month(marks, mei_client):
    assert diary(mei_client, "year=2020") == [("2020-12", 1, [(31, "A", False)])]
    assert diary(mei_client, "year=2024&month=2") == [("2024-02", 1, [(29, "B", False)])]
    assert diary(mei_client, "year=99999&month=13") == diary(mei_client)


def test_charts_count_films_and_average_their_stars(marks, mei_client):
    context = mei_client.get("/members/mei/charts/").context

    def bars(name):
        return [(bar.label, bar.films, bar.mean_stars) for bar in context[f"{name}_chart"].bars if bar.films]

    assert bars("ratings") == [("2 stars", 1, None), ("3.5 stars", 1, None), ("5 stars", 1, None)]
    assert bars("genres") == [("Drama", 3, 4.25), ("Crime", 1, 2)]
    assert bars("decades") == [("2010s", 1, 2), ("1990s", 2, 4.25)]
    assert bars("years") == [("2024", 3, None), ("2020", 1, None)]


def test_only_the_owner_gets_private_flags_and_links_to_the_editor(marks, mei_client, omar_client):
    own, theirs = (client.get("/members/mei/watched/").text for client in (mei_client, omar_client))
    assert (own.count("hidden-mark"), own.count("/edit/"), own.count("Your mark")) == (1, 4, 0)
    assert (theirs.count("hidden-mark"), theirs.count("/edit/"), theirs.count("Your mark")) == (0, 0, 3)


def test_private_marks_and_lists_leave_no_trace_for_others(marks, mei, mei_client, omar_client):
    pages = [*TABS, "/members/mei/watched/?private=on", "/members/mei/watched/?tag=secret", "/lists/"]

    def seen_by(*clients):
        return [CSRF_TOKEN.sub("", client.get(page).text) for client in clients for page in pages]

    before = seen_by(Client(), omar_client)
    add_some_of_everything(mei, "secret", private=True, year=1931, genre="Horror")

    assert seen_by(Client(), omar_client) == before
    assert all("secret" in page or "Horror" in page for page in seen_by(mei_client)[: len(TABS)])


def test_a_block_closes_every_tab_both_ways(mei, omar, mei_client, omar_client):
    block(mei, omar)
    assert {omar_client.get(page).status_code for page in TABS} == {403}
    assert {mei_client.get(page.replace("mei", "omar")).status_code for page in TABS} == {403}


@pytest.mark.parametrize("page", [*TABS, "/lists/"])
def test_a_page_has_an_empty_state_and_costs_no_more_queries_when_full(mei, omar_client, page):
    def queries():
        omar_client.get(page)
        with CaptureQueriesContext(connection) as captured:
            response = omar_client.get(page)
        assert 'class="empty"' not in response.text
        assert "<blink>" not in response.text
        return len(captured)

    assert 'class="empty"' in omar_client.get(page).text
    add_some_of_everything(mei, "<blink>", genre="<blink>")
    with_one = queries()
    for number in range(6):
        add_some_of_everything(mei, f"More {number}", genre=f"Genre {number}")
    assert queries() == with_one


def test_a_long_history_can_be_filtered_by_the_same_genres_and_decades(marks, mei_client, monkeypatch):
    def options():
        return sorted(re.findall(r"<option.*?</option>", mei_client.get("/members/mei/watched/").text))

    when_short = options()
    monkeypatch.setattr("moviesite.pages.views.member.LONG_HISTORY", 1)
    assert set(options()) == {*when_short, '<option value="2000">2000s</option>'}


def test_a_film_that_is_wished_for_again_is_both_watched_and_a_wish(mei, mei_client):
    add_mark(mei, "A", wish_again=True, date=date(2024, 3, 2), earlier=[date(2024, 3, 1)])
    assert diary(mei_client) == [("2024-03", 2, [(2, "A", True), (1, "A", False)])]
    assert titles(mei_client.get("/members/mei/wishes/")) == titles(mei_client.get("/members/mei/watched/")) == "A"


def test_a_day_of_rating_is_neither_a_viewing_nor_a_rewatch(mei, mei_client, film):
    rate_film(mei, film, score=8)
    rate_film(mei, add_mark(mei, "A", date=date(2024, 3, 2)).film, score=8)
    entries = [card.viewing for *_, cards in mei_client.get("/members/mei/diary/").context["months"] for card in cards]
    assert [(entry.is_only_marked, entry.is_rewatch) for entry in entries] == [(True, False), (False, False)]
    assert diary(mei_client, "year=2024") == [("2024-03", 1, [(2, "A", False)])]


def test_the_diary_shows_each_review_at_its_viewing(mei, mei_client):
    mark = add_mark(mei, "A", date=date(2024, 3, 2), earlier=[date(2020, 1, 1)], review="In general")
    add_review(mark, "The first time", viewing=date(2020, 1, 1))
    months = mei_client.get("/members/mei/diary/").context["months"]
    assert [[one.text for one in card.reviews] for _, _, (card,) in months] == [["In general"], ["The first time"]]
    assert titles(mei_client.get("/members/mei/reviews/")) == "AA"
