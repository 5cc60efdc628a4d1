import datetime
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from icalendar import Calendar
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.accounts.feed_keys import feed_key_of, renew_feed_key
from moviesite.accounts.models import AccessPolicy, Member
from moviesite.catalog.models import Film
from moviesite.config.logs import hide_secrets
from moviesite.ratings.services import rate_film
from moviesite.ratings.writing import add_review
from moviesite.screenings import planning, voting
from moviesite.screenings.attending import answer
from moviesite.screenings.models import Screening
from tests.api.conftest import Script, refusal
from tests.conftest import signed_in
from tests.screenings.conftest import DAY, propose

FEED = "/screenings/calendar.ics"
JSON = "application/json"
NOW = datetime.datetime(2027, 3, 1, tzinfo=datetime.UTC)
FORM = {"starts": "2027-04-02T19:30", "zone": "Europe/London", "place": "Room 1"}


def events(response):
    assert response.status_code == 200
    return Calendar.from_ical(response.content).events


def shown_fields(page):
    """What a browser would send back untouched."""
    form = page.context["form"]
    digests = dict(re.findall(r'name="(initial-\w+)" value="(\w+)"', page.text))
    return {field.name: field.value() or "" for field in form} | digests


def test_a_time_is_read_in_the_screenings_zone_and_shown_in_the_readers_too(mei_client, mei, move_clock_to):
    move_clock_to(NOW)
    Member.objects.update(time_zone="Asia/Shanghai")

    page = mei_client.post("/screenings/new/", FORM, follow=True)

    assert Screening.objects.get().starts == datetime.datetime(2027, 4, 2, 18, 30, tzinfo=datetime.UTC)
    assertContains(page, "Fri 2 Apr, 19:30")
    assertContains(page, "Sat 3 Apr, 02:30 your time")


@pytest.mark.parametrize(
    ("starts", "cause"),
    [("2027-03-28T01:30", "does not exist"), ("2020-01-01T10:00", "next two years"), ("soon", "Write the day")],
)
def test_a_bad_time_is_explained_and_loses_nothing_typed(mei_client, film, move_clock_to, starts, cause):
    move_clock_to(NOW)
    page = mei_client.post("/screenings/new/", FORM | {"starts": starts, "film": film.pk})
    for text in (cause, "Room 1", str(film)):
        assertContains(page, text)


def test_finding_a_film_saves_nothing(mei_client, film, move_clock_to):
    move_clock_to(NOW)
    assertContains(mei_client.post("/screenings/new/", FORM | {"q": "mood", "find": 1}), str(film))
    assert not Screening.objects.exists()


def test_an_older_tab_does_not_undo_the_vote(mei, mei_client, film):
    screening = propose(mei)
    url = f"{screening.get_absolute_url()}edit/"
    fields = shown_fields(mei_client.get(url))
    voting.approve(mei, screening, film)
    voting.close_vote(mei, screening)

    mei_client.post(url, fields | {"place": "Room 2"})

    assert Screening.objects.values_list("film", "place", "starts").get() == (film.pk, "Room 2", screening.starts)


def test_repeating_offers_the_same_evening_a_week_later(mei, omar, omar_client, film):
    first = propose(mei, film=film, limit=8)
    url = f"/screenings/new/?repeat={first.pk}"
    omar_client.post(url, shown_fields(omar_client.get(url)))
    copy = omar.screenings.get()
    assert (copy.starts, copy.place, copy.limit, copy.is_vote_open) == (first.starts + 7 * DAY, first.place, 8, True)


def test_with_no_worker_home_shows_the_winner_and_then_asks_how_it_was(mei, mei_client, film, move_clock_to):
    screening = propose(mei)
    url = screening.get_absolute_url()
    mei_client.post(url, {"action": "approve", "film": film.pk})
    move_clock_to(screening.vote_closes)
    assertContains(mei_client.get("/"), f'<a href="{url}">{film}</a>')

    move_clock_to(screening.starts + DAY)
    assertContains(mei_client.get("/"), "How was In the Mood for Love?")
    assertContains(mei_client.post(url, {"action": "log"}, follow=True), "How many stars?")
    assertNotContains(mei_client.get("/"), "How was")


