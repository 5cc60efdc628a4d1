"""The worker's housekeeping."""

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.utils import timezone
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, on_startup

from moviesite.accounts import avatars
from moviesite.accounts.scrubbing import scrub_if_due
from moviesite.db.sql import run
from moviesite.operations.setup import tasks  # noqa: F401 (the worker looks for tasks only here)
from moviesite.ratings.scores import recount_if_behind
from moviesite.web.limits import forget_old_counts


@db_periodic_task(crontab(minute="30"), expires=3600)
def clear_expired() -> None:
    SessionStore.clear_expired()
    forget_old_counts()
    clear_expired_cache_rows()
    scrub_if_due()


def clear_expired_cache_rows() -> None:
    """Django's database cache removes them only once it is full."""
    table = connection.ops.quote_name(str(settings.CACHES["default"]["LOCATION"]))
    run(f"DELETE FROM {table} WHERE expires < %s", connection.ops.adapt_datetimefield_value(timezone.now()))


sweep_avatars = db_periodic_task(crontab(minute="25", hour="4"), expires=3600)(avatars.sweep)
on_startup()(recount_if_behind)
recount_now_and_then = db_periodic_task(crontab(minute="*/10"), expires=600)(recount_if_behind)
