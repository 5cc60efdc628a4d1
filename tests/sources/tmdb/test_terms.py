import time
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.models import Film
from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.catalog.posters.storage import POSTERS
from moviesite.catalog.search import search_films
from moviesite.sources.tmdb.fetching import due_films, fetch_slice
from moviesite.sources.tmdb.models import Lookup
from moviesite.sources.tmdb.tasks import drop_old_data, start_with_current_key
from tests.catalog.posters.images import names_on_disk, plain, upload
from tests.fake_server import Reply
from tests.sources.tmdb.conftest import FIND, SUMMARIES, found

NOTICE = "This website uses TMDB and the TMDB APIs but is not endorsed, certified, or otherwise approved by TMDB."
DAY = 86_400


@pytest.fixture
def fetched(mood):
    fetch_slice()
    return Film.objects.get()


def make_older(film, days):
    lookup, age = Lookup.objects.get(), timedelta(days=days)
    Lookup.objects.update(fetched=timezone.now() - age, due=lookup.due - age)
    name = f"tmdb-{int(time.time()) - days * DAY}-{'0' * 12}"
    for width in WIDTHS:
        POSTERS.file_of(film.poster, width).rename(POSTERS.file_of(name, width))
    Film.objects.update(poster=name)
    film.refresh_from_db()


def shown(client, film):
    page = client.get(film.get_absolute_url()).text
    return "neighbours" in page, film.poster in page, client.get(f"/posters/{film.poster}-90.webp").status_code == 200


def test_pages_show_the_data_with_its_source_and_the_notice(fetched, client):
    for text in (NOTICE, "From TMDB", "Two neighbours &lt;b&gt;wait", fetched.poster):
        assertContains(client.get(fetched.get_absolute_url()), text)
    assertContains(client.get(fetched.get_absolute_url(), headers={"Accept-Language": "zh-CN"}), SUMMARIES["zh-CN"])
    assertContains(client.get("/"), NOTICE)


def test_a_films_own_summary_wins(fetched, client):
    Film.objects.update(summary_zh="自己写的")
    assert shown(client, fetched) == (False, True, True)


def test_it_reaches_neither_search_nor_an_export(fetched, mei, run):
    mei.marks.create(film=fetched, status="watched", score=9, moment=0)
    export = run("export_data", "--member", "mei", "--format", "json").out
    assert "tt0118694" in export
    assert not any(text in export for text in ("neighbours", fetched.poster, '"843"'))
    assert not search_films("neighbours")


def test_the_operators_logo_joins_the_notice(tmdb, client, admin_client, settings):
    assertContains(admin_client.get("/admin/tmdb/fetcher/"), "require its logo")
    assert client.get("/posters/tmdb-logo").status_code == 404
    (settings.DATA_DIR / "tmdb-logo.png").write_bytes(plain())
    assertContains(client.get("/"), 'src="/posters/tmdb-logo"')
    assert client.get("/posters/tmdb-logo").content == plain()


def test_data_is_refreshed_after_five_months(fetched):
    make_older(fetched, 149)
    assert not due_films()
    make_older(fetched, 151)
    fetch_slice()
    assert names_on_disk() == {Film.objects.get().poster} != {fetched.poster}


def test_a_failed_refresh_keeps_the_data_and_no_browser_caches_it_too_long(tmdb, fetched, client):
    make_older(fetched, 169)
    tmdb.on(FIND, Reply(status=503))
    fetch_slice()
    drop_old_data()
    assert shown(client, fetched) == (True, True, True)
    caching = client.get(f"/posters/{fetched.poster}-90.webp")["Cache-Control"]
    assert int(caching.split("max-age=")[1].split(",")[0]) <= DAY


def test_a_poster_that_tmdb_has_withdrawn_goes(tmdb, fetched):
    make_older(fetched, 151)
    tmdb.on(FIND, partial(found, poster_path=None))
    tmdb.on("/3/movie/843", Reply({"id": 843}))
    fetch_slice()
    assert (Film.objects.get().poster, names_on_disk()) == ("", set())


def test_data_near_six_months_is_hidden_with_no_worker_and_deleted_by_one(fetched, client):
    make_older(fetched, 171)
    assert shown(client, fetched) == (False, False, False)
    drop_old_data()
    assert (Film.objects.get().poster, names_on_disk(), Lookup.objects.count()) == ("", set(), 0)


def test_removing_the_key_hides_and_purges_everything_but_uploads(fetched, client, settings):
    other = Film.objects.create(title_en="Emma")
    upload(other)
    settings.TMDB_KEY = ""
    assert shown(client, fetched) == (False, False, False)
    assertNotContains(client.get("/"), NOTICE)
    start_with_current_key()
    assert (names_on_disk(), Lookup.objects.count()) == ({other.poster}, 0)


def test_the_command_purges_too(fetched, run):
    run("fetch_posters", "--purge")
    assert (Film.objects.get().poster, names_on_disk(), Lookup.objects.count()) == ("", set(), 0)


def test_correcting_an_id_drops_what_the_wrong_one_found(fetched):
    outside = fetched.outside_ids.get()
    outside.value = "tt0000001"
    outside.save()
    assert (names_on_disk(), list(due_films())) == (set(), [fetched])
