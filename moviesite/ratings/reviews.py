"""A film's short reviews, and 有用 votes on them."""

from enum import StrEnum

from django.contrib.auth.models import AnonymousUser
from django.db.models import Count, Exists, F, OrderBy, OuterRef, QuerySet

from moviesite.accounts.models import Follow, Member
from moviesite.ratings.models import Mark, Vote


class ReviewOrder(StrEnum):
    USEFUL = "useful"
    NEWEST = "newest"
    FRIENDS = "friends"


def readable_reviews(viewer: Member | AnonymousUser) -> QuerySet[Mark]:
    return Mark.objects.visible_to(viewer).public().reviewed().filter(member__is_active=True)


def reviews_for(viewer: Member | AnonymousUser, order: ReviewOrder = ReviewOrder.NEWEST) -> QuerySet[Mark]:
    """Public reviews that the viewer may read, each with its number of `useful` votes and whether they `voted`."""
    viewer_id = viewer.pk or 0
    reviews = readable_reviews(viewer)
    if order == ReviewOrder.FRIENDS:
        reviews = reviews.filter(member__in=Follow.objects.filter(member=viewer_id).values("other"))
    voted = Exists(Vote.objects.filter(mark=OuterRef("pk"), member=viewer_id))
    leading = ["-useful"] if order == ReviewOrder.USEFUL else []
    ordering: tuple[str | OrderBy, ...] = (*leading, F("moment").desc(nulls_last=True), "-pk")
    return reviews.annotate(useful=Count("votes"), voted=voted).order_by(*ordering).prefetch_related("member")


def vote(member: Member, review: Mark, *, useful: bool) -> None:
    """Nobody votes for their own review."""
    if useful and review.member_id != member.pk:
        Vote.objects.get_or_create(mark=review, member=member)
    else:
        review.votes.filter(member=member).delete()
