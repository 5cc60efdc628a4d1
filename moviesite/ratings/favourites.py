"""The four films on a member's page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import MAX_FAVOURITES, Favourite
from moviesite.ratings.services import current_film, current_member


@Prepared
def shown_favourites(member_ids: Any, viewer_id: Any, blocked: Any) -> QuerySet[Favourite]:
    return Favourite.objects.filter(member__in=member_ids).open_to(viewer_id, blocked).select_related("film")


def favourites_by_member(members: Iterable[Member], viewer: Member | AnonymousUser) -> defaultdict[int, list[Film]]:
    films = defaultdict(list)
    for favourite in shown_favourites.objects([one.pk for one in members], viewer.pk or 0, blocked_around(viewer)):
        films[favourite.member_id].append(favourite.film)
    return films


def favourites_of(member: Member, viewer: Member | AnonymousUser) -> list[Film]:
    return favourites_by_member([member], viewer)[member.pk]


def hidden_from_others(member: Member) -> set[int]:
    """The ids of the favourite films that only the member sees."""
    shown = Favourite.objects.filter(member=member).visible_to(AnonymousUser())
    return set(member.favourites.exclude(pk__in=shown).values_list("film", flat=True))


@transaction.atomic
def set_favourites(member: Member, films: Sequence[Film]) -> None:
    """In this order. A film that is given twice keeps its first place."""
    films = list(dict.fromkeys(map(current_film, films)))
    if len(films) > MAX_FAVOURITES:
        raise InputError(_("You can have %(most)d favourites. Remove one first.") % {"most": MAX_FAVOURITES})
    current_member(member).favourites.all().delete()
    Favourite.objects.bulk_create(Favourite(member=member, film=film, position=at) for at, film in enumerate(films))


@transaction.atomic
def add_favourite(member: Member, film: Film) -> None:
    set_favourites(member, [*favourites_of(member, member), film])


def remove_favourite(member: Member, film: Film) -> None:
    member.favourites.filter(film=film).delete()


@transaction.atomic
def put_favourite_first(member: Member, film: Film) -> None:
    set_favourites(member, sorted(favourites_of(member, member), key=lambda other: other != film))
