"""The sample site's screenings: one that is over, and one with an open vote."""

import datetime

from django.utils import timezone

from moviesite.accounts.feed_keys import renew_feed_key
from moviesite.screenings import attending, planning, voting
from moviesite.screenings.clock import run_clock
from moviesite.screenings.forecasts import refresh_forecast
from moviesite.screenings.models import Screening


def add_screenings(site):
    # The block walk forbids these two fields' words to whoever the host blocks.
    details = {"zone": "UTC", "name": site.text("list"), "description": site.text("note"), "place": site.text("place")}
    starts = timezone.now() + datetime.timedelta(days=9)
    past = planning.propose(site.owner, starts=starts, film=site.film, **details)
    coming = planning.propose(site.owner, starts=starts, link="http://127.0.0.1/meet", limit=9, **details)
    for screening in (past, coming):
        attending.answer(site.friend, screening, coming=True)
        refresh_forecast(screening)
    voting.approve(site.owner, coming, site.wished)
    Screening.objects.filter(pk=past.pk).update(starts=timezone.now() - datetime.timedelta(days=2))
    run_clock()
    renew_feed_key(site.owner)
    return past, coming
