"""Films and people that a member does not want suggested."""

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Viewer
from recommender.models import Dismissal, HiddenFilm


def hidden_films_of(viewer: Viewer) -> set[int]:
    """The films of which they have said "Not for me"."""
    if viewer.pk is None:
        return set()
    return set(HiddenFilm.objects.filter(member=viewer.pk).values_list("film", flat=True))


def hide_film(member: Member, film: Film) -> None:
    HiddenFilm.objects.get_or_create(member=member, film=film)


def unhide_film(member: Member, film: Film) -> None:
    member.hidden_films.filter(film=film).delete()


def dismiss(member: Member, other: Member) -> None:
    if other != member:
        Dismissal.objects.get_or_create(member=member, other=other)


def undismiss(member: Member, other: Member) -> None:
    Dismissal.objects.filter(member=member, other=other).delete()
