"""What a member does to their own lists. Whatever cannot be done raises `InputError`."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q
from django.forms import fields_for_model
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member, blocked_around
from moviesite.accounts.services import with_members
from moviesite.catalog.models import Film
from moviesite.catalog.names import is_chinese
from moviesite.catalog.scripts import fold_script
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared, in_order
from moviesite.ratings.models import FilmList, ListEntry
from moviesite.web.forms import with_plain_line_breaks

MAX_LISTS = 200
MAX_FILMS = 2000
FIRST_FILMS = 5
REPEATED_WITHIN = datetime.timedelta(seconds=30)


class Summary(NamedTuple):
    film_list: FilmList
    size: int
    first_films: list[Film]


def check_room(member: Member) -> None:
    if member.lists.count() >= MAX_LISTS:
        raise InputError(_("You can keep up to %(most)s lists. Delete one to make room.") % {"most": MAX_LISTS})


@transaction.atomic
def create_list(
    member: Member, name: str, *, description: str = "", private: bool | None = None, film: Film | None = None
) -> FilmList:
    check_room(member)
    private = member.private_by_default if private is None else private
    film_list = member.lists.create(**cleaned(FilmList, name=name, description=description, private=private))
    if film:
        add_film(film_list, film)
    return film_list


@transaction.atomic
def create_list_once(
    member: Member, name: str, *, description: str = "", private: bool, film: Film | None = None
) -> FilmList:
    """For a form, which may arrive twice: a list just like it that was made a moment ago is the same list."""
    Member.objects.select_for_update(no_key=True).get(pk=member.pk)  # The second request waits for the first.
    fields = cleaned(FilmList, name=name, description=description, private=private)
    film_list = member.lists.filter(created__gt=timezone.now() - REPEATED_WITHIN, **fields).first()
    film_list = film_list or create_list(member, **fields)
    if film:
        add_film(film_list, film)
    return film_list


def change_list(film_list: FilmList, **changes: str | bool) -> None:
    """Change its `name`, `description` or `private`."""
    for field, value in cleaned(FilmList, **changes).items():
        setattr(film_list, field, value)
    film_list.save(update_fields=[*changes, "updated"])


@transaction.atomic
def add_film(film_list: FilmList, film: Film, *, note: str = "", position: int | None = None) -> None:
    """At the end unless told. A film that is there already stays as it is."""
    touch(film_list)
    if film_list.entries.filter(film=film).exists():
        return
    held = film_list.entries.aggregate(size=Count("pk"), last=Max("position", default=0))
    if held["size"] >= MAX_FILMS:
        raise InputError(_("A list holds up to %(most)s films, and this one is full.") % {"most": MAX_FILMS})
    film_list.entries.create(film=film, position=held["last"] + 1, **cleaned(ListEntry, note=note))
    if position is not None:
        move_film(film_list, film, position)


@transaction.atomic
def set_note(film_list: FilmList, film: Film, note: str, *, shown: str = "") -> bool:
    """Replace the note that the member was `shown`. If it has changed since, keep both versions and return False."""
    touch(film_list)
    entry = entry_for(film_list, film)
    is_current = with_plain_line_breaks(entry.note) == with_plain_line_breaks(shown)
    kept = note if is_current else both_versions(entry.note, note)
    film_list.entries.filter(pk=entry.pk).update(**cleaned(ListEntry, note=kept))
    return kept == note


def both_versions(stored: str, typed: str) -> str:
    stored = with_plain_line_breaks(stored)
    return typed if stored in typed else f"{stored}\n\n{typed}".strip()


@transaction.atomic
def put_back(film_list: FilmList, film: Film, *, note: str, position: int | None) -> None:
    """Like `add_film`, but a film that is there already gains the note."""
    add_film(film_list, film, position=position)
    if note:
        set_note(film_list, film, note)


@transaction.atomic
def remove_unless_noted(film_list: FilmList, film: Film) -> tuple[str, int] | None:
    """Return the entry's note and place, or None if the film was not there. A note keeps the film in the list."""
    touch(film_list)
    if (entry := film_list.entries.filter(film=film).first()) is None:
        return None
    place = place_of(entry)
    if not entry.note:
        remove_film(film_list, film)
    return entry.note, place


