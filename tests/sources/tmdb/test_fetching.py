import logging
import time
from functools import partial

import pytest
from django.core.management import CommandError
from django.utils import timezone
from django.utils.http import http_date
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film
from moviesite.catalog.posters.storage import set_poster
from moviesite.core import locks
from moviesite.ratings.models import Renown
from moviesite.sources.tmdb import client, fetching
from moviesite.sources.tmdb.fetching import due_films, fetch_slice
from moviesite.sources.tmdb.models import Fetcher, Lookup, Problem
from moviesite.sources.tmdb.tasks import fetch_for_a_minute, start_with_current_key
from tests.catalog.posters.images import names_on_disk, plain, upload
from tests.fake_server import Reply
from tests.sources.tmdb.conftest import FIND, IMAGE, KEY, SUMMARIES, add_film, found

ADMIN = "/admin/tmdb/fetcher/"
TOKEN = "eyJhbGciOiJIUzI1NiJ9.e30.made-up_token"


def stored_poster():
    return Film.objects.get().poster


def test_the_command_fetches_a_poster_and_both_summaries_once(tmdb, mood, run):
    assert "Fetched 1 films" in run("fetch_posters").err
    assert "Fetched 0 films" in run("fetch_posters").err

    assert [request.path for request in tmdb.requests] == [FIND, "/3/movie/843", IMAGE]
    assert names_on_disk() == {stored_poster()}
    assert Lookup.objects.values_list("summary_en", "summary_zh").get() == tuple(SUMMARIES.values())
    assert Film.objects.get().summary == ""


@pytest.mark.parametrize(("key", "sent"), [(KEY, (KEY, None)), (TOKEN, (None, f"Bearer {TOKEN}"))])
def test_either_kind_of_key_goes_to_the_api_and_to_no_log(tmdb, mood, settings, caplog, key, sent):
    settings.TMDB_KEY = key
    with caplog.at_level(logging.DEBUG):
        fetch_slice()
    seen = [(request.query.get("api_key"), request.headers["Authorization"]) for request in tmdb.requests]
    assert seen == [sent, sent, (None, None)]
    assert IMAGE in caplog.text
    assert key not in caplog.text


def test_without_a_key_nothing_is_asked(tmdb, mood, settings, run, admin_client):
    settings.TMDB_KEY = ""
    fetch_for_a_minute()
    with pytest.raises(CommandError, match="Set MOVIESITE_TMDB_KEY"):
        run("fetch_posters")
    assertContains(admin_client.get(ADMIN), "TMDB is off")
    assert not tmdb.requests


def test_a_key_pasted_with_other_text_is_not_sent(tmdb, mood, settings):
    settings.TMDB_KEY = f"密钥：{TOKEN}\n"
    assert (fetch_slice(), tmdb.requests) == ({Problem.REFUSED: 1}, [])


def test_the_worker_goes_slice_by_slice_from_the_best_known_film(tmdb, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS_IN_A_SLICE", 0)
    films = [add_film(f"tt000000{number}") for number in range(3)]
    add_film("1291557", "douban")
    Renown.objects.bulk_create([Renown(film=films[1], popularity=1), Renown(film=films[2], popularity=9)])

    assert fetch_slice().total() == 1
    fetch_for_a_minute()

    assert [request.path[-1] for request in tmdb.requests if "find" in request.path] == ["2", "1", "0"]


def test_the_worker_stands_back_while_the_command_runs(tmdb, mood):
    with locks.lock(locks.TMDB):
        fetch_for_a_minute()
    assert not tmdb.requests


def test_a_limit_leaves_the_rest_due(tmdb, mood, run):
    add_film("tt0000001")
    assert "Fetched 1 films. 1 are still due" in run("fetch_posters", "--limit", 1).err


def test_a_tmdb_id_will_do(tmdb):
    add_film("843", "tmdb")
    assert fetch_slice() == {"": 1}
    assert stored_poster()


def test_a_tmdb_id_that_names_another_film_is_not_believed(tmdb):
    add_film("tt0000001").outside_ids.create(source="tmdb", value="843")
    tmdb.on("*", Reply({"movie_results": []}))
    assert (fetch_slice(), stored_poster()) == ({Problem.UNKNOWN: 1}, "")


def test_a_film_with_an_upload_and_a_summary_needs_nothing(tmdb, mood):
    upload(mood)
    Film.objects.update(summary_zh="自己写的")
    assert (fetch_slice(), tmdb.requests) == ({}, [])


def test_an_upload_wins_even_in_mid_request_and_tmdbs_poster_returns_when_it_goes(tmdb, mood):
    tmdb.on(IMAGE, lambda request: upload(mood) or Reply(plain()), Reply(plain()))
    fetch_slice()
    assert names_on_disk() == {stored_poster()} == {mood.poster}
    assert not due_films()

    set_poster(mood, None)
    fetch_slice()
    assert stored_poster().startswith("tmdb-")


def test_a_film_deleted_in_mid_request_leaves_nothing(tmdb, mood):
    tmdb.on(IMAGE, lambda request: Film.objects.all().delete() and Reply(plain()))
    fetch_slice()
    assert (names_on_disk(), Lookup.objects.count()) == (set(), 0)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(status=404), Problem.UNKNOWN),
        (Reply({"movie_results": []}), Problem.UNKNOWN),
        (Reply(f"no {KEY}", 500), Problem.DOWN),
        (Reply(status=503), Problem.DOWN),
        (Reply(status=302, headers={"Location": "/elsewhere"}), Problem.DOWN),
        (Reply(), Problem.BROKEN),
        (Reply({}), Problem.BROKEN),
        (Reply([1]), Problem.BROKEN),
        (Reply("<html>"), Problem.BROKEN),
        (Reply(b"\xff\xfe\xfd"), Problem.BROKEN),
        (Reply({"success": False}), Problem.BROKEN),
        (Reply({"movie_results": [{"id": None}]}), Problem.BROKEN),
        (Reply({"movie_results": []}, cut_at=5), Problem.BROKEN),
        (Reply("plain", headers={"Content-Encoding": "gzip"}), Problem.BROKEN),
        (Reply(hang_up=True), Problem.BROKEN),
        (Reply(bytes(client.LONGEST_REPLY + 1)), Problem.OVERSIZED),
        (Reply(delay=60), Problem.SLOW),
        (Reply(bytes(5000), drip=0.02), Problem.SLOW),
    ],
)
def test_a_bad_reply_is_recorded_and_the_next_film_goes_ahead(tmdb, mood, monkeypatch, reply, problem):
    tmdb.on(FIND, reply)
    with monkeypatch.context() as patch:
        if problem == Problem.SLOW:
            patch.setattr(client, "SECONDS_FOR_A_FILM", 0.2)
        assert fetch_slice() == {problem: 1}
    add_film("tt0000001")
    assert fetch_slice() == {"": 1}
    assert Lookup.objects.get(film=mood).problem == problem


