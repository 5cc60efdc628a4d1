import re
from datetime import date, timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone
from pytest_django.asserts import assertContains

from moviesite.catalog.models import Film, Person
from moviesite.sources.wikidata import control, downloading, tasks
from moviesite.sources.wikidata.backlog import films_waiting
from moviesite.sources.wikidata.models import Download
from tests.fake_server import Reply
from tests.sources.wikidata.conftest import CONTACT, TOTORO, add_film, end_wait
from tests.sources.wikidata.service import ANIMATED_FILM, BOOK, FILM_SERIES, HOUR, MINUTE, query_in

PAGE = "/admin/wikidata/enrichment/"
YEAR = timezone.localdate().year
pytestmark = pytest.mark.usefixtures("later_slices")


@pytest.fixture(autouse=True)
def _few_spans(monkeypatch):
    monkeypatch.setattr(downloading, "FIRST_YEAR_OF_ITS_OWN", YEAR - 2)


def film(title, *dates, **facts):
    return {"title": {"en": title}, "date": dates, "articles": 9} | facts


def titles():
    return list(Film.objects.order_by("pk").values_list("title_en", flat=True))


def work(slices=200):
    for _ in range(slices):
        end_wait()
        tasks.enrich_if_on()
        if not Download.current().is_under_way:
            return


def test_the_command_fetches_the_wanted_films_once_each_and_newest_first(run, wikidata, sleeps):
    wikidata.items = {
        "Q1": film("Undated", None),
        "Q2": film("Released again", "1950", f"{YEAR - 1}-05-05"),
        "Q3": film("On Douban", f"{YEAR - 2}-12-31", articles=0, douban=["333"]),
        "Q4": film("Animated", f"{YEAR - 1}", None, classes=[ANIMATED_FILM]),
        "Q5": film("Obscure", "2001", articles=3),
        "Q6": film("A book", "2001", classes=[BOOK]),
        "Q7": film("Only announced", f"{YEAR + 3}"),
        "Q8": film("", "2001") | {"title": {}},
    }
    said = run("load_catalog", "--wikidata", "--contact", CONTACT).err
    assert titles() == ["Animated", "On Douban", "Released again", "Undated"]
    assert "100% Fetched 4 films" in said
    assert films_waiting() == 0

    run("load_catalog", "--wikidata", "--contact", CONTACT)
    assert Film.objects.count() == 4


def test_a_film_arrives_whole(wikidata):
    wikidata.items["Q1"] |= {
        "title": {"zh-hk": "龍貓", "fr": "Mon voisin Totoro"},
        "alias": {"en": "Totoro"},
        "date": ["1988", "1988-04-16", "1993-05-07"],
        "length": [(1.5, HOUR), (86, MINUTE), (0, MINUTE)],
        "cast": [{"title": {"en": f"Actor {n}"}, "articles": n} for n in range(7)],
        "series": [{"en": "A studio's films"}, {"title": {"en": "Totoro films"}, "classes": [FILM_SERIES]}],
    }
    control.start_download(CONTACT)
    work()
    got = Film.objects.get()
    assert (got.title_zh, got.kind, got.minutes, got.released) == ("龙猫", "film", 86, date(1988, 4, 16))
    assert (got.series.name_en, got.aliases.filter(name="Totoro").count()) == ("Totoro films", 1)
    assert sorted(got.cast.values_list("name_en", flat=True)) == [f"Actor {n}" for n in range(2, 7)]


def test_an_id_that_two_items_claim_joins_neither(wikidata):
    wikidata.items = {"Q1": film("One", "2001", imdb=["tt0000001"]), "Q2": film("Two", "2005", imdb=["tt0000001"])}
    control.start_download(CONTACT)
    work()
    assert sorted(titles()) == ["One", "Two"]


