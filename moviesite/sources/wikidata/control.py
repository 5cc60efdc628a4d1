"""Start and stop Wikidata's work, and say how it is going. The admin's pages call these."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.sources.wikidata.downloading import plan_everything
from moviesite.sources.wikidata.models import Download, Enrichment
from moviesite.sources.wikidata.pacing import checked_contact
from moviesite.sources.wikidata.tasks import enrich_some


@dataclass(frozen=True)
class Status:
    is_barred: bool  # the settings rule out every request
    is_on: bool
    contact: str
    is_downloading: bool
    is_paused: bool  # a download is unfinished, and the worker is not going on with it
    done: float  # of the download, from 0 to 1
    films: int  # fetched by the latest download
    put_off: int  # films and spans of dates that failed, and wait for next week
    finished: datetime | None
    error: str  # in the reader's language


def status() -> Status:
    state, download = Enrichment.current(), Download.current()
    is_on = state.is_on and bool(settings.WIKIDATA_URL)
    return Status(
        is_barred=not settings.WIKIDATA_URL,
        is_on=is_on,
        contact=state.contact,
        is_downloading=download.is_under_way and is_on and download.is_on,
        is_paused=download.is_under_way and not (is_on and download.is_on),
        done=download.done,
        films=download.films,
        put_off=len(download.spans_put_off) + len(download.items_put_off),
        finished=download.finished,
        error=state.error and _(state.error),
    )


def turn_on(contact: str) -> None:
    if not settings.WIKIDATA_URL:
        raise InputError(_("This site never asks Wikidata: it is the demo, or its settings rule that out."))
    Enrichment.change(is_on=True, contact=checked_contact(contact))
    transaction.on_commit(enrich_some)


def turn_off() -> None:
    Enrichment.change(is_on=False)


@transaction.atomic
def start_download(contact: str) -> None:
    """Turn Wikidata on, and have the worker fetch its films or go on doing so. Raises `InputError`."""
    turn_on(contact)
    plan_everything()


def pause_download() -> None:
    """The weekly one too."""
    Download.change(is_on=False)