@pytest.mark.parametrize("reply", [Reply(status=404), Reply(), Reply("<html>"), Reply(plain()[:200])])
def test_a_bad_poster_does_not_cost_the_summary(tmdb, mood, reply):
    tmdb.on(IMAGE, reply)
    assert (fetch_slice(), stored_poster()) == ({Problem.NO_PICTURE: 1}, "")
    assert Lookup.objects.get().summary_zh
    assert not due_films()


@pytest.mark.parametrize("path", [None, "", 7, "/../3/movie/843"])
def test_odd_fields_are_left_out(tmdb, mood, path):
    tmdb.on(FIND, partial(found, poster_path=path, overview="A\x00B\ud800"))
    tmdb.on("/3/movie/843", Reply({"id": 843, "overview": None}))
    assert fetch_slice() == {"": 1}
    assert Lookup.objects.values_list("summary_en", "summary_zh", "has_poster").get() == ("AB", "", False)


@pytest.mark.parametrize(
    ("header", "seconds"), [("900", 900), ("date", 900), (None, 10), ("soon", 10), ("9" * 400, 86_400)], ids=range(5)
)
def test_a_rate_limit_pauses_the_job_and_keeps_the_films_place(tmdb, mood, header, seconds):
    header = http_date(time.time() + 900) if header == "date" else header
    tmdb.on(FIND, Reply(status=429, headers={"Retry-After": header} if header else {}), found)
    fetch_for_a_minute()
    start_with_current_key()
    fetch_for_a_minute()

    fetcher = Fetcher.current()
    assert len(tmdb.requests) == 1
    assert (fetcher.paused_until - fetcher.last_request).total_seconds() == pytest.approx(seconds, rel=0.2)
    Fetcher.objects.update(paused_until=timezone.now())
    assert fetch_slice() == {"": 1}


def test_the_command_waits_out_a_short_rate_limit_but_not_a_long_one(tmdb, mood, run):
    add_film("tt0000001")
    tmdb.on(FIND, Reply(status=429, headers={"Retry-After": 0}), found)
    tmdb.on("*", Reply(status=429, headers={"Retry-After": 900}))
    with pytest.raises(CommandError, match="fewer requests"):
        run("fetch_posters")
    assert Lookup.objects.get().film == mood


def test_an_outage_pauses_the_job_until_the_admin_asks_again(tmdb, admin_client):
    for number in range(5):
        add_film(f"tt000000{number}")
    tmdb.on("*", Reply(status=503))
    fetch_for_a_minute()
    assert len(tmdb.requests) == 3
    assertContains(admin_client.get(ADMIN), "Paused until")

    tmdb.on("*", found)
    admin_client.post(ADMIN)
    fetch_for_a_minute()
    assert len(names_on_disk()) == 5
    assertContains(admin_client.get(ADMIN), "No film is waiting")


def test_a_refused_key_stops_the_job_and_is_shown_nowhere(tmdb, mood, run, admin_client):
    tmdb.on("*", Reply({"status_code": 7, "status_message": f"Invalid API key {KEY}"}, 401))
    with pytest.raises(CommandError, match="refused the key") as error:
        run("fetch_posters")
    fetch_for_a_minute()

    assert len(tmdb.requests) == 1
    assert KEY not in str(error.value)
    assertContains(admin_client.get(ADMIN), "refused the key")
    assertNotContains(admin_client.get(ADMIN), KEY)

    tmdb.on("*", found)
    start_with_current_key()
    assert fetch_slice() == {"": 1}


def test_staff_need_permission_to_see_the_job(tmdb, mei, mei_client, admin_client):
    mei.is_staff = True
    mei.save()
    assert [mei_client.get(ADMIN).status_code, mei_client.post(ADMIN).status_code] == [403, 403]
    assertContains(admin_client.get("/admin/"), ADMIN)


def test_the_demo_drops_the_key(tmdb, mood, mei, run, settings):
    with pytest.raises(CommandError, match="real members"):
        run("demo", "--no-serve")
    assert settings.TMDB_KEY == ""