def test_a_tmdb_id_alone_does_not_make_it_another_film(wikidata):
    other = add_film("A series", imdb="tt0000002", tmdb=TOTORO["tmdb"][0])
    control.start_download(CONTACT)
    while Download.current().is_under_way:
        end_wait()
        downloading.download_slice(CONTACT)
    assert (titles(), other.outside_ids.count()) == (["A series", "My Neighbor Totoro"], 2)


def test_a_director_deleted_between_two_slices_is_added_anew(wikidata):
    wikidata.items = {f"Q{n}": film(f"No. {n}", f"200{n}", directors=[{"en": "Ann Hui"}]) for n in (1, 2)}
    control.start_download(CONTACT)
    Download.change(spans=[], items=["Q1", "Q2"], batch=1)
    work(1)
    Person.objects.get().delete()
    work()
    assert Person.objects.get().directed.get().title_en == "No. 2"


def test_a_span_that_is_too_slow_is_split_until_it_is_not(wikidata):
    wikidata.items = {f"Q{year}": film(f"Of {year}", f"{year}-06-01") for year in (1900, 1950, 2000)}

    def answer(request):
        years = [int(year) for year in re.findall(r'"(\d{4})-\d\d-\d\dT', query_in(request))]
        return Reply(status=504) if years and years[1] - years[0] > 50 else wikidata.answer(request)

    wikidata.script(answer)
    control.start_download(CONTACT)
    work()
    assert (titles(), control.status().put_off) == (["Of 2000", "Of 1950", "Of 1900"], 0)


def test_each_week_brings_new_releases_and_what_was_put_off(wikidata):
    wikidata.items = {"Q1": film("Fine", "2001"), "Q2": film("Breaks the reply", "2002")}
    wikidata.script(lambda request: Reply("{") if "wd:Q2 " in query_in(request) else wikidata.answer(request))
    control.start_download(CONTACT)
    work()
    assert (titles(), control.status().put_off) == (["Fine"], 1)

    wikidata.script(wikidata.answer)
    wikidata.items |= {"Q3": film("New", str(timezone.localdate())), "Q4": film("Old", "1960")}
    work()
    assert titles() == ["Fine"]
    Download.change(finished=timezone.now() - timedelta(days=7))
    work()
    assert (titles(), control.status().put_off) == (["Fine", "Breaks the reply", "New"], 0)


def test_the_command_goes_on_from_where_it_gave_up(run, wikidata, sleeps):
    wikidata.script(wikidata.answer, wikidata.answer, Reply(status=503))
    with pytest.raises(CommandError, match="out of order"):
        run("load_catalog", "--wikidata", "--contact", CONTACT)
    wikidata.script(wikidata.answer)
    end_wait()
    run("load_catalog", "--wikidata", "--contact", CONTACT)
    assert (wikidata.queries.count(wikidata.queries[0]), titles()) == (1, [TOTORO["title"]["en"]])


def test_the_button_starts_pauses_and_resumes_it(admin_client, wikidata):
    add_film("龙猫", douban="1291560")
    admin_client.post(PAGE, {"download": "1", "contact": CONTACT})
    work(3)
    admin_client.post(PAGE, {"pause": "1"})
    asked, done = len(wikidata.queries), control.status().done
    work(2)
    assertContains(admin_client.get(PAGE), "The download is paused")
    admin_client.post(PAGE, {"download": "1", "contact": CONTACT})
    assert (len(wikidata.queries), control.status().done) == (asked, done)
    assert 0 < done < 1
    work()
    assertContains(admin_client.get(PAGE), "Films fetched: 1.")
    assert Film.objects.count() == 1


def test_an_empty_address_rules_it_out(run, admin_client, settings):
    settings.WIKIDATA_URL = ""
    with pytest.raises(CommandError, match="never asks"):
        run("load_catalog", "--wikidata", "--contact", CONTACT)
    assert admin_client.post(PAGE, {"download": "1", "contact": CONTACT}).status_code == 403
    assert not Download.current().is_under_way
