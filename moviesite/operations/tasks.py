"""The worker's housekeeping."""

from django.contrib.sessions.backends.db import SessionStore
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, on_startup

from moviesite.limits import forget_old_counts
from moviesite.ratings.scores import recount_if_behind


@db_periodic_task(crontab(minute="30"), expires=3600)
def clear_expired() -> None:
    SessionStore.clear_expired()
    forget_old_counts()


on_startup()(recount_if_behind)
recount_now_and_then = db_periodic_task(crontab(minute="*/10"), expires=600)(recount_if_behind)
