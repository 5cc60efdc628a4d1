"""The worker asks Wikidata one slice at a time, and does whatever else is waiting in between."""

from django.conf import settings
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task

from moviesite.sources.wikidata.enriching import PAUSE, run_slice
from moviesite.sources.wikidata.models import Enrichment

SECONDS_PER_SLICE = 8
AFTER_ALL_ELSE = -10


@db_periodic_task(crontab(minute="*"), expires=60, priority=AFTER_ALL_ELSE)
def enrich_if_on() -> None:
    """Picks up new films, and goes on after a wait or a restart."""
    enrich_some.call_local()


@db_task(priority=AFTER_ALL_ELSE)
def enrich_some() -> None:
    state = Enrichment.current()
    # A slice that comes too soon does nothing and has no successor, so runs of slices never pile up.
    if state.is_on and settings.WIKIDATA_URL and run_slice(state.contact, SECONDS_PER_SLICE).answers:
        enrich_some.schedule(delay=PAUSE)
