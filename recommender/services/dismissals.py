"""Films and people that a member does not want suggested."""

from typing import Any

from django.db.models import QuerySet

from moviesite.accounts.models import Follow, Member
from moviesite.catalog.models import Film, Viewer
from moviesite.db.prepared import Prepared
from recommender.models import Dismissal, HiddenFilm


@Prepared
def hidden_by(member_ids: Any) -> QuerySet[HiddenFilm, Any]:
    return HiddenFilm.objects.filter(member__in=member_ids).values_list("member", "film")


@Prepared
def followed_or_dismissed(member_ids: Any) -> QuerySet[Follow, Any]:
    followed = Follow.objects.filter(member__in=member_ids).values_list("member", "other")
    return followed.union(Dismissal.objects.filter(member__in=member_ids).values_list("member", "other"))


def hidden_films_of(viewer: Viewer) -> set[int]:
    """The films of which they have said "Not for me"."""
    if viewer.pk is None:
        return set()
    return {film_id for _member_id, film_id in hidden_by.rows([viewer.pk])}


def hide_film(member: Member, film: Film) -> None:
    HiddenFilm.objects.get_or_create(member=member, film=film)


def unhide_film(member: Member, film: Film) -> None:
    member.hidden_films.filter(film=film).delete()


def dismiss(member: Member, other: Member) -> None:
    if other != member:
        Dismissal.objects.get_or_create(member=member, other=other)


def undismiss(member: Member, other: Member) -> None:
    Dismissal.objects.filter(member=member, other=other).delete()
