"""One slice of work at a time across all processes, with the pauses and waits that Wikidata expects."""

import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.core import locks
from moviesite.core.errors import InputError
from moviesite.merging.films import is_an_import_running
from moviesite.sources.wikidata.client import Client, NoAnswerError
from moviesite.sources.wikidata.models import Answer, Enrichment

PAUSE, PAUSE_WHILE_BUSY, LONGEST_BACK_OFF = 1, 5, 3600
CONTACT = re.compile(r"(?=.*(?:\w@\w|https?://\w))[ -'*-~]{3,200}", re.ASCII)


@dataclass
class Slice:
    pause: float | None = PAUSE  # seconds until the next one, or None when nothing is waiting
    answers: Counter[Answer] = field(default_factory=Counter)
    joined: int = 0
    error: str = ""
    was_answered: bool = False


def checked_contact(contact: str) -> str:
    if not CONTACT.fullmatch(contact := contact.strip()):
        raise InputError(_("Wikidata requires a contact: an e-mail or web address, in ASCII and without brackets."))
    return contact


def is_on() -> bool:
    return bool(settings.WIKIDATA_URL) and Enrichment.current().is_on


def take_turn(contact: str, seconds: float, work: Callable[[Client], Slice | None]) -> Slice:
    """`work` returns None if it has nothing to ask. This waits `seconds` for Wikidata, and never sleeps."""
    with locks.if_free(locks.WIKIDATA) as is_our_turn:
        if not is_our_turn or is_an_import_running():
            return Slice(PAUSE_WHILE_BUSY)
        state = Enrichment.current()
        if state.seconds_to_wait:
            return Slice(state.seconds_to_wait)
        started = time.monotonic()
        with closing(Client(contact, seconds, state.address)) as client:
            try:
                done = work(client)
            except NoAnswerError as error:
                return back_off(error, state, client.address)
            except InputError:  # An import or an admin got to one of the films first, so the batch is asked again.
                return Slice(PAUSE_WHILE_BUSY)
        if done is None:
            return Slice(None)
        # Resting as long as it worked keeps to half of the query time that Wikidata allows.
        done.pause, done.was_answered = max(PAUSE, time.monotonic() - started), True
        Enrichment.change(answered=timezone.now(), address=client.address, failures=0, error="")
        hold_off(done.pause)
        return done


def back_off(error: NoAnswerError, state: Enrichment, address: str) -> Slice:
    wait = max(error.wait, min(error.wait * 2 ** min(state.failures, 12), LONGEST_BACK_OFF))
    Enrichment.change(address=address, failures=state.failures + 1, error=str(error))
    hold_off(wait)
    return Slice(wait, error=str(error))


def hold_off(seconds: float) -> None:
    """Never shortens a wait, which a member's search may have been given meanwhile."""
    Enrichment.change(not_before=max(Enrichment.current().not_before, timezone.now() + timedelta(seconds=seconds)))


def next_batch(batch: int, largest: int, client: Client) -> int:
    """A batch grows only while it takes less than half of its time."""
    return min(batch + batch // 4 + 1, largest) if client.has_time_to_spare else batch