def test_a_visitor_learns_neither_where_nor_who(client, mei, omar, omar_client, film):
    screening = propose(mei, film=film, link="https://meet.example/hushed", description="Door code 4711")
    answer(omar, screening, coming=True)
    url, private = screening.get_absolute_url(), re.compile("Elm|hushed|4711|omar|/mei/")
    for address in ("/", "/screenings/", url, f"{url}event.ics", FEED, "/api/v1/screenings", f"/api/v1{url[:-1]}"):
        assertContains(page := client.get(address), "In the Mood for Love")
        assert not private.search(page.text), address
    assert len(set(private.findall(omar_client.get(url).text))) == 5


def test_a_calendar_follows_changes_and_keeps_text_as_text(mei, mei_client, film):
    screening = propose(mei, film=film, description="a;b,c\nEND:VEVENT\rBEGIN:VEVENT")
    [before] = events(mei_client.get(f"{screening.get_absolute_url()}event.ics"))
    planning.cancel(mei, screening)
    [after] = events(mei_client.get(FEED))

    assert (before.start, before["location"]) == (screening.starts, "12 Elm Street")
    assert before["description"].startswith("a;b,c\nEND:VEVENT")
    assert (len(before.subcomponents), len(after.subcomponents)) == (1, 0)
    assert (after["uid"], after["status"], after["sequence"]) == (before["uid"], "CANCELLED", 1)


def test_a_closed_sites_feed_needs_the_secret_address(client, mei, mei_client, film):
    AccessPolicy.objects.create(pk=1, visitors_may_read=False)
    propose(mei, film=film)
    page = mei_client.post("/settings/feeds/", {"action": "make"}, follow=True, headers={"Accept-Language": "zh-CN"})
    [(_label, address), *_] = page.context["feeds"]
    mei_client.post("/settings/feeds/", {"action": "make"})

    assert client.get(FEED).status_code == 302
    assert "花样年华" in events(client.get(address))[0]["summary"]
    assert feed_key_of(mei) not in hide_secrets(f"GET {address}")
    assert client.get("/screenings/", {"key": feed_key_of(mei)}).status_code == 302


@pytest.mark.parametrize("how", ["renew", "revoke", "deactivate", "password"])
def test_a_secret_address_ends(client, mei, mei_client, how):
    key = renew_feed_key(mei)
    assert client.get(FEED, {"key": key}).status_code == 200
    if how == "deactivate":
        Member.objects.update(is_active=False)
    elif how == "password":
        mei.set_password("another long password")
        mei.save()
    else:
        mei_client.post("/settings/feeds/", {"action": how})
    assert client.get(FEED, {"key": key}).status_code == 404


def test_a_deactivated_hosts_address_and_notes_are_hidden_until_they_return(mei, omar, omar_client, film):
    screening = propose(mei, film=film, link="https://meet.example/room", description="Ring twice")
    Screening.objects.update(starts=timezone.now() - DAY)
    pages = [screening.get_absolute_url(), "/screenings/past/", FEED, f"/screenings/new/?repeat={screening.pk}"]

    def shown():
        texts = [*(omar_client.get(page).text for page in pages), str(Script(omar).read(f"screenings/{screening.pk}"))]
        return {words for words in ("Elm Street", "meet.example", "Ring twice") if words in "".join(texts)}

    Member.objects.filter(pk=mei.pk).update(is_active=False)
    assert shown() == set()
    Member.objects.update(is_active=True)
    assert len(shown()) == 3


