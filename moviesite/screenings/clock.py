"""What happens to screenings with nobody acting.

The worker runs it every minute. So does every page that shows screenings, which keeps a site without a worker right.
"""

import datetime
from contextlib import suppress
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from moviesite.db.prepared import Prepared
from moviesite.screenings.attending import coming_ids, fill_places, viewings_at
from moviesite.screenings.models import REMIND_BEFORE, STAYS_CURRENT, Attendance, Screening
from moviesite.screenings.planning import call_off
from moviesite.screenings.signals import Kind, send_news
from moviesite.screenings.voting import decide

ASKS_FOR = datetime.timedelta(days=7)  # how long after a screening "How was it?" is still worth asking


def run_clock() -> None:
    # Nearly always nothing is due, and this one query is all: there is no wait for the write lock.
    for screening_id in due_ids():
        # A full disk is no reason to refuse a read, and what is due stays due.
        with suppress(OperationalError), transaction.atomic():
            if screening_id in due_ids():
                advance(Screening.objects.get(pk=screening_id))


def due_ids() -> list[int]:
    now = timezone.now()
    return due.values(now, now + REMIND_BEFORE, now - STAYS_CURRENT)


@Prepared
def due(now: Any, remind_by: Any, past_by: Any) -> QuerySet[Screening, Any]:
    answers = Attendance.objects.filter(screening=OuterRef("pk")).order_by()
    taken = Subquery(answers.coming().values(count=Func(template="COUNT(*)", output_field=IntegerField())))
    has_room_for_more = Q(Exists(answers.waiting()), limit__gt=taken)
    has_no_host = Q(host=None) | Q(host__is_active=False)
    needs_reminder = Q(is_reminder_sent=False, starts__lte=remind_by)
    return (
        Screening.objects.going_ahead()
        .filter(
            Q(is_voting=True, vote_closes__lte=now)
            | Q(has_no_host | has_room_for_more | needs_reminder, starts__gt=now)
            | Q(is_follow_up_sent=False, starts__lte=past_by)
        )
        .values_list("pk")
    )


def advance(screening: Screening) -> None:
    if screening.shown_host is None and not screening.has_started:
        call_off(screening)
        return
    if screening.is_voting and not screening.is_vote_open:
        decide(screening)
    fill_places(screening)
    now = timezone.now()
    if not screening.is_reminder_sent and now < screening.starts <= now + REMIND_BEFORE:
        screening.is_reminder_sent = True
        send_news(screening, Kind.REMINDER, coming_ids(screening))
    if not screening.is_follow_up_sent and screening.is_past and screening.ends <= now:
        screening.is_follow_up_sent = True
        if screening.shown_film and now - screening.starts < ASKS_FOR:
            logged = viewings_at(screening).values_list("mark__member", flat=True)
            send_news(screening, Kind.HOW_WAS_IT, set(coming_ids(screening)).difference(logged))
    screening.save(update_fields=["is_reminder_sent", "is_follow_up_sent"])
