"""Questions about items, in standard SPARQL 1.1: which have these ids or names, and what they are."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Source
from moviesite.merging.duplicates import Ids
from moviesite.sources.wikidata.client import BROKEN, NUMBER, Client, NoAnswerError, Row

ID_PROPERTIES = {Source.IMDB.value: "P345", Source.DOUBAN.value: "P4529", Source.TMDB.value: "P4947"}
ID_FORMS = {"imdb": r"tt[0-9]{7,10}", "douban": r"[1-9][0-9]{0,11}", "tmdb": r"[1-9][0-9]{0,11}"}
RELATIONS = ("directors", "cast", "genres", "countries", "series")
LANGUAGES = ("zh-cn", "zh-hans", "zh", "zh-hant", "zh-tw", "zh-hk", "en", "mul")
ENTITY = re.compile(rf"https?://www\.wikidata\.org/entity/({NUMBER.pattern})")
FILM, FILM_SERIES = "Q11424", "Q24856"
SERIES = ("Q5398426", "Q3464665", "Q526877")  # television series, season, web series
MINUTES_IN = {"Q11574": 1 / 60, "Q7727": 1, "Q25235": 60}  # a second, a minute, an hour
PRECISE_TO_THE_DAY = "11"
# A director, or an IMDb or Douban id, tells a film from the many songs and articles of its name.
ON_SCREEN = "wdt:P57|wdt:P345|wdt:P4529"
MOST_ACTORS = 5
# Each branch gives rows of its own. Side by side, as OPTIONALs, their values would multiply.
BRANCHES = [
    *(f"?item wdt:{code} ?{source} . ?claimant wdt:{code} ?{source}" for source, code in ID_PROPERTIES.items()),
    "?item wdt:P31 ?class",
    "?item wikibase:sitelinks ?articles",
    "?item p:P577 ?statement . ?statement a wikibase:BestRank ; psv:P577 ?value . "
    "?value wikibase:timeValue ?date ; wikibase:timePrecision ?precision",
    "?item wdt:P580 ?start",
    "?item p:P2047 ?statement . ?statement a wikibase:BestRank ; psv:P2047 ?value . "
    "?value wikibase:quantityAmount ?length ; wikibase:quantityUnit ?unit",
    "?item wdt:P1476 ?original",
    "?item wdt:P57 ?directors",
    "?item wdt:P161 ?cast . ?cast wikibase:sitelinks ?fame",
    "?item wdt:P136 ?genres",
    "?item wdt:P495 ?countries",
    "?item wdt:P179 ?series . ?series wdt:P31 ?series_class",
]

Labels = dict[str, str]
"""By language."""


@dataclass
class Item:
    number: str
    ids: Ids = field(default_factory=set)  # its own number among them
    contested: Ids = field(default_factory=set)  # another item claims these too
    classes: set[str] = field(default_factory=set)
    kind: str = ""  # "film", "series" or neither
    articles: int = 0
    years: set[int] = field(default_factory=set)
    days: set[date] = field(default_factory=set)
    minutes: set[int] = field(default_factory=set)
    original_titles: set[str] = field(default_factory=set)
    titles: Labels = field(default_factory=dict)
    aliases: set[str] = field(default_factory=set)
    related: dict[str, dict[str, Labels]] = field(default_factory=lambda: {name: {} for name in RELATIONS})
    fame: dict[str, int] = field(default_factory=dict)  # each actor's articles
    series_classes: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def year(self) -> int | None:
        return min(self.years, default=None)

    @property
    def doubled(self) -> Ids:
        """Ids of a source at which it has several."""
        counts = Counter(source for source, _value in self.ids)
        return {outside_id for outside_id in self.ids if counts[outside_id[0]] > 1}


def can_be_asked(outside_id: tuple[str, str]) -> bool:
    source, value = outside_id
    return source in ID_FORMS and re.fullmatch(ID_FORMS[source], value) is not None


def any_of(branches: Iterable[str]) -> str:
    return " UNION ".join(f"{{ {branch} }}" for branch in branches)


def claimants(client: Client, ids: Ids) -> dict[tuple[str, str], set[str]]:
    """The items that claim each of these ids."""
    claims: dict[tuple[str, str], set[str]] = {outside_id: set() for outside_id in ids}
    asked = defaultdict(list)
    for source, value in sorted(filter(can_be_asked, ids)):
        asked[source].append(f'"{value}"')
    if asked:
        branches = (f"VALUES ?{s} {{ {' '.join(asked[s])} }} ?item wdt:{ID_PROPERTIES[s]} ?{s}" for s in asked)
        for row in client.select(f"SELECT * WHERE {{ {any_of(branches)} }}"):
            if not (named := ids_in(row) & ids):
                raise NoAnswerError(BROKEN)
            claims[named.pop()].add(entity(row, "item"))
    return claims


def named(client: Client, titles: Collection[tuple[str, int | None]]) -> dict[str, set[str]]:
    """By title, the dated items with exactly this label or alias. With a year, those dated within a year of it."""
    found: dict[str, set[str]] = {title: set() for title, _year in titles}
    # JSON escapes a string as SPARQL does, but some engines read \\u before they look for quotes.
    quoted = [json.dumps(title, ensure_ascii=False) for title in sorted(found) if "\\" not in title]
    if names := " ".join(f"{title}@{language}" for title in quoted for language in LANGUAGES):
        branches = (
            f"VALUES ?name {{ {names} }} ?item {naming} ?name ; wdt:{dating} ?date ; {ON_SCREEN} ?any"
            for naming in ("rdfs:label", "skos:altLabel")
            for dating in ("P577", "P580")
        )
        for row in client.select(f"SELECT DISTINCT ?name ?item ?date WHERE {{ {any_of(branches)} }}"):
            if not row.keys() >= {"name", "date"} or (title := row["name"].value) not in found:
                raise NoAnswerError(BROKEN)
            year = year_in(row["date"].value) or 0
            if any((title, near) in titles for near in (None, year - 1, year, year + 1)):
                found[title].add(entity(row, "item"))
    return found


def year_in(moment: str) -> int | None:
    year = re.match(r"[0-9]{4}(?=-)", moment)
    return int(year[0]) if year and FIRST_YEAR <= int(year[0]) <= LAST_YEAR else None


def describe(client: Client, numbers: Collection[str]) -> dict[str, Item]:
    """In two queries. An item that has been deleted or merged comes back with no kind."""
    items = {number: Item(number, {(Source.WIKIDATA.value, number)}) for number in numbers}
    if items:
        for row in client.select(f"SELECT * WHERE {{ {any_of(about(items, BRANCHES))} }}"):
            if (number := entity(row, "item")) in items:
                take_row(items[number], row)
        add_names_and_kinds(client, items)
    return items


def about(numbers: Iterable[str], patterns: Iterable[str]) -> list[str]:
    """Each branch names the items itself, or an engine might work it out for all of Wikidata first."""
    values = " ".join(f"wd:{number}" for number in sorted(numbers))
    return [f"VALUES ?item {{ {values} }} {pattern}" for pattern in patterns] if values else []


def take_row(item: Item, row: Row) -> None:
    if ids := ids_in(row):
        item.ids |= ids
        if entity(row, "claimant") != item.number:
            item.contested |= ids
    text = defaultdict(str, {name: term.value for name, term in row.items()})
    # A value that Wikidata records as unknown is no entity.
    numbers = {name: found[1] for name, value in text.items() if (found := ENTITY.fullmatch(value))}
    if "class" in numbers:
        item.classes.add(numbers["class"])
    if text["articles"].isdecimal():
        item.articles = int(text["articles"])
    if year := year_in(text["date"] or text["start"]):
        item.years.add(year)
        if text["precision"] == PRECISE_TO_THE_DAY:
            with suppress(ValueError):  # Wikidata accepts 31 June.
                item.days.add(date.fromisoformat(text["date"][:10]))
    if numbers.get("unit") in MINUTES_IN and re.fullmatch(r"\+?[0-9]{1,6}(\.[0-9]+)?", text["length"]):
        item.minutes.add(round(float(text["length"]) * MINUTES_IN[numbers["unit"]]))
    if text["original"]:
        item.original_titles.add(text["original"])
    for relation in numbers.keys() & RELATIONS:
        item.related[relation][numbers[relation]] = {}
    if "cast" in numbers and text["fame"].isdecimal():
        item.fame[numbers["cast"]] = int(text["fame"])
    if "series" in numbers and "series_class" in numbers:
        item.series_classes[numbers["series"]].add(numbers["series_class"])


def add_names_and_kinds(client: Client, items: dict[str, Item]) -> None:
    """Apart from the facts, so that a country or an actor is read once for all the items."""
    entities, classes = set(items), set[str]()
    for item in items.values():
        item.related = {name: dict(sorted(related.items())) for name, related in item.related.items()}
        # The query service does not keep the order of the credits, so the best known stand for the cast.
        actors = sorted(sorted(item.fame), key=item.fame.__getitem__, reverse=True)
        item.related["cast"] = {actor: {} for actor in actors[:MOST_ACTORS]}
        entities.update(*item.related.values())
        classes.update(item.classes, *item.series_classes.values())
    # One language in each branch: `LANG() IN (…)` is reported to be too slow on QLever.
    branches = [
        *about(entities, (f'?item rdfs:label ?label FILTER(LANG(?label) = "{tag}")' for tag in LANGUAGES)),
        *about(items, (f'?item skos:altLabel ?alias FILTER(LANG(?alias) = "{tag}")' for tag in LANGUAGES)),
        *about(classes, (f"?item wdt:P279* wd:{top} BIND(wd:{top} AS ?top)" for top in (FILM, FILM_SERIES, *SERIES))),
    ]
    labels, subclasses = defaultdict[str, Labels](dict), defaultdict[str, set[str]](set)
    for row in client.select(f"SELECT * WHERE {{ {any_of(branches)} }}"):
        number = entity(row, "item")
        if "label" in row:
            labels[number][row["label"].language] = row["label"].value
        elif "alias" in row and number in items:
            items[number].aliases.add(row["alias"].value)
        else:
            subclasses[entity(row, "top")].add(number)
    film_series = subclasses[FILM_SERIES] | {FILM_SERIES}
    series = set(SERIES).union(*(subclasses[top] for top in SERIES))
    films = (subclasses[FILM] - series - film_series) | {FILM}
    for item in items.values():
        item.kind = "film" if item.classes & films else "series" if item.classes & series else ""
        item.titles = labels[item.number]
        # "Part of the series" also holds studios' catalogues and critics' lists.
        item.related["series"] = {one: {} for one, its in sorted(item.series_classes.items()) if its & film_series}
        item.related = {name: {one: labels[one] for one in related} for name, related in item.related.items()}


def ids_in(row: Row) -> Ids:
    return set(filter(can_be_asked, ((source, term.value) for source, term in row.items())))


def entity(row: Row, name: str) -> str:
    if name not in row or not (found := ENTITY.fullmatch(row[name].value)):
        raise NoAnswerError(BROKEN)
    return found[1]
