from huey import crontab
from huey.contrib.djhuey import db_periodic_task

from moviesite.ratings.scores import recount_held_films
from moviesite.ratings.undo import forget_old_undos

forget_undos_now_and_then = db_periodic_task(crontab(minute="*/10"), expires=600)(forget_old_undos)
review_bursts_now_and_then = db_periodic_task(crontab(minute="*/10"), expires=600)(recount_held_films)
