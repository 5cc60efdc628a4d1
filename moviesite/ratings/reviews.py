"""A film's short reviews, and 有用 votes on them."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, F, Func, IntegerField, OuterRef, QuerySet, Subquery

from moviesite.accounts.models import Follow, Member, blocked_around
from moviesite.accounts.services import with_members
from moviesite.catalog.models import Film
from moviesite.prepared import Prepared
from moviesite.ratings.models import Mark, Vote


class ReviewOrder(StrEnum):
    USEFUL = "useful"
    NEWEST = "newest"
    FRIENDS = "friends"


@cache
def in_order(order: ReviewOrder) -> Prepared[Mark]:
    def review_ids(film_id: Any, viewer_id: Any, blocked: Any) -> QuerySet[Mark, Any]:
        reviews = public_reviews(blocked).filter(film=film_id)
        if order == ReviewOrder.FRIENDS:
            reviews = reviews.filter(member__in=Follow.objects.filter(member=viewer_id).values("other"))
        leading = [vote_count().desc()] if order == ReviewOrder.USEFUL else []
        return reviews.order_by(*leading, F("moment").desc(nulls_last=True), "-pk").values_list("pk")

    return Prepared(review_ids)


@Prepared
def with_votes(mark_ids: Any, viewer_id: Any, blocked: Any) -> QuerySet[Mark]:
    voted = Exists(Vote.objects.filter(mark=OuterRef("pk"), member=viewer_id))
    return public_reviews(blocked).filter(pk__in=mark_ids).annotate(useful=vote_count(), voted=voted)


def public_reviews(blocked: Any) -> QuerySet[Mark]:
    return Mark.objects.public().reviewed().of_active_members().exclude(member__in=blocked)


def vote_count() -> Subquery:
    votes = Vote.objects.filter(mark=OuterRef("pk"))
    return Subquery(votes.values(count=Func(template="COUNT(*)", output_field=IntegerField())))


class Reviews:
    """The public reviews that a viewer may read."""

    def __init__(self, viewer: Member | AnonymousUser) -> None:
        self.viewer_id = viewer.pk or 0
        self.blocked = blocked_around(viewer)

    def of_film(self, film: Film, order: ReviewOrder) -> list[int]:
        """Their ids, which are all in an index."""
        return [pk for (pk,) in in_order(order).rows(film.pk, self.viewer_id, self.blocked)]

    def read(self, mark_ids: Sequence[int]) -> list[Mark]:
        """In this order, each with its member, its number of `useful` votes and whether the viewer `voted`."""
        reviews = with_votes.objects(mark_ids, self.viewer_id, self.blocked) if mark_ids else []
        return sorted(with_members(reviews), key=lambda review: mark_ids.index(review.pk))


def vote(member: Member, review: Mark, *, useful: bool) -> None:
    """Nobody votes for their own review."""
    if useful and review.member_id != member.pk:
        Vote.objects.get_or_create(mark=review, member=member)
    else:
        review.votes.filter(member=member).delete()
