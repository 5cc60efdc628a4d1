"""Deleting a list so that it can be put back.

The site keeps no copy. The list's contents go to the member's page, signed, and return with their Undo.
"""

import datetime

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, MergedFilm
from moviesite.core.errors import InputError
from moviesite.ratings.lists import UNDO_WITHIN, both_versions, check_room, touch
from moviesite.ratings.models import FilmList, ListEditor, ListEntry, Report
from moviesite.ratings.quotas import ENTRIES, NOTE_TEXT, Room

ROOM_FOR_OTHER_FIELDS = 1000


def signer(member_id: int) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"deleted list of {member_id}")


def signed_copy(film_list: FilmList) -> str | None:
    """None if the copy is more than the site accepts in one request."""
    fields = {name: getattr(film_list, name) for name in ("id", "name", "description", "private", "everyone_edits")}
    fields["pinned"] = film_list.pinned and film_list.pinned.isoformat()
    fields["editors"] = list(film_list.editors.order_by("pk").values_list("member", flat=True))
    fields["adders"] = list(film_list.entries.values_list("added_by", flat=True))
    entries = list(film_list.entries.values_list("film", "note"))
    report_ids = list(film_list.reports.values_list("pk", flat=True))
    parts = [fields, film_list.created.isoformat(), entries, report_ids]
    copy = signer(film_list.member_id).sign_object(parts, compress=True)
    return copy if len(copy) + ROOM_FOR_OTHER_FIELDS <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE else None


@transaction.atomic
def delete_list(film_list: FilmList) -> str | None:
    """Return what `restore_list` needs."""
    touch(film_list)
    copy = signed_copy(film_list)
    film_list.delete()
    return copy


@transaction.atomic
def restore_list(member: Member, copy: str) -> FilmList:
    """Under its old id, so that its URL works again. Restoring it twice changes nothing."""
    try:
        fields, created, entries, report_ids = signer(member.pk).unsign_object(copy, max_age=UNDO_WITHIN)
    except signing.BadSignature as error:
        raise InputError(_("This list can no longer be brought back.")) from error
    reports = Report.objects.filter(pk__in=report_ids)
    if reports.filter(state=Report.State.REMOVED).exists():
        raise InputError(_("This list can no longer be brought back."))
    list_id, editor_ids = fields.pop("id"), fields.pop("editors", [])
    adder_ids = fields.pop("adders", [member.pk] * len(entries))
    if not member.lists.filter(pk=list_id).exists():
        check_room(member)
    film_list, is_new = member.lists.get_or_create(id=list_id, defaults=fields)
    if is_new:
        reports.update(film_list=film_list)
        member.lists.filter(pk=film_list.pk).update(created=datetime.datetime.fromisoformat(created))
        editors = Member.objects.filter(pk__in=editor_ids)
        ListEditor.objects.bulk_create(ListEditor(film_list=film_list, member=editor) for editor in editors)
        restored = entries_now(film_list, entries, adder_ids)
        notes = [entry.note for entry in restored if entry.added_by_id == member.pk]
        Room(member.pk).take((ENTRIES, len(notes)), (NOTE_TEXT, sum(map(len, notes))))
        ListEntry.objects.bulk_create(restored)
        touch(film_list)  # A bulk insert sends no signal, and the catalogue must learn of these films.
    return film_list


def entries_now(film_list: FilmList, entries: list[tuple[int, str]], adder_ids: list[int | None]) -> list[ListEntry]:
    """In the meantime, films may have been merged or deleted, and members may have left, whose notes then go."""
    film_ids = [film_id for film_id, _note in entries]
    current = {pk: pk for pk in Film.objects.filter(pk__in=film_ids).values_list("pk", flat=True)}
    current.update(MergedFilm.objects.filter(pk__in=film_ids).values_list("pk", "film"))
    gone = set(filter(None, adder_ids))
    gone -= set(Member.objects.filter(pk__in=gone).values_list("pk", flat=True))
    by_film: dict[int, ListEntry] = {}
    for (old_id, note), adder_id in zip(entries, adder_ids, strict=True):
        if film_id := current.get(old_id):
            new = ListEntry(film_list=film_list, film_id=film_id, position=len(by_film) + 1)
            entry = by_film.setdefault(film_id, new)
            if adder_id not in gone:
                entry.added_by_id = entry.added_by_id or adder_id
                entry.note = both_versions(entry.note, note)
    return list(by_film.values())
