"""The worker asks Wikidata one slice at a time, and does whatever else is waiting in between."""

from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task

from moviesite.sources.wikidata.downloading import download_slice, plan_new_releases_if_due
from moviesite.sources.wikidata.enriching import run_slice
from moviesite.sources.wikidata.models import Download, Enrichment
from moviesite.sources.wikidata.pacing import is_on

SECONDS_PER_SLICE = 8
AFTER_ALL_ELSE = -10


@db_periodic_task(crontab(minute="*"), expires=60, priority=AFTER_ALL_ELSE)
def enrich_if_on() -> None:
    """Picks up new films, and goes on after a wait or a restart."""
    enrich_some.call_local()


@db_task(priority=AFTER_ALL_ELSE)
def enrich_some() -> None:
    """The site's own films go before the download."""
    if not is_on():
        return
    contact = Enrichment.current().contact
    done = run_slice(contact, SECONDS_PER_SLICE)
    if done.pause is None and Download.current().is_on:
        plan_new_releases_if_due()
        done = download_slice(contact)
    # A slice that comes too soon does nothing and has no successor, so runs of slices never pile up.
    if done.was_answered:
        enrich_some.schedule(delay=done.pause)
