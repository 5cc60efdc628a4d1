"""Which of Wikidata's films a catalogue should have."""

from moviesite.sources.wikidata.client import BROKEN, Client, NoAnswerError
from moviesite.sources.wikidata.items import FILM, ID_PROPERTIES, entity

FEWEST_ARTICLES = 4
WANTED = f"""
    ?class wdt:P279* wd:{FILM} . ?item wdt:P31 ?class ; wikibase:sitelinks ?articles .
    OPTIONAL {{ ?item wdt:{ID_PROPERTIES["douban"]} ?douban }}
    FILTER(?articles >= {FEWEST_ARTICLES} || BOUND(?douban))
"""


def films_released(client: Client, first_day: str, end: str) -> list[str]:
    """Those first released from `first_day` to the day before `end`, newest first."""
    rows = client.select(f"""
        SELECT ?item (MIN(?date) AS ?first) WHERE {{
            ?item wdt:P577 ?within , ?date .
            FILTER(?within >= "{first_day}T00:00:00Z"^^xsd:dateTime && ?within < "{end}T00:00:00Z"^^xsd:dateTime)
            FILTER(isLiteral(?date))
            {WANTED}
        }} GROUP BY ?item
    """)
    # Some engines answer an aggregate over nothing with one empty row.
    if any("first" not in row for row in rows if row):
        raise NoAnswerError(BROKEN)
    released = sorted(((row["first"].value, entity(row, "item")) for row in rows if row), reverse=True)
    return [number for first, number in released if first >= first_day]


def undated_films(client: Client) -> list[str]:
    query = f"SELECT DISTINCT ?item WHERE {{ {WANTED} MINUS {{ ?item wdt:P577 ?date FILTER(isLiteral(?date)) }} }}"
    return sorted(entity(row, "item") for row in client.select(query))
