"""Ask about a batch of films, and act on the answers. The worker and the command both go one slice at a time."""

import re
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.core import locks
from moviesite.core.errors import InputError
from moviesite.merging.duplicates import best_first, ids_of
from moviesite.merging.films import is_an_import_running, merge_films
from moviesite.sources.wikidata.backlog import next_films, remember
from moviesite.sources.wikidata.client import Client, NoAnswerError
from moviesite.sources.wikidata.filling import fill_in
from moviesite.sources.wikidata.identity import Finding, identify
from moviesite.sources.wikidata.models import LARGEST_BATCH, Answer, Enrichment

PAUSE, PAUSE_WHILE_BUSY, LONGEST_BACK_OFF = 1, 5, 3600
CONTACT = re.compile(r"(?=.*(?:\w@\w|https?://\w))[ -'*-~]{3,200}", re.ASCII)


@dataclass
class Slice:
    pause: float | None  # seconds until the next one, or None when no film is waiting
    answers: Counter[Answer] = field(default_factory=Counter)
    joined: int = 0
    error: str = ""


def checked_contact(contact: str) -> str:
    if not CONTACT.fullmatch(contact := contact.strip()):
        raise InputError(_("Wikidata requires a contact: an e-mail or web address, in ASCII and without brackets."))
    return contact


def run_slice(contact: str, seconds: float) -> Slice:
    """Waits `seconds` for Wikidata, and never sleeps."""
    with locks.if_free(locks.WIKIDATA) as is_our_turn:
        if not is_our_turn:
            return Slice(PAUSE_WHILE_BUSY)
        state = Enrichment.current()
        if state.seconds_to_wait:
            return Slice(state.seconds_to_wait)
        if not (film_ids := next_films(state.batch)):
            return Slice(None)
        if is_an_import_running():
            return Slice(PAUSE_WHILE_BUSY)
        return enrich(film_ids, Client(contact, time.monotonic() + seconds), state)


def enrich(film_ids: list[int], client: Client, state: Enrichment) -> Slice:
    try:
        findings = identify(client, film_ids)
    except NoAnswerError as error:
        return back_off(film_ids, error, state)
    now, batch = timezone.now(), min(state.batch + state.batch // 4 + 1, LARGEST_BATCH)
    Enrichment.change(answered=now, not_before=now + timedelta(seconds=PAUSE), batch=batch, failures=0, error="")
    try:
        joined = apply(findings)
    except InputError:  # An import or an admin got to one of the films first, so the batch is asked again.
        return Slice(PAUSE_WHILE_BUSY)
    return Slice(PAUSE, Counter(finding.answer for finding in findings), joined)


def apply(findings: list[Finding]) -> int:
    """Return how many films were joined to others."""
    items, joined = {}, 0
    for film_ids, item in {finding.film_ids: finding.item for finding in findings if finding.item}.items():
        if films := best_first(film_ids):
            if len(films) > 1:
                # Before the others' names, which may come from a member's file and must not rename a shared film.
                fill_in({films[0].pk: item})
            for gone in films[1:]:
                merge_films(films[0], gone)
                joined += 1
            items[films[0].pk] = item
    fill_in(items)
    remember((finding.ids, finding.answer) for finding in findings)
    return joined


def back_off(film_ids: list[int], error: NoAnswerError, state: Enrichment) -> Slice:
    batch = max(len(film_ids) // 2, 1) if error.asked_too_much else state.batch
    if error.asked_too_much and len(film_ids) == 1:
        # Otherwise one film that always breaks the reply would hold up all the others.
        remember([(ids_of(film_ids)[film_ids[0]], Answer.PUT_OFF)])
    wait = max(error.wait, min(error.wait * 2 ** min(state.failures, 12), LONGEST_BACK_OFF))
    not_before = timezone.now() + timedelta(seconds=wait)
    Enrichment.change(not_before=not_before, batch=batch, failures=state.failures + 1, error=str(error))
    return Slice(wait, error=str(error))
