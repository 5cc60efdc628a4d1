"""Films and people that a member does not want suggested."""

from enum import IntEnum
from typing import Any

from django.db.models import Model, QuerySet, Value

from moviesite.accounts.models import Block, Follow, Member
from moviesite.catalog.models import Film, Viewer
from moviesite.db.prepared import Prepared
from recommender.models import Dismissal, HiddenFilm


class Exclusion(IntEnum):
    HIDDEN = 1  # a film
    BLOCKED = 2  # either way
    DECIDED = 3  # followed or dismissed


@Prepared
def hidden_by(member_ids: Any) -> QuerySet[HiddenFilm, Any]:
    return HiddenFilm.objects.filter(member__in=member_ids).values_list("member", "film")


@Prepared
def exclusions(member_ids: Any) -> QuerySet[Any, Any]:
    """A member, an `Exclusion`, and the film or the other member that it keeps from their suggestions."""

    def of(model: type[Model], exclusion: Exclusion, member: str, excluded: str) -> QuerySet[Any, Any]:
        rows = model._default_manager.filter(**{f"{member}__in": member_ids})
        return rows.values_list(member, Value(exclusion.value), excluded)

    return of(HiddenFilm, Exclusion.HIDDEN, "member", "film").union(
        of(Block, Exclusion.BLOCKED, "member", "other"),
        of(Block, Exclusion.BLOCKED, "other", "member"),
        of(Follow, Exclusion.DECIDED, "member", "other"),
        of(Dismissal, Exclusion.DECIDED, "member", "other"),
        all=True,
    )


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
