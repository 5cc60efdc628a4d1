"""Two years of weekly screenings for the page benchmark's site. Needs Django set up."""

import datetime

from django.utils import timezone

from moviesite.accounts.models import Member
from moviesite.ratings.models import FilmScore
from moviesite.screenings.models import Answer, Attendance, Screening
from moviesite.screenings.planning import propose

WEEKS, AUDIENCE = 104, 25


def add_screenings():
    """The last is still to come, and its film is put to a vote."""
    soon, week = timezone.now() + datetime.timedelta(days=300), datetime.timedelta(weeks=1)
    members = list(Member.objects.order_by("pk")[:AUDIENCE])
    films = FilmScore.objects.order_by("-count", "film").values_list("film", flat=True)[:WEEKS]
    usual = {"host": members[0], "zone": "UTC", "place": "Room 1"}
    past = [
        Screening(film_id=film, starts=timezone.now() - age * week, is_follow_up_sent=True, **usual)
        for age, film in enumerate(films, 1)
    ]
    screenings = Screening.objects.bulk_create(
        [*past, Screening(starts=soon, is_voting=True, vote_closes=soon, **usual)]
    )
    Attendance.objects.bulk_create(
        Attendance(screening=screening, member=member, answer=Answer.COMING, predicted_score=7)
        for screening in screenings
        for member in members
    )


def own_screening(member):
    hosted = member.screenings.filter(place="At home").first()
    return hosted or propose(member, starts=timezone.now() + datetime.timedelta(days=30), zone="UTC", place="At home")
