"""A stand-in for Wikidata: a real SPARQL engine over items laid out as in its RDF, and a small `wbsearchentities`."""

from collections import defaultdict
from urllib.parse import parse_qs

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QueryResultsFormat, Store

from tests.fake_server import Reply

NAMESPACES = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "p": "http://www.wikidata.org/prop/",
    "psv": "http://www.wikidata.org/prop/statement/value/",
    "wikibase": "http://wikiba.se/ontology#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
FILM, ANIMATED_FILM, MINISERIES, FILM_SERIES, BOOK = "Q11424", "Q202866", "Q1259759", "Q24856", "Q571"
MINUTE, HOUR = "Q7727", "Q25235"
SUBCLASSES = {ANIMATED_FILM: FILM, MINISERIES: "Q5398426"}
TEXTS = {"imdb": "P345", "douban": "P4529", "tmdb": "P4947", "original": "P1476"}
RELATIONS = {"directors": "P57", "cast": "P161", "genres": "P136", "countries": "P495", "series": "P179"}
UNKNOWN = NamedNode("http://www.wikidata.org/.well-known/genid/1f")


def node(name):
    prefix, local = name.split(":")
    return NamedNode(NAMESPACES[prefix] + local)


def statement(subject, code, direct, **details):
    claim, value = BlankNode(), BlankNode()
    yield Quad(subject, node(f"wdt:{code}"), direct)
    yield Quad(subject, node(f"p:{code}"), claim)
    yield Quad(claim, node("rdf:type"), node("wikibase:BestRank"))
    yield Quad(claim, node(f"psv:{code}"), value)
    yield from (Quad(value, node(f"wikibase:{name}"), detail) for name, detail in details.items())


def quads(number, item, numbers):
    """A date is a day, a year, or None for unknown. A related entity is its labels, or else an item with a "title"."""
    subject = node(f"wd:{number}")
    yield Quad(subject, node("wikibase:sitelinks"), Literal(item.get("articles", 0)))
    yield from (Quad(subject, node("wdt:P31"), node(f"wd:{one}")) for one in item.get("classes", [FILM]))
    for name, code in TEXTS.items():
        yield from (Quad(subject, node(f"wdt:{code}"), Literal(text)) for text in item.get(name, ()))
    for name, predicate in (("title", "rdfs:label"), ("alias", "skos:altLabel")):
        for language, text in item.get(name, {}).items():
            yield Quad(subject, node(predicate), Literal(text, language=language))
    for day in item.get("date", ()):
        if day is None:
            yield Quad(subject, node("wdt:P577"), UNKNOWN)
        else:
            moment = Literal(f"{(day + '-01-01')[:10]}T00:00:00Z", datatype=node("xsd:dateTime"))
            yield from statement(subject, "P577", moment, timeValue=moment, timePrecision=Literal(11 if day[4:] else 9))
    for length, unit in item.get("length", ()):
        amount = Literal(str(length), datatype=node("xsd:decimal"))
        yield from statement(subject, "P2047", amount, quantityAmount=amount, quantityUnit=node(f"wd:{unit}"))
    for relation, code in RELATIONS.items():
        for related in item.get(relation, ()):
            is_new, its_number = repr(related) not in numbers, numbers[repr(related)]
            yield Quad(subject, node(f"wdt:{code}"), node(f"wd:{its_number}"))
            if is_new:
                whole = related if "title" in related else {"title": related}
                yield from quads(its_number, {"classes": []} | whole, numbers)


def query_in(request):
    return parse_qs(request.body.decode())["query"][0]


class FakeWikidata:
    """Answers from `items`, which a test may change at any time unless it has called `freeze`."""

    def __init__(self, server, items):
        self.server, self.items, self.frozen = server, items, None
        self.script(self.answer)
        server.on("/w/api.php", self.search)

    def script(self, *replies):
        self.server.on("/sparql", *replies)

    @property
    def queries(self):
        return [query_in(request) for request in self.server.requests if request.path == "/sparql"]

    def store(self):
        store, numbers = Store(), defaultdict(lambda: f"Q{10**9 + len(numbers)}")
        store.extend(Quad(node(f"wd:{a}"), node("wdt:P279"), node(f"wd:{b}")) for a, b in SUBCLASSES.items())
        store.extend(quad for number, item in self.items.items() for quad in quads(number, item, numbers))
        return store

    def freeze(self):
        self.frozen = self.store()

    def answer(self, request):
        store = self.store() if self.frozen is None else self.frozen
        try:
            return Reply(store.query(query_in(request)).serialize(format=QueryResultsFormat.JSON))
        except SyntaxError as error:
            return Reply(str(error), 400)

    def search(self, request):
        asked = request.query
        if asked.get("action") != "wbsearchentities" or not asked.keys() >= {"search", "language"}:
            return Reply({"error": {"code": "missingparam"}})
        hits = [
            {"id": number}
            for number, item in self.items.items()
            if any(title.lower().startswith(asked["search"].lower()) for title in item.get("title", {}).values())
        ]
        return Reply({"search": hits[: int(asked["limit"])], "success": 1})
