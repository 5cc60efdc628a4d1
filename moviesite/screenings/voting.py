"""The approval vote on a screening's film."""

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.db.locking import locks_only
from moviesite.screenings.models import Answer, Approval, Attendance, Nomination, Screening
from moviesite.screenings.rules import check_going_ahead, current_screening, managed_screening, shared_film
from moviesite.screenings.signals import Kind, send_news

MOST_NOMINATIONS = 60
NOMINATIONS_PER_MEMBER = 5


def open_vote(screening: Screening, member: Member) -> Screening:
    screening = current_screening(screening, member)
    check_going_ahead(screening)
    if not screening.is_vote_open:
        raise InputError(_("The vote is closed."))
    return screening


@locks_only("screening")
def approve(member: Member, screening: Screening, film: Film) -> None:
    """A film that is not on the ballot becomes the member's nomination."""
    screening, film = open_vote(screening, member), shared_film(film)
    if screening.attendances.filter(member=member, answer=Answer.NOT_COMING).exists():
        raise InputError(_("You have said that you are not coming, so your vote would not count."))
    nomination = screening.nominations.filter(film=film).first() or nominate(member, screening, film)
    nomination.approvals.get_or_create(member=member)


def nominate(member: Member, screening: Screening, film: Film) -> Nomination:
    if screening.nominations.filter(member=member).count() >= NOMINATIONS_PER_MEMBER:
        raise InputError(_("You can nominate up to %(limit)d films.") % {"limit": NOMINATIONS_PER_MEMBER})
    if screening.nominations.count() >= MOST_NOMINATIONS:
        raise InputError(_("A vote can have up to %(limit)d films.") % {"limit": MOST_NOMINATIONS})
    return screening.nominations.create(film=film, member=member)


@locks_only("screening")
def withdraw_approval(member: Member, screening: Screening, film: Film) -> None:
    """The member's own nomination goes with it, unless someone else approves of that."""
    screening = open_vote(screening, member)
    Approval.objects.filter(nomination__screening=screening, nomination__film=film, member=member).delete()
    screening.nominations.filter(film=film, member=member, approvals=None).delete()


def counted_approvals(screening: Screening) -> QuerySet[Approval]:
    """Not those of deactivated members, nor of members who said before the vote closed that they are not coming."""
    declined = Attendance.objects.filter(screening=screening, member=OuterRef("member"), answer=Answer.NOT_COMING)
    in_time = declined.filter(answered__lte=screening.vote_closes or timezone.now())
    return Approval.objects.filter(~Exists(in_time), nomination__screening=screening, member__is_active=True)


def standings(screening: Screening) -> list[tuple[Nomination, int]]:
    """With their votes, the leader first. A tie goes to the better group pick, and then to the earlier nomination."""
    votes = dict(counted_approvals(screening).values_list("nomination").annotate(count=Count("*")).order_by())
    nominations = screening.nominations.filter(film__listed=True).select_related("film", "member")
    tallied = [(nomination, votes.get(nomination.pk, 0)) for nomination in nominations]
    return sorted(tallied, key=lambda pair: (-pair[1], pair[0].rank is None, pair[0].rank, pair[0].pk))


@transaction.atomic
def close_vote(member: Member, screening: Screening) -> Screening:
    """Closing it again changes nothing."""
    screening = managed_screening(screening, member)
    check_going_ahead(screening)
    if screening.is_voting:
        decide(screening, actor=member)
    return screening


def decide(screening: Screening, actor: Member | None = None, film: Film | None = None) -> None:
    """End the vote, with its leader unless the host names another film."""
    screening.film = film or next((nomination.film for nomination, _votes in standings(screening)), None)
    screening.is_voting = False
    screening.vote_closes = min(timezone.now(), screening.vote_closes or timezone.now())
    screening.save_revision()
    voters = counted_approvals(screening).values_list("member", flat=True)
    concerned = [*screening.attendances.interested().member_ids(), *voters, *filter(None, [screening.host_id])]
    send_news(screening, Kind.DECIDED, concerned, actor)