def test_watch_together_takes_a_screenings_audience(club):
    host, *guests = club.crime_fans[:3]
    screening = propose(host)
    for guest in guests:
        answer(guest, screening, coming=True)

    page = signed_in(host).get("/together/", {"screening": screening.pk})

    assertContains(page, "For 3 people")
    assertContains(page, "Nominate")
    assert Script(host).items("suggestions/group", screening=screening.pk)[0]["people"] == 3


def test_an_admins_change_tells_those_who_are_coming(mei, film, told):
    screening, admin = propose(mei, film=film), signed_in(Member.objects.create_superuser("admin"))
    inline = {"nominations-TOTAL_FORMS": 0, "nominations-INITIAL_FORMS": 0}
    admin.post(f"/admin/screenings/screening/{screening.pk}/change/", {"place": "Room 2"} | inline)
    admin.post("/admin/screenings/screening/", {"action": "cancel", "_selected_action": screening.pk})
    assert told[1:] == [("changed", ["mei"]), ("cancelled", ["mei"])]


def test_an_evening_through_the_api(mei, omar, film, move_clock_to):
    move_clock_to(NOW)
    host, guest = Script(mei), Script(omar)
    body = {"starts": "2027-03-05T19:30:00+08:00", "zone": "Asia/Shanghai", "place": "Room 1", "limit": 1}
    made = host.post("/api/v1/screenings", body, JSON).json()
    url = f"/api/v1/screenings/{made['id']}"
    assert made["starts"] == body["starts"]
    assert guest.put(f"{url}/answer", {"coming": True}, JSON).json()["answer"] == "waiting"
    assert refusal(guest.patch(url, {"limit": 2}, JSON)) == (409, "conflict")
    assert refusal(host.patch(url, {"zone": "Nowhere"}, JSON)) == (409, "conflict", "zone")
    assert host.patch(url, {"limit": 2}, JSON).json()["coming_count"] == 2
    assert guest.put(f"{url}/votes/{film.pk}").json()["nominations"][0]["votes"] == 1
    assert guest.delete(f"{url}/votes/{film.pk}").json()["nominations"][0]["votes"] == 0
    assert host.post(f"{url}/close-vote").json()["film"]["id"] == film.pk

    move_clock_to(NOW + 6 * DAY)
    guest.put(f"{url}/viewing")
    guest.save(film, stars=4.5, review="Lovely")
    assert host.get(url).json()["reviews"][0]["text"] == "Lovely"
    assert [one["stars"] for one in host.items("screenings", when="past")] == [4.5]
    copy = guest.post(f"{url}/repeat").json()
    assert copy["starts"] == "2027-03-12T19:30:00+08:00"
    assert guest.post(f"/api/v1/screenings/{copy['id']}/cancel").json()["cancelled"]
    assert host.items("screenings") == []


def test_more_screenings_guests_and_votes_cost_no_more_queries(mei, mei_client, film):
    vote, past, script = propose(mei), propose(mei, film=film), Script(mei)
    pages = ["/screenings/", "/screenings/past/", FEED, vote.get_absolute_url(), past.get_absolute_url()]
    requests = [(mei_client, page) for page in pages] + [(script, "/api/v1/screenings?when=past")]
    requests += [(script, f"/api/v1/screenings/{one.pk}") for one in (vote, past)]

    def add_rows(numbers):
        for number in numbers:
            guest, other = Member.objects.create_user(f"guest{number}"), Film.objects.create(title_en=f"No. {number}")
            shown = propose(guest, film=other)
            propose(guest)
            voting.approve(guest, vote, other)
            for screening in (vote, past):
                answer(guest, screening, coming=True)
            add_review(rate_film(guest, film, score=8), "Lovely")
            Screening.objects.filter(pk__in=[shown.pk, past.pk]).update(starts=timezone.now() - DAY)

    def cost(client, address):
        client.get(address)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        return len(queries)

    add_rows([0])
    few = [cost(*request) for request in requests]
    add_rows(range(1, 4))

    assert [cost(*request) for request in requests] == few
    assertContains(mei_client.get(past.get_absolute_url()), "Lovely", count=4)
