"""Fetch every film that has a Douban id or a few Wikipedia articles, newest first, and then each week's releases.

A slice either lists the films of one span of release dates, or fetches a batch of those listed.
"""

from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from moviesite.sources.wikidata.client import Client, NoAnswerError
from moviesite.sources.wikidata.filling import KeptLoader
from moviesite.sources.wikidata.items import describe
from moviesite.sources.wikidata.listing import films_released, undated_films
from moviesite.sources.wikidata.models import LARGEST_DOWNLOAD_BATCH, Download
from moviesite.sources.wikidata.pacing import Slice, next_batch, take_turn

# Half of the minute after which Wikidata stops a query.
SECONDS_PER_SLICE = 30
FIRST_YEAR_OF_ITS_OWN = 1910
EARLIEST = date(1870, 1, 1)
AHEAD = timedelta(days=90)
# A film gains its Douban id, articles and Chinese title in the months after its release.
STILL_NEW = timedelta(days=180)
WEEK = timedelta(days=7)
UNDATED: list[str] = []

loader = KeptLoader()


def spans_since(year: int) -> list[list[str]]:
    """Whole years, because a film of which only the year is known is dated 1 January."""
    end = timezone.localdate() + AHEAD
    return [
        [date(one, 1, 1).isoformat(), min(date(one + 1, 1, 1), end + timedelta(days=1)).isoformat()]
        for one in range(end.year, year - 1, -1)
    ]


@transaction.atomic
def plan_everything() -> None:
    """A download that is under way goes on from where it is."""
    Download.change(is_on=True)
    if not Download.current().is_under_way:
        oldest = [EARLIEST.isoformat(), date(FIRST_YEAR_OF_ITS_OWN, 1, 1).isoformat()]
        begin([*spans_since(FIRST_YEAR_OF_ITS_OWN), oldest, UNDATED], [])


@transaction.atomic
def plan_new_releases_if_due() -> None:
    download = Download.current()
    if download.finished and not download.is_under_way and download.finished + WEEK <= timezone.now():
        begin(spans_since((download.finished - STILL_NEW).year) + download.spans_put_off, download.items_put_off)


def begin(spans: list[list[str]], items: list[str]) -> None:
    afresh = {"spans_put_off": [], "items_put_off": [], "spans_listed": 0, "films": 0, "started": timezone.now()}
    Download.change(spans=spans, items=items, **afresh)


def download_slice(contact: str, seconds: float = SECONDS_PER_SLICE) -> Slice:
    return take_turn(contact, seconds, download_some)


def download_some(client: Client) -> Slice | None:
    download = Download.current()
    if not download.is_under_way:
        return None
    try:
        return fetch_batch(client, download) if download.items else list_span(client, download)
    finally:
        if not Download.current().is_under_way:
            Download.change(finished=timezone.now())
            loader.forget()


def list_span(client: Client, download: Download) -> Slice:
    span, *later = download.spans
    try:
        numbers = films_released(client, *span) if span else undated_films(client)
    except NoAnswerError as error:
        if error.asked_too_much and (parts := halves(span)):
            Download.change(spans=parts + later)
        elif error.asked_too_much:
            Download.change(spans=later, spans_put_off=[*download.spans_put_off, span])
        raise
    Download.change(spans=later, items=numbers, spans_listed=download.spans_listed + 1)
    return Slice()


def halves(span: list[str]) -> list[list[str]]:
    """The later one first, or none for a span that cannot be split."""
    if span == UNDATED:
        return []
    first, end = map(date.fromisoformat, span)
    middle = first + timedelta(days=(end - first).days // 2)
    return [[middle.isoformat(), span[1]], [span[0], middle.isoformat()]] if middle > first else []


def fetch_batch(client: Client, download: Download) -> Slice:
    numbers, later = download.items[: download.batch], download.items[download.batch :]
    try:
        items = describe(client, numbers)
    except NoAnswerError as error:
        if error.asked_too_much and len(numbers) > 1:
            Download.change(batch=len(numbers) // 2)
        elif error.asked_too_much:
            Download.change(items=later, items_put_off=download.items_put_off + numbers)
        raise
    batch = next_batch(download.batch, LARGEST_DOWNLOAD_BATCH, client)
    loaded = loader.load([item for item in items.values() if item.kind])
    Download.change(items=later, batch=batch, films=download.films + loaded)
    return Slice()
