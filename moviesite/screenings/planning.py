"""Proposing, changing, cancelling and repeating a screening."""

import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.ratings.services import current_member
from moviesite.screenings.attending import fill_places
from moviesite.screenings.models import REMIND_BEFORE, Answer, Screening
from moviesite.screenings.rules import managed_screening, shared_film
from moviesite.screenings.signals import Kind, send_news
from moviesite.screenings.times import next_week
from moviesite.screenings.voting import decide

COMING_PER_HOST = 30
DAYS_AHEAD = 730
NEWSWORTHY = {"starts", "place", "link", "film"}
REPEATED = ["name", "description", "zone", "place", "link", "limit", "library_only"]


@transaction.atomic
def propose(host: Member, **details: Any) -> Screening:
    """Without a `film` it goes to a vote. The host is coming. The same proposal again returns the first."""
    screening = Screening(host=current_member(host), **details)
    screening.film = screening.film and shared_film(screening.film)
    set_start(screening)
    set_vote(screening)
    screening.full_clean()
    hosted = host.screenings.not_started()
    if twin := hosted.filter(**{name: getattr(screening, name) for name in [*REPEATED, "starts", "film"]}).first():
        return twin
    if hosted.count() >= COMING_PER_HOST:
        raise InputError(_("You can host up to %(limit)d coming screenings.") % {"limit": COMING_PER_HOST})
    screening.save()
    screening.attendances.create(member=host, answer=Answer.COMING)
    send_news(screening, Kind.PROPOSED, Member.objects.values_list("pk", flat=True), host)
    return screening


def set_start(screening: Screening) -> None:
    now = timezone.now()
    if not now < screening.starts <= now + datetime.timedelta(DAYS_AHEAD):
        raise ValidationError({"starts": _("Choose a time in the next two years.")})
    screening.starts = screening.starts.astimezone(datetime.UTC)
    # So near the time, the news itself is the reminder.
    screening.is_reminder_sent = screening.starts - now <= REMIND_BEFORE


def set_vote(screening: Screening) -> None:
    """Unless told when, a vote closes in time for the reminder, or halfway to a screening that is nearer."""
    now, screening.is_voting = timezone.now(), screening.film is None
    if not screening.is_voting:
        screening.vote_closes = None
    elif screening.has_started:
        raise ValidationError({"film": _("It is too late for a vote. Choose the film.")})
    elif screening.vote_closes is None:
        screening.vote_closes = screening.starts - min(REMIND_BEFORE, (screening.starts - now) / 2)
    elif not now < screening.vote_closes <= screening.starts:
        raise ValidationError({"vote_closes": _("The vote must close between now and the start.")})


@transaction.atomic
def change(member: Member, screening: Screening, **details: Any) -> Screening:
    """Naming a `film` ends a vote, and None starts one."""
    screening = managed_screening(screening, member)
    if details.get("film"):
        details["film"] = shared_film(details["film"])
    changed = {name for name, value in details.items() if getattr(screening, name) != value}
    if not changed:
        return screening
    if "starts" in changed and screening.is_past:
        raise ValidationError({"starts": _("This screening is over. Repeat it instead.")})
    earlier_start, earlier_close = screening.starts, screening.vote_closes
    for name in changed:
        setattr(screening, name, details[name])
    if "starts" in changed:
        set_start(screening)
    if screening.film is None and (screening.is_voting or changed & {"film", "vote_closes"}):
        move_vote(screening, changed, screening.starts - earlier_start)
    else:
        screening.vote_closes = earlier_close
    if "limit" in changed:
        check_limit(screening)
    screening.full_clean(exclude=["host"])
    save_changes(screening, changed, member)
    return screening


def move_vote(screening: Screening, changed: set[str], delay: datetime.timedelta) -> None:
    """Its close keeps its distance from the start, while that leaves any time to vote."""
    if "vote_closes" not in changed and changed & {"starts", "film"}:
        moved = screening.vote_closes and screening.vote_closes + delay
        screening.vote_closes = moved if screening.is_voting and moved and moved > timezone.now() else None
    if changed & {"starts", "film", "vote_closes"}:
        set_vote(screening)


def check_limit(screening: Screening) -> None:
    if screening.limit and screening.limit < (coming := screening.attendances.coming().count()):
        message = _("%(count)d people are coming already, so there cannot be fewer places.") % {"count": coming}
        raise ValidationError({"limit": message})


def save_changes(screening: Screening, changed: set[str], actor: Member) -> None:
    if "film" in changed:
        screening.deleted_film_title = screening.forecast_version = ""
        screening.attendances.update(predicted_score=None)
    if screening.is_voting and screening.film:
        decide(screening, actor, screening.film)
        changed = changed - {"film"}
    else:
        screening.save_revision()
    if changed & NEWSWORTHY and not (screening.is_past or screening.cancelled):
        send_news(screening, Kind.CHANGED, screening.attendances.interested().member_ids(), actor)
    fill_places(screening)


@transaction.atomic
def cancel(member: Member, screening: Screening) -> Screening:
    """A past one that did not take place leaves the archive."""
    screening = managed_screening(screening, member)
    if not screening.cancelled:
        call_off(screening, member)
    return screening


def call_off(screening: Screening, actor: Member | None = None) -> None:
    screening.cancelled = True
    screening.save_revision()
    if not screening.is_past:
        send_news(screening, Kind.CANCELLED, screening.attendances.interested().member_ids(), actor)


def next_weeks_details(screening: Screening) -> dict[str, Any]:
    """For `propose`: the same evening, with the film put to a vote."""
    copied = {name: getattr(screening, name) for name in REPEATED}
    if screening.shown_host is None:
        copied |= {"place": "", "link": "", "description": ""}
    return copied | {"starts": next_week(screening.starts, screening.zone)}
