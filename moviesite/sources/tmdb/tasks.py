"""What the background worker does with TMDB."""

import time

from django.conf import settings
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task, on_startup

from moviesite.core import locks
from moviesite.sources.tmdb.dropping import drop_expired
from moviesite.sources.tmdb.fetching import fetch_slice
from moviesite.sources.tmdb.models import Fetcher

AFTER_EVERYTHING_ELSE = -10


@db_task(priority=AFTER_EVERYTHING_ELSE)
def fetch_until(end: float) -> None:
    """Each slice queues the next, which lets every other job go first."""
    with locks.if_free(locks.TMDB) as is_our_turn:
        outcomes = fetch_slice() if is_our_turn and time.time() < end else None
    if outcomes:
        fetch_until(end)


@db_periodic_task(crontab(minute="*"), expires=60)
def fetch_for_a_minute() -> None:
    if settings.TMDB_KEY:
        fetch_until(time.time() + 60)


@db_periodic_task(crontab(minute="10"), expires=3600)
def drop_old_data() -> None:
    drop_expired()


@on_startup()
def start_with_current_key() -> None:
    drop_expired()
    Fetcher.current().resume()
