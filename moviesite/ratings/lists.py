"""What members do to lists. Whatever cannot be done raises `InputError`.

`by` is the editor who acts, or else the list's owner. Callers find the list through `FilmList.objects.editable_by`.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.core import signing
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
from moviesite.ratings.models import FilmList, ListEditor, ListEntry
from moviesite.ratings.quotas import ENTRIES, NOTE_TEXT, Room
from moviesite.web.forms import with_plain_line_breaks

MAX_LISTS = 200
MAX_FILMS = 2000
FIRST_FILMS = 5
REPEATED_WITHIN = datetime.timedelta(seconds=30)
UNDO_WITHIN = datetime.timedelta(days=1)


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


@transaction.atomic
def change_list(film_list: FilmList, **changes: str | bool) -> None:
    """Change its `name`, `description`, `private` or `everyone_edits`."""
    values = cleaned(FilmList, **changes)
    if values.get("everyone_edits"):
        check_public(film_list, private=values.get("private"))
    if values.get("private"):
        if film_list.entries.contributed().exists():
            raise InputError(_("Other members have added films to this list, so it cannot be made private."))
        film_list.editors.all().delete()
        values |= {"everyone_edits": False, "pinned": None}
    for field, value in values.items():
        setattr(film_list, field, value)
    film_list.save(update_fields=[*values, "updated"])


def check_public(film_list: FilmList, *, private: bool | None = None) -> None:
    """Unless told, it asks the database, since another request may just have made the list private."""
    if FilmList.objects.filter(pk=film_list.pk, private=True).exists() if private is None else private:
        raise InputError(_("A private list cannot be shared. Make it public first."))


@transaction.atomic
def add_film(
    film_list: FilmList, film: Film, *, note: str = "", position: int | None = None, by: Member | None = None
) -> None:
    """At the end unless told. A film that is there already stays as it is."""
    touch(film_list)
    if film_list.entries.filter(film=film).exists():
        return
    held = film_list.entries.aggregate(size=Count("pk"), last=Max("position", default=0))
    if held["size"] >= MAX_FILMS:
        raise InputError(_("A list holds up to %(most)s films, and this one is full.") % {"most": MAX_FILMS})
    adder_id = acting_id(film_list, by)
    Room(adder_id).take((ENTRIES, 1), (NOTE_TEXT, len(note)))
    film_list.entries.create(
        film=film, position=held["last"] + 1, added_by_id=adder_id, **cleaned(ListEntry, note=note)
    )
    if adder_id != film_list.member_id:
        check_public(film_list)
        # The entry has listed the film if it could. An unlisted one would be shown to the list's owner.
        if not Film.objects.listed().contains(film):
            raise InputError(_("Only you can see %(film)s, so it cannot go in another's list.") % {"film": film})
    if position is not None:
        move_film(film_list, film, position, by=by)


@transaction.atomic
def set_note(film_list: FilmList, film: Film, note: str, *, shown: str = "", by: Member | None = None) -> bool:
    """Replace the note that the member was `shown`. If it has changed since, keep both versions and return False."""
    touch(film_list)
    entry = entry_for(film_list, film)
    if entry.author_id != acting_id(film_list, by):
        raise InputError(_("Another member added %(film)s, so its note is theirs.") % {"film": film})
    is_current = with_plain_line_breaks(entry.note) == with_plain_line_breaks(shown)
    kept = note if is_current else both_versions(entry.note, note)
    Room(entry.author_id).take((NOTE_TEXT, len(kept) - len(entry.note)))
    film_list.entries.filter(pk=entry.pk).update(**cleaned(ListEntry, note=kept))
    return kept == note


def both_versions(stored: str, typed: str) -> str:
    stored = with_plain_line_breaks(stored)
    return typed if stored in typed else f"{stored}\n\n{typed}".strip()


@transaction.atomic
def put_back(film_list: FilmList, film: Film, *, note: str, position: int | None, by: Member | None = None) -> None:
    """Like `add_film`, but a film that is there already gains the note."""
    add_film(film_list, film, position=position, by=by)
    if note:
        set_note(film_list, film, note, by=by)


@transaction.atomic
def remove_unless_noted(film_list: FilmList, film: Film, *, by: Member | None = None) -> tuple[str, int] | None:
    """Return the entry's note and place, or None if the film was not there. A note keeps the film in the list."""
    touch(film_list)
    if (entry := film_list.entries.filter(film=film).first()) is None:
        return None
    check_author(entry, by)
    place = place_of(entry, by)
    if not entry.note:
        remove_film(film_list, film, by=by)
    return entry.note, place


