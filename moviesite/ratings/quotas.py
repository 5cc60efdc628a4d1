"""How much one member may keep in all, which bounds the time and memory of their export and their pages.

Whoever is over a quota, as after an operator's import, keeps it all and may change it, but cannot add to it.
"""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Length
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.ratings.incoming import IncomingMark
from moviesite.ratings.models import ListEntry, Mark, Review, Tag, Viewing


@dataclass(eq=False)
class Quota:
    most: int
    refusal: StrOrPromise
    used: Prepared[Any]


def quota(most: int, refusal: StrOrPromise, model: Any, member: str = "member", text: str = "") -> Quota:
    """Of the member's rows, or of the characters in their `text` column."""
    amount = Sum(Length(text)) if text else Count("*")

    def used(member_id: Any) -> QuerySet[Any, Any]:
        rows = model.objects.filter(**{member: member_id}).order_by()
        totals: QuerySet[Any, Any] = rows.values(member).annotate(used=amount).values_list("used")
        return totals

    return Quota(most, refusal, Prepared(used))


MARKS = quota(50_000, _("You can mark up to %(most)s films."), Mark)
VIEWINGS = quota(100_000, _("You can log up to %(most)s viewings in all."), Viewing, "mark__member")
TAGS = quota(200_000, _("Your films can carry up to %(most)s tags in all."), Tag, "mark__member")
REVIEWS = quota(50_000, _("You can keep up to %(most)s reviews."), Review)
REVIEW_TEXT = quota(20_000_000, _("Your reviews can have up to %(most)s characters in all."), Review, text="text")
ENTRIES = quota(100_000, _("You can put up to %(most)s films in lists in all."), ListEntry, "added_by")
NOTE_TEXT = quota(
    5_000_000, _("Your notes in lists can have up to %(most)s characters in all."), ListEntry, "added_by", "note"
)


class Room:
    """What a member may still add. Each total is read once, when it is first needed."""

    def __init__(self, member_id: int) -> None:
        self.member_id = member_id
        self.used: dict[Quota, int] = {}

    def take(self, *amounts: tuple[Quota, int]) -> None:
        """All of them, or else none and `InputError`."""
        growing = [(quota, amount) for quota, amount in amounts if amount > 0]
        for quota, amount in growing:
            if quota not in self.used:
                self.used[quota] = sum(used for (used,) in quota.used.rows(self.member_id))
            if self.used[quota] + amount > quota.most:
                raise InputError(quota.refusal % {"most": f"{quota.most:,}"})
        for quota, amount in growing:
            self.used[quota] += amount

    def why_none_for(self, new: IncomingMark, old: IncomingMark | None) -> str:
        """Takes what the mark has grown by, and then is empty."""
        before = amounts_in(old) if old else {}
        try:
            self.take(*((quota, amount - before.get(quota, 0)) for quota, amount in amounts_in(new).items()))
        except InputError as error:
            return str(error)
        return ""


def amounts_in(mark: IncomingMark) -> dict[Quota, int]:
    text = sum(len(review.text) for review in mark.reviews)
    return {MARKS: 1, VIEWINGS: len(mark.viewings), TAGS: len(mark.tags), REVIEWS: len(mark.reviews), REVIEW_TEXT: text}
