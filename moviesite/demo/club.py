"""The demo's film club: a past screening, a coming one with a vote, and a pinned list. Its text is model-written.

It is staged once a model is trained, so that its nominations and predicted stars are the recommender's own.
"""

import datetime
import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.accounts.services import follow
from moviesite.catalog.models import Film
from moviesite.catalog.names import is_chinese
from moviesite.conversation.models import Notification, Reply
from moviesite.conversation.replies import add_reply
from moviesite.demo.catalogue import read_table
from moviesite.ratings import lists
from moviesite.ratings.models import FilmList
from moviesite.ratings.services import rate_film
from moviesite.ratings.shared_lists import set_pinned
from moviesite.ratings.writing import add_review
from moviesite.screenings import attending, planning, voting
from moviesite.screenings.forecasts import refresh_forecast
from moviesite.screenings.models import REMIND_BEFORE, Screening
from moviesite.screenings.signals import Kind
from moviesite.screenings.times import WEEK, from_wall_clock, on_wall_clock

COMING = uuid.uuid5(uuid.NAMESPACE_URL, "moviesite:demo:coming-screening")
ZONE, FRIDAY, EVENING = "Asia/Shanghai", 4, datetime.time(19, 30)
LEAST_NOTICE = datetime.timedelta(days=3)
DETAILS = {"zone": ZONE, "name": "周五放映 Friday film", "place": "204 教室 / Room 204", "limit": 12}

SHOWN = "饮食男女"
# One for each guest. Those in even places write in Chinese, and the others in English.
SCORES = [10, 9, 9, 8, 8, 7, 10, 9]
REVIEWS = {2: "和一屋子人一起看，才知道它原来这么好笑。", 3: "Came for the cooking, and rang my dad on the way home."}
SHORTLIST = {"一一": "三个小时，得挑个周末", "雨中曲": "For the last night of term", "千与千寻": "", "十二怒汉": ""}


@transaction.atomic
def stage_club() -> None:
    """Later starts only keep the coming screening ahead."""
    if Screening.objects.filter(host__origin=Member.Origin.SIMULATED).exists():
        postpone_coming()
    elif (film := best_known(SHOWN)) and len(guests := choose_guests(film)) == len(SCORES):
        add_past(guests, film)
        add_shortlist(guests)
        add_coming(guests)


def best_known(title: str) -> Film | None:
    return Film.objects.filter(title_zh=title).alias(marked=Count("marks")).order_by("-marked").first()


def choose_guests(film: Film) -> list[Member]:
    """The keenest members who have not marked the film, in each language by turns."""
    others = Member.objects.simulated().filter(is_active=True).exclude(Q(display_name="") | Q(marks__film=film))
    keenest: list[Member] = list(others.alias(marked=Count("marks")).order_by("-marked", "pk"))
    chinese = [member for member in keenest if is_chinese(member.display_name)]
    english = [member for member in keenest if not is_chinese(member.display_name)]
    return [member for pair in zip(chinese, english, strict=False) for member in pair][: len(SCORES)]


def next_friday() -> datetime.datetime:
    day = on_wall_clock(timezone.now() + LEAST_NOTICE, ZONE).date()
    day += datetime.timedelta((FRIDAY - day.weekday()) % 7)
    return from_wall_clock(datetime.datetime.combine(day, EVENING), ZONE)


def gather(guests: Sequence[Member], film: Film | None = None) -> Screening:
    screening = planning.propose(guests[0], starts=next_friday(), film=film, **DETAILS)
    for guest in guests[1:]:
        attending.answer(guest, screening, coming=True)
    refresh_forecast(screening)
    return screening


def add_past(guests: Sequence[Member], film: Film) -> None:
    screening = gather(guests, film)
    while not screening.is_past:
        screening.starts -= WEEK
    screening.is_reminder_sent = screening.is_follow_up_sent = True
    screening.created = screening.updated = screening.starts - WEEK
    screening.save()
    screening.notifications.all().delete()
    for place, (guest, score) in enumerate(zip(guests, SCORES, strict=True)):
        attending.log_viewing(guest, screening)
        mark = rate_film(guest, film, score=score)
        if place in REVIEWS:
            add_review(mark, REVIEWS[place], viewing=screening.local_start.date())
    converse(screening, "past", guests, since=screening.ends)


def add_coming(guests: Sequence[Member]) -> None:
    screening = gather(guests[:-1])
    Screening.objects.filter(pk=screening.pk).update(uid=COMING)
    for place, nomination in enumerate(screening.nominations.order_by("rank"), 1):
        for guest in guests[place - 1 : -1 : place]:
            voting.approve(guest, screening, nomination.film)
    converse(screening, "coming", guests, since=timezone.now() - datetime.timedelta(hours=2))
    if newcomer := Member.objects.simulated().filter(username="rock").first():
        follow(guests[0], newcomer)


def converse(screening: Screening, evening: str, guests: Sequence[Member], *, since: datetime.datetime) -> None:
    rows, thread = [row for row in read_table("replies.csv") if row["evening"] == evening], None
    for number, row in enumerate(rows):
        text = row["text"].format(*(guest.username for guest in guests))
        thread = add_reply(guests[int(row["speaker"])], screening, text, answering=thread if row["answers"] else None)
        written = since + number * datetime.timedelta(minutes=11)
        Reply.objects.filter(pk=thread.pk).update(created=written)


def add_shortlist(guests: Sequence[Member]) -> None:
    made = lists.create_list(
        guests[0], "下次放什么 What shall we screen?", description="谁都可以加。Everyone may add.", private=False
    )
    lists.change_list(made, everyone_edits=True)
    for guest, (title, note) in zip(guests, SHORTLIST.items(), strict=False):
        if film := best_known(title):
            lists.add_film(made, film, note=note, by=guest)
    set_pinned(FilmList.objects.filter(pk=made.pk), pinned=True)


def postpone_coming() -> None:
    """Once the time for its vote is up, it moves to a later Friday, and the vote opens again."""
    overdue = Screening.objects.going_ahead().filter(uid=COMING, starts__lte=timezone.now() + REMIND_BEFORE)
    if screening := overdue.first():
        screening.starts, screening.film, screening.vote_closes = next_friday(), None, None
        screening.is_follow_up_sent = False
        planning.set_start(screening)
        planning.set_vote(screening)
        screening.save_revision()
        Notification.objects.filter(screening=screening).exclude(news=Kind.PROPOSED).delete()
