"""What the background worker does for the catalogue."""

from huey import crontab
from huey.contrib.djhuey import db_periodic_task

from moviesite.catalog.posters.storage import sweep

sweep_posters = db_periodic_task(crontab(minute="20", hour="4"), expires=3600)(sweep)
