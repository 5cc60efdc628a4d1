import pytest
from django.utils import timezone

from moviesite.catalog.models import Film
from moviesite.sources.wikidata import tasks, terminal
from moviesite.sources.wikidata.enriching import run_slice
from moviesite.sources.wikidata.models import Enrichment
from tests.sources.wikidata.service import FakeWikidata

CONTACT = "admin@site.example"
TOTORO = {
    "imdb": ["tt0096283"],
    "douban": ["1291560"],
    "tmdb": ["8392"],
    "date": ["1993-05-07", "1988-04-16", None],
    "original": ["となりのトトロ"],
    "title": {"en": "My Neighbor Totoro", "zh": "龍貓", "zh-tw": "鄰家的龍貓"},
    "directors": [{"en": "Hayao Miyazaki", "zh": "宮崎駿"}],
    "genres": [{"en": "fantasy comedy film", "zh": "奇幻喜劇"}, {"en": "buddy film"}],
    "countries": [{"en": "Japan", "zh-cn": "日本"}, {"en": "People's Republic of China", "zh": "中华人民共和国"}],
}


@pytest.fixture(autouse=True)
def wikidata(db, fake_server, settings):
    settings.WIKIDATA_URL = f"{fake_server.url}/sparql {fake_server.url}/w/api.php"
    return FakeWikidata(fake_server, {"Q1": dict(TOTORO)})


@pytest.fixture
def sleeps(monkeypatch):
    slept = []
    monkeypatch.setattr(terminal, "sleep", lambda seconds: (slept.append(seconds), end_wait()))
    return slept


@pytest.fixture
def later_slices(monkeypatch):
    delays = []
    monkeypatch.setattr(tasks.enrich_some, "schedule", lambda delay: delays.append(delay))
    return delays


def add_film(title="", **ids):
    film = Film.objects.create(**{"title_en" if title.isascii() else "title_zh": title})
    for source, value in ids.items():
        film.outside_ids.create(source=source, value=value)
    return film


def end_wait():
    Enrichment.change(not_before=timezone.now())


def ask(seconds=30):
    end_wait()
    return run_slice(CONTACT, seconds)
