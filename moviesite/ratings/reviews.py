"""A film's short reviews, and 有用 votes on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, Func, IntegerField, OuterRef, QuerySet, Subquery

from moviesite.accounts.models import Follow, Member, blocked_around
from moviesite.accounts.services import with_members
from moviesite.catalog.models import Film
from moviesite.db.locking import require_locks, row, with_locks
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark, Review, Vote
from moviesite.ratings.models.privacy import FilmRecordQuerySet


class ReviewOrder(StrEnum):
    USEFUL = "useful"
    NEWEST = "newest"
    FRIENDS = "friends"


@cache
def review_ids_by(order: ReviewOrder) -> Prepared[Review]:
    def review_ids(film_id: Any, viewer_id: Any, blocked: Any) -> QuerySet[Review, Any]:
        reviews = Review.objects.published(blocked).filter(film=film_id).newest_first()
        if order == ReviewOrder.FRIENDS:
            reviews = reviews.filter(member__in=Follow.objects.filter(member=viewer_id).values("other"))
        if order == ReviewOrder.USEFUL:
            reviews = reviews.order_by(vote_count().desc(), *reviews.query.order_by)
        return reviews.values_list("pk")

    return Prepared(review_ids)


@Prepared
def with_votes(review_ids: Any, viewer_id: Any, blocked: Any) -> QuerySet[Review]:
    # A merge can leave a public review on a private mark, whose stars are then nobody else's business.
    public_mark = Mark.objects.public().filter(pk=OuterRef("mark"))
    reviews = Review.objects.published(blocked).filter(pk__in=review_ids)
    return reviews.annotate(
        useful=vote_count(),
        voted=Exists(Vote.objects.filter(review=OuterRef("pk"), member=viewer_id)),
        score=Subquery(public_mark.values("score")),
        status=Subquery(public_mark.values("status")),
    )


def vote_count() -> Subquery:
    votes = Vote.objects.filter(review=OuterRef("pk")).exclude(member__in=Member.objects.inactive_ids())
    return Subquery(votes.values(count=Func(template="COUNT(*)", output_field=IntegerField())))


class Reviews:
    """The public reviews that a viewer may read."""

    def __init__(self, viewer: Member | AnonymousUser) -> None:
        self.viewer_id = viewer.pk or 0
        self.blocked = blocked_around(viewer)

    def of_film(self, film: Film, order: ReviewOrder) -> list[int]:
        """Their ids, which are all in an index."""
        return [pk for (pk,) in review_ids_by(order).rows(film.pk, self.viewer_id, self.blocked)]

    def read(self, review_ids: Sequence[int]) -> list[Review]:
        """In this order, with `useful` votes, whether the viewer `voted`, and the author's `score` and `status`."""
        reviews = with_votes.objects(review_ids, self.viewer_id, self.blocked) if review_ids else []
        return sorted(with_members(reviews), key=lambda review: review_ids.index(review.pk))


def by_mark(reviews: FilmRecordQuerySet[Review], marks: Iterable[Mark]) -> defaultdict[int, list[Review]]:
    """Those of these reviews that each mark has, by its id, the latest first."""
    found, marks = defaultdict(list), list(marks)
    for review in reviews.filter(mark__in=marks).newest_first() if marks else ():
        found[review.mark_id].append(review)
    return found


def vote(member: Member, review: Review, *, useful: bool) -> None:
    """Nobody votes for their own review."""
    with_locks([row(Film, review.film_id)], lambda: store_vote(member, review, useful=useful))


def store_vote(member: Member, review: Review, *, useful: bool) -> None:
    film_ids = list(Review.objects.filter(pk=review.pk).values_list("film", flat=True))
    require_locks(row(Film, pk) for pk in film_ids)  # A merge may have moved the review.
    if useful and review.member_id != member.pk and film_ids:
        Vote.objects.get_or_create(review=review, member=member)
    else:
        review.votes.filter(member=member).delete()
