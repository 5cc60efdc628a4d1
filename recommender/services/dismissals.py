"""Films and people that a member does not want suggested."""

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Viewer
from recommender.models import Dismissal, HiddenFilm


def hidden_films_of(*viewers: Viewer) -> set[int]:
    """The films of which any of them has said "Not for me"."""
    member_ids = [viewer.pk for viewer in viewers if viewer.is_authenticated]
    return set(HiddenFilm.objects.filter(member__in=member_ids).values_list("film", flat=True)) if member_ids else set()


def hide_film(member: Member, film: Film) -> None:
    HiddenFilm.objects.get_or_create(member=member, film=film)


def unhide_film(member: Member, film: Film) -> None:
    member.hidden_films.filter(film=film).delete()


def dismiss(member: Member, other: Member) -> None:
    if other != member:
        Dismissal.objects.get_or_create(member=member, other=other)


def undismiss(member: Member, other: Member) -> None:
    Dismissal.objects.filter(member=member, other=other).delete()