@transaction.atomic
def move_film(film_list: FilmList, film: Film, position: int, *, by: Member | None = None) -> None:
    """Make it the nth film, counting from 1. Beyond either end means that end."""
    touch(film_list)
    entry, entries = seen_entry(film_list, film, by), film_list.entries
    seen = entries_seen(film_list, acting_id(film_list, by))
    old, new = entry.position, seen[min(max(position, 1), seen.count()) - 1].position
    entries.filter(position__range=sorted((old, new))).update(position=F("position") + (1 if new < old else -1))
    entries.filter(pk=entry.pk).update(position=new)


@transaction.atomic
def remove_film(film_list: FilmList, film: Film, *, by: Member | None = None) -> dict[str, Any]:
    """Return what `add_film` needs to put it back, or for another member's film the `copy` for `restore_film`."""
    touch(film_list)
    entry, remover_id = entry_for(film_list, film), acting_id(film_list, by)
    if remover_id != film_list.member_id:
        check_author(entry, by)
    place = place_of(entry, by)
    entry.delete()
    film_list.entries.filter(position__gt=entry.position).update(position=F("position") - 1)
    if entry.author_id == remover_id:
        return {"note": entry.note, "position": place}
    copy = signer(film_list).sign_object([film.pk, entry.author_id, entry.note], compress=True)
    return {"copy": copy, "position": place}


def check_author(entry: ListEntry, by: Member | None) -> None:
    if entry.author_id != acting_id(entry.film_list, by):
        message = _("Another member added it to “%(name)s”. They or the owner can remove it on the list's page.")
        raise InputError(message % {"name": entry.film_list})


def signer(film_list: FilmList) -> signing.TimestampSigner:
    """Signed, so that an owner cannot put words of their own under another member's name."""
    return signing.TimestampSigner(salt=f"film removed from list {film_list.pk}")


@transaction.atomic
def restore_film(film_list: FilmList, copy: str, *, position: int | None) -> None:
    try:
        film_id, author_id, note = signer(film_list).unsign_object(copy, max_age=UNDO_WITHIN)
    except signing.BadSignature as error:
        raise InputError(_("This film can no longer be brought back.")) from error
    # Among all films, since leaving the list may have unlisted it.
    if (film := Film.objects.filter(pk=film_id).first()) is None:
        raise InputError(_("This film can no longer be brought back."))
    author = Member.objects.filter(pk=author_id).first()
    put_back(film_list, film, note=note if author else "", position=position, by=author)


def acting_id(film_list: FilmList, by: Member | None) -> int:
    return by.pk if by else film_list.member_id


def entries_seen(film_list: FilmList, viewer_id: int | None) -> models.QuerySet[ListEntry]:
    """Only its owner sees a list's unlisted films."""
    return film_list.entries.all() if viewer_id == film_list.member_id else film_list.entries.filter(film__listed=True)


def entry_for(film_list: FilmList, film: Film) -> ListEntry:
    entry = film_list.entries.filter(film=film).first()
    if entry is None:
        raise not_in_list(film)
    return entry


def seen_entry(film_list: FilmList, film: Film, by: Member | None) -> ListEntry:
    entry = entries_seen(film_list, acting_id(film_list, by)).filter(film=film).first()
    if entry is None:
        raise not_in_list(film)
    return entry


def not_in_list(film: Film) -> InputError:
    return InputError(_("%(film)s is not in this list.") % {"film": film})


def place_of(entry: ListEntry, by: Member | None = None) -> int:
    return entries_seen(entry.film_list, acting_id(entry.film_list, by)).filter(position__lte=entry.position).count()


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
    if not (lists := list(lists)):
        return []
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


@Prepared
def lists_of(member_id: Any, viewer_id: Any, blocked: Any) -> models.QuerySet[FilmList, Any]:
    visible = FilmList.objects.open_to(viewer_id, blocked).of_active_members()
    return visible.filter(member=member_id).latest_first().values_list("pk")


def list_ids_of(member: Member, viewer: Member | AnonymousUser) -> list[int]:
    """The last changed first."""
    return lists_of.values(member.pk, viewer.pk or 0, blocked_around(viewer))


def lists_by_id(list_ids: Sequence[int]) -> list[FilmList]:
    """In this order, with their members."""
    return with_members(in_order(FilmList, list_ids))


@Prepared
def lists_to_add_to(member_id: Any, film_id: Any, blocked: Any) -> models.QuerySet[FilmList]:
    """Their own, those that name them as an editor, and open ones that are pinned.

    Not by latest change, or a list would jump from under the pointer.
    """
    holds_film = Exists(ListEntry.objects.filter(film_list=OuterRef("pk"), film=film_id))
    named = ListEditor.objects.filter(member=member_id).values("film_list")
    pinned = FilmList.objects.filter(pinned__isnull=False, everyone_edits=True).values("pk")
    offered = FilmList.objects.filter(Q(member=member_id) | Q(pk__in=named) | Q(pk__in=pinned))
    return offered.of_active_members().exclude(member__in=blocked).annotate(holds_film=holds_film).order_by("-pk")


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