@transaction.atomic
def move_film(film_list: FilmList, film: Film, position: int) -> None:
    """Make it the nth film, counting from 1. Beyond either end means that end."""
    touch(film_list)
    entry, entries = entry_for(film_list, film), film_list.entries
    old, new = entry.position, entries.all()[min(max(position, 1), entries.count()) - 1].position
    entries.filter(position__range=sorted((old, new))).update(position=F("position") + (1 if new < old else -1))
    entries.filter(pk=entry.pk).update(position=new)


@transaction.atomic
def remove_film(film_list: FilmList, film: Film) -> dict[str, Any]:
    """Return what `add_film` needs to put it back."""
    touch(film_list)
    entry = entry_for(film_list, film)
    place = place_of(entry)
    entry.delete()
    film_list.entries.filter(position__gt=entry.position).update(position=F("position") - 1)
    return {"note": entry.note, "position": place}


def entry_for(film_list: FilmList, film: Film) -> ListEntry:
    entry = film_list.entries.filter(film=film).first()
    if entry is None:
        raise InputError(_("%(film)s is not in this list.") % {"film": film})
    return entry


def place_of(entry: ListEntry) -> int:
    return entry.film_list.entries.filter(position__lte=entry.position).count()


def touch(film_list: FilmList) -> None:
    """Also locks the list's row, so that changes to its entries take turns."""
    film_list.save(update_fields=["updated"])


def cleaned(model: type[models.Model], **values: Any) -> dict[str, Any]:
    """By form fields, because a model's own checks pass NUL characters and text of any length."""
    for name, field in fields_for_model(model, fields=list(values)).items():
        try:
            values[name] = field.clean(values[name])
        except ValidationError as error:
            raise InputError(f"{field.label}: {error.messages[0]}") from error
    return values


def summaries(lists: Iterable[FilmList]) -> list[Summary]:
    lists = list(lists)
    # A private list is shown only to its member. A public one may hold films that are unlisted.
    entries = ListEntry.objects.filter(Q(film__listed=True) | Q(film_list__private=True), film_list__in=lists)
    sizes = dict(entries.order_by().values_list("film_list").annotate(Count("pk")))
    first_films = defaultdict(list)
    for entry in entries.filter(position__lte=FIRST_FILMS).select_related("film").defer("note"):
        first_films[entry.film_list_id].append(entry.film)
    return [Summary(film_list, sizes.get(film_list.pk, 0), first_films[film_list.pk]) for film_list in lists]


@Prepared
def lists_with(film_id: Any, viewer_id: Any, blocked: Any) -> models.QuerySet[FilmList, Any]:
    visible = FilmList.objects.open_to(viewer_id, blocked).of_active_members()
    return visible.filter(entries__film=film_id).latest_first().values_list("pk")


def holding(film: Film, viewer: Member | AnonymousUser) -> list[int]:
    """The ids of the lists with this film, the last changed first."""
    return [pk for (pk,) in lists_with.rows(film.pk, viewer.pk or 0, blocked_around(viewer))]


def lists_by_id(list_ids: Sequence[int]) -> list[FilmList]:
    """In this order, with their members."""
    return with_members(in_order(FilmList, list_ids))


@Prepared
def own_lists(member_id: Any, film_id: Any) -> models.QuerySet[FilmList]:
    """Not by latest change, or a list would jump from under the pointer."""
    holds_film = Exists(ListEntry.objects.filter(film_list=OuterRef("pk"), film=film_id))
    return FilmList.objects.filter(member=member_id).annotate(holds_film=holds_film).order_by("-pk")


def watched_in(film_list: FilmList, member: Member) -> set[int]:
    return set(member.marks.watched().filter(film__in=film_list.entries.values("film")).values_list("film", flat=True))


def mentioning(query: str, among: models.QuerySet[FilmList]) -> list[int]:
    """By name or description, in either script. Neither database can simplify Chinese, so that is compared here."""
    if not is_chinese(query):
        return list(
            among.filter(Q(name__icontains=query) | Q(description__icontains=query)).values_list("pk", flat=True)
        )
    wanted, rows = fold_script(query), among.values_list("pk", "name", "description")
    return [pk for pk, *texts in rows.iterator() if any(wanted in fold_script(str(text)) for text in texts)]
