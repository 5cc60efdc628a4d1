"""Ask about a batch of films, and act on the answers. The worker and the command both go one slice at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moviesite.merging.duplicates import best_first, ids_of
from moviesite.merging.films import merge_films
from moviesite.ratings.models import best_known_first
from moviesite.sources.wikidata.backlog import DAYS_UNTIL_ASKED_AGAIN, next_films, remember
from moviesite.sources.wikidata.by_title import films_without_ids, identify_by_title, remember_titles
from moviesite.sources.wikidata.client import Client, NoAnswerError
from moviesite.sources.wikidata.filling import fill_in
from moviesite.sources.wikidata.identity import Finding, identify
from moviesite.sources.wikidata.models import LARGEST_BATCH, Answer, Enrichment
from moviesite.sources.wikidata.pacing import Slice, next_batch, take_turn


def run_slice(contact: str, seconds: float) -> Slice:
    return take_turn(contact, seconds, enrich_batch)


def enrich_batch(client: Client) -> Slice | None:
    batch = Enrichment.current().batch
    if film_ids := next_films(batch):
        with resizing(client, len(film_ids), lambda: remember([(ids_of(film_ids)[film_ids[0]], Answer.PUT_OFF)])):
            findings = identify(client, film_ids)
        joined = apply(findings)
    elif films := list(films_without_ids().order_by(best_known_first(), "pk")[:batch]):
        film_ids = [film.pk for film in films]
        with resizing(client, len(films), lambda: remember_titles(film_ids, DAYS_UNTIL_ASKED_AGAIN[Answer.PUT_OFF])):
            findings = identify_by_title(client, films)
        joined = apply(findings)
        remember_titles(film_ids, DAYS_UNTIL_ASKED_AGAIN[Answer.UNKNOWN])
    else:
        return None
    return Slice(answers=Counter(finding.answer for finding in findings), joined=joined)


@contextmanager
def resizing(client: Client, films: int, put_off: Callable[[], None]) -> Iterator[None]:
    """A batch that fails is halved. One film that always breaks the reply must not hold up all the others."""
    try:
        yield
    except NoAnswerError as error:
        if error.asked_too_much:
            Enrichment.change(batch=max(films // 2, 1))
            if films == 1:
                put_off()
        raise
    Enrichment.change(batch=next_batch(Enrichment.current().batch, LARGEST_BATCH, client))


def apply(findings: list[Finding]) -> int:
    """Return how many films were joined to others."""
    items, joined = {}, 0
    for film_ids, item in {finding.film_ids: finding.item for finding in findings if finding.item}.items():
        if films := best_first(film_ids):
            for gone in films[1:]:
                merge_films(films[0], gone)
                joined += 1
            items[films[0].pk] = item
    fill_in(items)
    remember((finding.ids, finding.answer) for finding in findings)
    return joined
