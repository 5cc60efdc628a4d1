"""The worker's housekeeping."""

from django.contrib.sessions.backends.db import SessionStore
from huey import crontab
from huey.contrib.djhuey import db_periodic_task

from moviesite.limits import forget_old_counts


@db_periodic_task(crontab(minute="30"), expires=3600)
def clear_expired() -> None:
    SessionStore.clear_expired()
    forget_old_counts()
