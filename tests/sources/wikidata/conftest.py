import re

import pytest
from django.utils import timezone

from moviesite.catalog.models import Film
from moviesite.sources.wikidata.enriching import run_slice
from moviesite.sources.wikidata.models import Enrichment
from tests.fake_server import Reply

CONTACT = "admin@site.example"
SOURCES = ("imdb", "douban", "tmdb")
TOTORO = {
    "imdb": ["tt0096283"],
    "douban": ["1291560"],
    "tmdb": ["8392"],
    "date": ["1993-05-07T00:00:00Z", "1988-04-16T00:00:00Z", "http://www.wikidata.org/.well-known/genid/1f"],
    "original": ["となりのトトロ"],
    "title": {"en": "My Neighbor Totoro", "zh": "龍貓", "zh-tw": "鄰家的龍貓"},
    "directors": [{"en": "Hayao Miyazaki", "zh": "宮崎駿"}],
    "genres": [{"en": "fantasy comedy film", "zh": "奇幻喜劇"}, {"en": "buddy film"}],
    "countries": [{"en": "Japan", "zh-cn": "日本"}, {"en": "People's Republic of China", "zh": "中华人民共和国"}],
}


def entity(number):
    return {"type": "uri", "value": f"http://www.wikidata.org/entity/{number}"}


def literal(value, language=None):
    return {"type": "literal", "value": value} | ({"xml:lang": language} if language else {})


class FakeWikidata:
    """Answers the client's two kinds of query from `items`."""

    def __init__(self, server):
        self.server, self.items = server, {"Q1": dict(TOTORO)}
        self.script(self.answer)

    def script(self, *replies):
        self.server.on("/sparql", *replies)

    @property
    def queries(self):
        return [request.query["query"] for request in self.server.requests]

    def answer(self, request):
        values = dict(re.findall(r"VALUES \?(\w+) \{(.*?)\}", request.query["query"]))
        if "item" in values:
            rows = [{"item": entity(q)} | row for q in re.findall(r"Q\d+", values["item"]) for row in self.facts(q)]
        else:
            asked = [(source, value) for source, text in values.items() for value in re.findall(r'"(\w+)"', text)]
            rows = [{"item": entity(q), s: literal(value)} for s, value in asked for q in self.claiming(s, value)]
        return Reply({"head": {"vars": []}, "results": {"bindings": rows}})

    def claiming(self, source, value):
        return [number for number, item in self.items.items() if value in item.get(source, ())]

    def facts(self, number):
        item = self.items[number]
        for source in SOURCES:
            for value in item.get(source, ()):
                yield from ({source: literal(value), "claimant": entity(q)} for q in self.claiming(source, value))
        if item.get("is_film", True):
            yield {"kind": entity("Q11424")}
        yield from ({name: literal(value)} for name in ("date", "original") for value in item.get(name, ()))
        yield from ({"title": literal(title, language)} for language, title in item.get("title", {}).items())
        for relation in ("directors", "genres", "countries"):
            for at, labels in enumerate(item.get(relation, ())):
                yield from ({relation: entity(f"Q9{at}"), "label": literal(labels[tag], tag)} for tag in labels)


@pytest.fixture(autouse=True)
def wikidata(db, fake_server, settings):
    settings.WIKIDATA_URL = f"{fake_server.url}/sparql"
    return FakeWikidata(fake_server)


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
