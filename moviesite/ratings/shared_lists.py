"""Who edits a list beside its owner, what they see of each other, and pins."""

from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member, blocked_around
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.ratings.lists import check_public, lists_by_id
from moviesite.ratings.models import FilmList, ListEntry

MAX_EDITORS = 50


class Credit(NamedTuple):
    """An entry as one viewer sees it. A block or a deactivation hides the name and the note, and leaves the film."""

    added_by: Member | None
    note: str
    is_own: bool
    entry_id: int


def credits(entries: QuerySet[ListEntry], viewer: Member | AnonymousUser) -> dict[int, Credit]:
    """By film, of entries taken from `film_list.entries`."""
    blocked, found = blocked_around(viewer), {}
    for entry in entries.select_related("added_by"):
        adder = entry.added_by
        is_hidden = adder is not None and (adder.pk in blocked or not adder.is_active)
        shown = (None, "") if is_hidden else (adder, entry.note)
        found[entry.film_id] = Credit(*shown, is_own=entry.author_id == viewer.pk, entry_id=entry.pk)
    return found


def may_edit(film_list: FilmList, viewer: Member | AnonymousUser) -> bool:
    if not viewer.is_authenticated:
        return False
    return film_list.member_id == viewer.pk or FilmList.objects.editable_by(viewer).contains(film_list)


def editors_of(film_list: FilmList, viewer: Member | AnonymousUser) -> list[Member]:
    named = Member.objects.visible_to(viewer).filter(editorships__film_list=film_list)
    return list(named.exclude(pk__in=film_list.member.blocked_either_way()).order_by("editorships__pk"))


def helped_with(member: Member) -> QuerySet[FilmList]:
    """Others' lists that name the member as an editor, or hold a film from them."""
    named, added_to = (rows.values("film_list") for rows in (member.editorships, member.list_entries))
    return FilmList.objects.filter(Q(pk__in=named) | Q(pk__in=added_to)).exclude(member=member)


@transaction.atomic
def add_editor(film_list: FilmList, username: str) -> None:
    check_public(film_list)
    editor = member_called(username, Member.objects.visible_to(film_list.member))
    if editor == film_list.member:
        raise InputError(_("The list is yours already."))
    if len([one for one in editors_of(film_list, film_list.member) if one != editor]) >= MAX_EDITORS:
        raise InputError(_("A list has up to %(most)s editors. Open it to every member.") % {"most": MAX_EDITORS})
    film_list.editors.get_or_create(member=editor)


def member_called(username: str, among: QuerySet[Member]) -> Member:
    username = username.strip().removeprefix("@")
    alike = among & Member.objects.named_like(username)
    if member := alike.filter(username=username).first() or alike.first():
        return member
    raise InputError(_("There is no member called “%(name)s”.") % {"name": username})


def remove_editor(film_list: FilmList, member_id: int) -> None:
    """Their films and notes stay."""
    film_list.editors.filter(member=member_id).delete()


def may_pin(viewer: Member | AnonymousUser) -> bool:
    return viewer.is_staff and viewer.has_perm("ratings.change_filmlist")


def set_pinned(film_lists: QuerySet[FilmList], *, pinned: bool) -> None:
    """Not a change to the list, so its `updated` stays."""
    film_lists.filter(private=False, pinned__isnull=pinned).update(pinned=timezone.now() if pinned else None)


@Prepared
def pinned_ids(viewer_id: Any, blocked: Any) -> QuerySet[FilmList, Any]:
    visible = FilmList.objects.open_to(viewer_id, blocked).of_active_members()
    return visible.filter(pinned__isnull=False).order_by("-pinned", "-pk").values_list("pk")


def pinned_lists(viewer: Member | AnonymousUser, limit: int) -> list[FilmList]:
    return lists_by_id(pinned_ids.values(viewer.pk or 0, blocked_around(viewer))[:limit])
