"""How a command works through slices without the worker."""

from collections.abc import Callable, Iterator
from time import sleep

from django.conf import settings

from moviesite.core.commands import SiteCommand
from moviesite.core.errors import InputError
from moviesite.sources.wikidata.downloading import download_slice, plan_everything
from moviesite.sources.wikidata.models import Download, Enrichment
from moviesite.sources.wikidata.pacing import Slice, checked_contact, is_on

MOST_FAILURES = 3
LONGEST_SLEEP = 300


def contact_for_command(contact: str | None) -> str:
    if not settings.WIKIDATA_URL:
        raise InputError("MOVIESITE_WIKIDATA_URL is empty, so this site never asks Wikidata.")
    if not (contact := contact or Enrichment.current().contact or settings.PUBLIC_URL):
        raise InputError("Wikidata requires a contact. Give your e-mail or web address with --contact.")
    return checked_contact(contact)


def answered_slices(command: SiteCommand, run: Callable[[], Slice], is_more: Callable[[], bool]) -> Iterator[Slice]:
    """Sleeps between them, and gives up with the cause if Wikidata keeps failing."""
    failures = 0
    while is_more() and (done := run()).pause is not None:
        failures = 0 if done.was_answered else failures + bool(done.error)
        if done.was_answered:
            yield done
        elif failures == MOST_FAILURES or done.pause > LONGEST_SLEEP or (done.error and not is_more()):
            cause = Enrichment.current().error
            raise InputError(f"{cause} Nothing is lost: run this again in {done.pause:.0f} s or later.")
        else:
            command.note(f"{done.error} Waiting {done.pause:.0f} s.".strip())
        if is_more():
            sleep(done.pause)


def download_everything(command: SiteCommand, contact: str | None) -> None:
    checked = contact_for_command(contact)
    plan_everything()
    with command.progress() as report:
        for _ in answered_slices(command, lambda: download_slice(checked), lambda: Download.current().is_under_way):
            download = Download.current()
            report(f"Fetched {download.films} films from Wikidata", download.done)
    download = Download.current()
    if download.items_put_off or download.spans_put_off:
        counts = f"{len(download.items_put_off)} films and {len(download.spans_put_off)} spans of release dates"
        command.note(f"No readable reply came for {counts}. They are asked for again with the next download.")
    if not is_on():
        command.note("Turn Wikidata on in the admin to get new releases each week.")
