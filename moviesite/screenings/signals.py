"""How screenings tell the apps above them, such as notifications and chat, what has happened."""

from collections.abc import Iterable

from django.db import models
from django.dispatch import Signal

from moviesite.accounts.models import Member
from moviesite.screenings.models import Screening


class Kind(models.TextChoices):
    PROPOSED = "proposed"  # concerns every member
    CHANGED = "changed"  # its time, place, link or film; those who are coming or waiting
    CANCELLED = "cancelled"  # those who are coming or waiting
    DECIDED = "decided"  # the vote has closed; they, the host and the voters. `film` is None if none was nominated
    REMINDER = "reminder"  # the day before; those who are coming
    PROMOTED = "promoted"  # those who have moved up from the waiting list
    HOW_WAS_IT = "how_was_it"  # afterwards; those who came and have not logged it


# Sent inside the change's transaction with `screening`, `kind`, `member_ids` and `actor` (None if the clock did it).
# `member_ids` may be empty. It never holds the actor, a deactivated member, or one who cannot see the screening.
news = Signal()


def send_news(screening: Screening, kind: Kind, member_ids: Iterable[int], actor: Member | None = None) -> None:
    left_out = set(Member.objects.filter(is_active=False).values_list("pk", flat=True))
    if screening.host:
        left_out |= screening.host.blocked_either_way()
    if actor:
        left_out.add(actor.pk)
    news.send(Screening, screening=screening, kind=kind, member_ids=sorted(set(member_ids) - left_out), actor=actor)
