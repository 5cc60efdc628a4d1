from django.utils import timezone
from huey import crontab
from huey.contrib.djhuey import db_periodic_task

from moviesite.screenings.clock import run_clock
from moviesite.screenings.models import REMIND_BEFORE, Screening


@db_periodic_task(crontab(), expires=60)
def keep_screenings_on_time() -> None:
    run_clock()
    # A screening's page refreshes its own forecast. This is for one that nobody opens before the vote or the film.
    soon, screenings = timezone.now() + REMIND_BEFORE, Screening.objects.not_started()
    for screening in screenings.filter(starts__lte=soon) | screenings.filter(is_voting=True, vote_closes__lte=soon):
        from moviesite.screenings.forecasts import refresh_forecast  # It loads the engine.

        refresh_forecast(screening)
