"""Whose marks of a film a member most wants to see: those of their matches, and of the people whom they follow."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from moviesite.accounts.models import Follow, Member
from moviesite.accounts.services import with_members
from moviesite.catalog.models import Film
from moviesite.db.bulk import Joined, split_integers
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark
from recommender.engine.people import match_percent
from recommender.services.people import PersonCard
from recommender.services.similarity import closest_among
from recommender.services.users import UserContext

RATERS_SHOWN = 5


def ratings_by_matches(user: UserContext, film: Film) -> list[tuple[Mark, PersonCard]]:
    """The ratings of the closest members who have one."""
    if not user.rating_count:
        return []
    matches = closest_among(user, split_integers(ids for _film, ids in raters_of.rows(film.pk)), limit=RATERS_SHOWN)
    found = ratings_by.objects(film.pk, [match.other_id for match in matches]) if matches else []
    by_member = {mark.member_id: mark for mark in found}
    return [
        (mark, PersonCard(mark.member, match.similarity, match.shared, match_percent(match.similarity), []))
        for match in matches
        if (mark := by_member.get(match.other_id))
    ]


@Prepared
def raters_of(film_id: Any) -> QuerySet[Mark, Any]:
    return Mark.objects.filter(film=film_id).public().rated().values_list("film").annotate(ids=Joined("member"))


@Prepared
def ratings_by(film_id: Any, member_ids: Any) -> QuerySet[Mark]:
    return Mark.objects.filter(film=film_id, member__in=member_ids).public().rated().select_related("member")


def marks_by_followed(viewer: Member, film: Film) -> Sequence[Mark]:
    return with_members(latest_by_followed.objects(viewer.pk, film.pk))


@Prepared
def latest_by_followed(member_id: Any, film_id: Any) -> QuerySet[Mark]:
    followed = Follow.objects.filter(member=member_id, other__is_active=True).values("other")
    marks = Mark.objects.public().filter(film=film_id, member__in=followed)
    # Ordered by the bare column, SQLite would walk all the film's marks in that order.
    return marks.order_by((F("moment") + 0).desc(nulls_last=True), "-pk")[:RATERS_SHOWN]
