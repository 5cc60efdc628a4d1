"""Who is coming, the waiting list, and logging the viewing afterwards."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.ratings.models import Mark, Viewing
from moviesite.ratings.services import log_viewings
from moviesite.screenings.models import Answer, Attendance, Screening
from moviesite.screenings.rules import check_going_ahead, current_screening
from moviesite.screenings.signals import Kind, send_news


@transaction.atomic
def answer(member: Member, screening: Screening, *, coming: bool) -> Answer:
    """Saying the same again keeps one's place. Once it has started, the answer is whether one was there."""
    screening = current_screening(screening, member)
    check_going_ahead(screening)
    earlier = screening.attendances.filter(member=member).values_list("answer", flat=True).first()
    if not coming:
        given = Answer.NOT_COMING
    elif earlier == Answer.COMING or screening.has_started:
        given = Answer.COMING
    else:
        given = Answer.WAITING  # behind all who wait already; `fill_places` seats them at once if there is room
    if given != earlier:
        screening.attendances.update_or_create(member=member, defaults={"answer": given, "answered": timezone.now()})
    return Answer.COMING if member.pk in fill_places(screening, actor=member) else given


def fill_places(screening: Screening, actor: Member | None = None) -> list[int]:
    """Move members up from the waiting list while there is room, and return their ids."""
    if screening.cancelled or screening.has_started:
        return []
    free = screening.limit and max(screening.limit - screening.attendances.coming().count(), 0)
    promoted = screening.attendances.waiting().member_ids()[:free]
    screening.attendances.filter(member__in=promoted).update(answer=Answer.COMING)
    if others := [pk for pk in promoted if actor is None or pk != actor.pk]:
        # No actor: whoever gave up their place may be hidden from those who gain it.
        send_news(screening, Kind.PROMOTED, others)
    return promoted


@transaction.atomic
def log_viewing(member: Member, screening: Screening) -> Mark:
    """It also counts the member among those who came. A new mark takes their default privacy."""
    screening = current_screening(screening, member)
    if not screening.has_started:
        raise InputError(_("This screening has not started yet."))
    if (film := screening.shown_film) is None:
        raise InputError(_("This screening has no film."))
    answer(member, screening, coming=True)
    return log_viewings(member, film, [screening.local_start.date()])


def viewings_at(screening: Screening) -> QuerySet[Viewing]:
    """Private ones too, so tell a member only of their own."""
    return Viewing.objects.filter(mark__film=screening.film_id, date=screening.local_start.date())


def has_logged(member: Member, screening: Screening) -> bool:
    return viewings_at(screening).filter(mark__member=member).exists()


def coming_ids(screening: Screening) -> list[int]:
    return Attendance.objects.filter(screening=screening).coming().member_ids()
