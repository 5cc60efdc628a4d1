"""The two questions put to Wikidata: which items claim these ids, and what these items are."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, Source
from moviesite.merging.duplicates import Ids
from moviesite.sources.wikidata.client import BROKEN, Client, NoAnswerError, Row

ID_PROPERTIES = {Source.IMDB.value: "P345", Source.DOUBAN.value: "P4529", Source.TMDB.value: "P4947"}
ID_FORMS = {"imdb": r"tt[0-9]{7,10}", "douban": r"[1-9][0-9]{0,11}", "tmdb": r"[1-9][0-9]{0,11}"}
LABEL_PROPERTIES = {"directors": "P57", "genres": "P136", "countries": "P495"}
LANGUAGES = '"zh-cn", "zh-hans", "zh", "zh-hant", "zh-tw", "zh-hk", "en", "mul"'
ENTITY = re.compile(r"https?://www\.wikidata\.org/entity/(Q[0-9]{1,12})")
# Each branch gives rows of its own. Side by side, as OPTIONALs, their values would multiply.
BRANCHES = [
    *(f"?item wdt:{code} ?{source} . ?claimant wdt:{code} ?{source}" for source, code in ID_PROPERTIES.items()),
    '?item wdt:P31 ?kind . ?kind wdt:P279* wd:Q11424 . hint:Prior hint:gearing "forward"',
    "?item wdt:P577 ?date",
    "?item wdt:P1476 ?original",
    f"?item rdfs:label ?title FILTER(LANG(?title) IN ({LANGUAGES}))",
    *(
        f"?item wdt:{code} ?{relation} . ?{relation} rdfs:label ?label FILTER(LANG(?label) IN ({LANGUAGES}))"
        for relation, code in LABEL_PROPERTIES.items()
    ),
]

Labels = dict[str, str]
"""By language."""


@dataclass
class Item:
    ids: Ids = field(default_factory=set)  # its own Q number among them
    is_film: bool = False
    is_contested: bool = False  # another item claims one of its ids
    years: set[int] = field(default_factory=set)
    original_titles: set[str] = field(default_factory=set)
    titles: Labels = field(default_factory=dict)
    related: dict[str, dict[str, Labels]] = field(default_factory=lambda: {name: {} for name in LABEL_PROPERTIES})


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


def describe(client: Client, numbers: set[str]) -> dict[str, Item]:
    items = {number: Item({(Source.WIKIDATA.value, number)}) for number in numbers}
    if items:
        values = " ".join(f"wd:{number}" for number in sorted(numbers))
        for row in client.select(f"SELECT * WHERE {{ VALUES ?item {{ {values} }} {any_of(BRANCHES)} }}"):
            if (number := entity(row, "item")) in items:
                take_row(items[number], row)
    # Each was found by an id a moment ago, so one without any is missing from the reply.
    if any(len(item.ids) == 1 for item in items.values()):
        raise NoAnswerError(BROKEN)
    return items


def take_row(item: Item, row: Row) -> None:
    if ids := ids_in(row):
        item.ids |= ids
        item.is_contested |= entity(row, "claimant") != entity(row, "item")
    item.is_film |= "kind" in row
    year = re.match(r"[0-9]{4}(?=-)", row["date"].value) if "date" in row else None
    if year and FIRST_YEAR <= int(year[0]) <= LAST_YEAR:
        item.years.add(int(year[0]))
    if "original" in row:
        item.original_titles.add(row["original"].value)
    if "title" in row:
        item.titles[row["title"].language] = row["title"].value
    for relation, named in item.related.items():
        if relation in row and "label" in row:
            named.setdefault(row[relation].value, {})[row["label"].language] = row["label"].value


def ids_in(row: Row) -> Ids:
    return set(filter(can_be_asked, ((source, term.value) for source, term in row.items())))


def entity(row: Row, name: str) -> str:
    if name not in row or not (found := ENTITY.fullmatch(row[name].value)):
        raise NoAnswerError(BROKEN)
    return found[1]
