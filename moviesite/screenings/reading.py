"""Screenings as one viewer may see them, for pages and the API alike.

A visitor learns when, which film and how many. Where, the description, the host and the guests are for members.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, cast

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.functional import cached_property

from moviesite.accounts.models import Member, Viewer, blocked_around
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark, Review
from moviesite.ratings.reviews import Reviews
from moviesite.screenings.clock import ASKS_FOR, run_clock
from moviesite.screenings.forecasts import refresh_forecast
from moviesite.screenings.models import STAYS_CURRENT, Answer, Attendance, Nomination, Screening, ScreeningQuerySet
from moviesite.screenings.voting import counted_approvals, standings
from recommender.services.audiences import describe_films
from recommender.services.groups import possible_companions

REVIEWS_SHOWN = 50


def screenings_for(viewer: Viewer) -> ScreeningQuerySet:
    run_clock()
    return Screening.objects.visible_to(viewer).select_related("film", "host")


@Prepared
def first_after(moment: Any, blocked: Any) -> QuerySet[Screening]:
    screenings = Screening.objects.not_hosted_by(blocked).going_ahead()
    return screenings.starting_after(moment).select_related("film", "host")[:1]


@Prepared
def last_attended(member_id: Any, start: Any, end: Any, blocked: Any) -> QuerySet[Screening]:
    screenings = Screening.objects.not_hosted_by(blocked).going_ahead().starting_after(start).filter(starts__lte=end)
    attended = screenings.filter(attendances__member=member_id, attendances__answer=Answer.COMING, film__listed=True)
    return attended.reverse().select_related("film", "host")[:1]


def next_and_last(viewer: Viewer) -> tuple[Screening | None, Screening | None]:
    """The next screening, and the latest that the viewer came to, while it is worth asking how that was."""
    run_clock()
    now, blocked = timezone.now(), blocked_around(viewer)
    past_by = now - STAYS_CURRENT
    return first_after.first(past_by, blocked), last_attended.first(viewer.pk or 0, now - ASKS_FOR, past_by, blocked)


def programme(viewer: Viewer, *, past: bool) -> QuerySet[Screening]:
    """A cancelled screening stays in the list of those who meant to come, until its time has passed."""
    if past:
        return screenings_for(viewer).going_ahead().past()
    meant_to_come = Exists(Attendance.objects.interested().filter(screening=OuterRef("pk"), member=viewer.pk or 0))
    return screenings_for(viewer).coming().filter(Q(cancelled=False) | meant_to_come)


@dataclass(frozen=True)
class Rating:
    member: Member
    score: int
    predicted_score: float | None

    @property
    def stars(self) -> float:
        return self.score / 2

    @property
    def predicted_stars(self) -> float | None:
        return self.predicted_score and self.predicted_score / 2


@dataclass(frozen=True)
class BallotLine:
    nomination: Nomination
    nominator: Member | None
    votes: int
    is_approved: bool  # by the viewer
    reason: str
    predicted_stars: float | None


@dataclass
class Evening:
    screening: Screening
    viewer: Viewer
    blocked: set[int]
    attendances: list[Attendance]
    scores: dict[int, int]  # public ratings of its film, by member

    @property
    def host(self) -> Member | None:
        host = self.screening.host
        return host if host and self.may_name(host) else None

    @property
    def shows_hosts_details(self) -> bool:
        return self.viewer.is_authenticated and self.screening.shown_host is not None

    @property
    def place(self) -> str:
        return self.screening.place if self.shows_hosts_details else ""

    @property
    def link(self) -> str:
        return self.screening.link if self.shows_hosts_details else ""

    @property
    def description(self) -> str:
        return self.screening.description if self.shows_hosts_details else ""

    @property
    def own_answer(self) -> str | None:
        return next((one.answer for one in self.attendances if one.member_id == self.viewer.pk), None)

    @property
    def place_in_line(self) -> int | None:
        waiting = self.member_ids(Answer.WAITING)
        return waiting.index(self.viewer.pk) + 1 if self.viewer.pk in waiting else None

    @property
    def coming_count(self) -> int:
        return len(self.member_ids(Answer.COMING))

    @property
    def waiting_count(self) -> int:
        return len(self.member_ids(Answer.WAITING))

    @property
    def is_full(self) -> bool:
        return self.screening.limit is not None and self.coming_count >= self.screening.limit

    @property
    def coming(self) -> list[Member]:
        return [one.member for one in self.attendances if one.answer == Answer.COMING and self.may_name(one.member)]

    @property
    def waiting(self) -> list[Member]:
        return [one.member for one in self.attendances if one.answer == Answer.WAITING and self.may_name(one.member)]

    def member_ids(self, answer: Answer) -> list[int]:
        return [one.member_id for one in self.attendances if one.answer == answer]

    def may_name(self, member: Member) -> bool:
        return self.viewer.is_authenticated and member.is_active and member.pk not in self.blocked

    @cached_property
    def _ratings(self) -> list[Rating]:
        came = (one for one in self.attendances if one.answer == Answer.COMING and one.member_id in self.scores)
        ratings = [Rating(one.member, self.scores[one.member_id], one.predicted_score) for one in came]
        return sorted(ratings, key=lambda rating: -rating.score)

    @property
    def ratings(self) -> list[Rating]:
        return [rating for rating in self._ratings if self.may_name(rating.member)]

    @property
    def rating_count(self) -> int:
        return len(self._ratings)

    @property
    def mean_stars(self) -> float | None:
        return fmean(rating.stars for rating in self._ratings) if self._ratings else None

    @property
    def predicted_stars(self) -> float | None:
        """Only for those whose stars are in the mean, so that the two compare."""
        predictions = [stars for rating in self._ratings if (stars := rating.predicted_stars)]
        return fmean(predictions) if predictions else None

    @cached_property
    def reviews(self) -> list[Review]:
        if not self.screening.has_room_stars:
            return []
        readable = Reviews(self.viewer)
        written = Review.objects.published(self.blocked).filter(film=self.screening.film_id, member__in=self.coming)
        return readable.read(list(written.newest_first().values_list("pk", flat=True)[:REVIEWS_SHOWN]))

    @cached_property
    def ballot(self) -> list[BallotLine]:
        """The leader first. Reasons are for the open vote, and are counted afresh."""
        if self.screening.vote_closes is None:
            return []
        tallied, member_ids = standings(self.screening), self.member_ids(Answer.COMING)
        own = counted_approvals(self.screening).filter(member=self.viewer.pk or 0)
        approved = set(own.values_list("nomination", flat=True))
        has_reasons = self.screening.is_vote_open and member_ids and self.viewer.is_authenticated
        picks = describe_films(member_ids, [one.film_id for one, _votes in tallied]) if has_reasons else {}
        return [
            BallotLine(
                one,
                one.member if one.member and self.may_name(one.member) else None,
                votes,
                one.pk in approved,
                replace(picks[one.film_id], may_dislike=one.may_dislike or 0).reason if picks else "",
                one.predicted_stars if picks else None,
            )
            for one, votes in tallied
        ]


def evenings(viewer: Viewer, screenings: Iterable[Screening]) -> list[Evening]:
    """In the same few queries for any number."""
    screenings = list(screenings)
    if not screenings:
        return []
    blocked, answers = blocked_around(viewer), Attendance.objects.filter(screening__in=screenings)
    attendances = defaultdict(list)
    for attendance in answers.of_active_members().select_related("member"):
        attendances[attendance.screening_id].append(attendance)
    screened = [screening.film_id for screening in screenings if screening.has_room_stars]
    marks = Mark.objects.published(blocked).rated().filter(film__in=screened, member__in=answers.values("member"))
    scores: defaultdict[int | None, dict[int, int]] = defaultdict(dict)
    for film_id, member_id, score in marks.values_list("film", "member", "score"):
        scores[film_id][member_id] = cast("int", score)
    return [
        Evening(one, viewer, blocked, attendances[one.pk], scores[one.film_id] if one.has_room_stars else {})
        for one in screenings
    ]


def find_evening(viewer: Viewer, screening_id: int) -> Evening | None:
    """With its nominations or predictions brought up to date."""
    if (screening := screenings_for(viewer).filter(pk=screening_id).first()) is None:
        return None
    refresh_forecast(screening)
    return evenings(viewer, [screening])[0]


def companions_at(member: Member, screening: Screening) -> list[str]:
    """The usernames of those who are coming, as far as the member may watch together with them."""
    coming = screening.attendances.coming().values("member")
    return list(possible_companions(member).filter(pk__in=coming).values_list("username", flat=True))
