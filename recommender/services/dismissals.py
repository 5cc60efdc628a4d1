"""Films and people that a member does not want suggested."""

from typing import Any

from django.db.models import QuerySet

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Viewer
from moviesite.db.prepared import Prepared
from recommender.models import Dismissal, HiddenFilm


@Prepared
def hidden_by(member_ids: Any) -> QuerySet[HiddenFilm, Any]:
    return HiddenFilm.objects.filter(member__in=member_ids).values_list("member", "film")


def hidden_films_of(*viewers: Viewer) -> set[int]:
    """The films of which any of them has said "Not for me"."""
    member_ids = [viewer.pk for viewer in viewers if viewer.is_authenticated]
    return {film_id for _member, film_id in hidden_by.rows(member_ids)} if member_ids else set()


def hide_film(member: Member, film: Film) -> None:
    HiddenFilm.objects.get_or_create(member=member, film=film)


def unhide_film(member: Member, film: Film) -> None:
    member.hidden_films.filter(film=film).delete()


def dismiss(member: Member, other: Member) -> None:
    if other != member:
        Dismissal.objects.get_or_create(member=member, other=other)


def undismiss(member: Member, other: Member) -> None:
    Dismissal.objects.filter(member=member, other=other).delete()
