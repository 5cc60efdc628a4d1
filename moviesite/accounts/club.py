"""A small site is one club, in which everybody is shown to everybody without having to follow them."""

from typing import Any

from django.db.models import QuerySet

from moviesite.accounts.models import Member
from moviesite.db.prepared import Prepared

LARGEST_CLUB = 100


@Prepared
def first_active_members() -> QuerySet[Member, Any]:
    return Member.objects.filter(is_active=True).values_list("pk")[: LARGEST_CLUB + 1]


def everyone_if_few() -> set[int] | None:
    """The ids of all active members, or None on a larger site."""
    member_ids = {pk for (pk,) in first_active_members.rows()}
    return member_ids if len(member_ids) <= LARGEST_CLUB else None
