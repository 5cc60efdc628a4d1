"""The lists in a member's file. One that they already have by that name gains the films that it lacks."""

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from moviesite.db.bulk import insert_rows
from moviesite.imports.films import title_of
from moviesite.imports.histories.rows import LeftOut, ListedFilm, ListRow
from moviesite.imports.members.films import MemberFilms
from moviesite.imports.members.records import digest, film_key, left_out, row_digest
from moviesite.imports.models import HistoryImport, ImportedList, ImportedRow, Outcome
from moviesite.ratings import lists
from moviesite.ratings.models import FilmList, ListEntry
from moviesite.ratings.quotas import ENTRIES, NOTE_TEXT, Room

RECORDED = ["job_id", "imported_list_id", "film_id", "number", "key", "digest", "outcome"]


@transaction.atomic
def store_list(job: HistoryImport, row: ListRow, films: MemberFilms) -> None:
    """Raises InputError if the member can keep no more lists, or has no room for this one."""
    content = digest((row.name, row.description, [row_digest(entry) for entry in row.films]))
    if same := ImportedList.objects.filter(job__member=job.member_id, digest=content).last():
        if same.job_id != job.pk:  # This import holds the list too, should the other be undone.
            job.lists.create(film_list_id=same.film_list_id, digest=content, before=same.after, after=same.after)
        return
    film_ids = [films.film_of(entry) for entry in row.films]
    private = row.private or job.private or job.member.private_by_default
    known = namesake(job, row.name, set(filter(None, film_ids)), private=private)
    film_list = known or lists.create_list(job.member, row.name, description=row.description, private=private)
    imported = job.lists.create(
        film_list=film_list, digest=content, before=known.updated if known else None, after=film_list.updated
    )
    held = set(film_list.entries.values_list("film", flat=True))
    last = film_list.entries.aggregate(last=Max("position", default=0))["last"]
    entries: list[tuple[int, int, int, str, int]] = []
    records, problems = [], []
    for number, (entry, film_id) in enumerate(zip(row.films, film_ids, strict=True)):
        if film_id is None:
            problems.append(films.unmatched(entry, number))
        elif film_id not in held and len(held) >= lists.MAX_FILMS:
            full = _("A list holds up to %(most)s films, and this one is full.") % {"most": lists.MAX_FILMS}
            problems.append(left_out(job, Outcome.FAILED, LeftOut(entry.place, title_of(entry.film), full)))
        else:
            outcome = Outcome.UNCHANGED if film_id in held else Outcome.ADDED
            if film_id not in held:
                held.add(film_id)
                entries.append((film_list.pk, film_id, last + len(entries) + 1, entry.note, job.member_id))
            key = film_key(entry.film)
            records.append((job.pk, imported.pk, film_id, number, key, row_digest(entry), outcome.value))
    Room(job.member_id).take((ENTRIES, len(entries)), (NOTE_TEXT, sum(len(note) for *_entry, note, _by in entries)))
    insert_rows(ListEntry, ["film_list_id", "film_id", "position", "note", "added_by_id"], entries)
    insert_rows(ImportedRow, RECORDED, records)
    for problem in problems:
        problem.imported_list = imported
    ImportedRow.objects.bulk_create(problems)
    if entries:
        lists.touch(film_list)
        job.lists.filter(pk=imported.pk).update(after=film_list.updated)


def namesake(job: HistoryImport, name: str, film_ids: set[int], *, private: bool) -> FilmList | None:
    """Films that are to stay private are never put in a public list."""
    for film_list in job.member.lists.filter(name=name).exclude(pk__in=job.lists.values("film_list")).order_by("pk"):
        if film_list.private or not private or film_ids <= set(film_list.entries.values_list("film", flat=True)):
            return film_list
    return None


def store_settled(imported: ImportedList, record: ImportedRow, entry: ListedFilm, film_id: int) -> None:
    """Put it in its place among the entries that are already there."""
    film_list = imported.film_list
    was_untouched, is_held = film_list.updated == imported.after, film_list.entries.filter(film=film_id).exists()
    earlier = imported.rows.filter(number__lt=record.number, film__isnull=False).values("film")
    previous = film_list.entries.filter(film__in=earlier).last()
    record.film_id, record.outcome = film_id, Outcome.UNCHANGED if is_held else Outcome.ADDED
    record.content, record.title, record.reason = None, "", ""
    record.save()
    if record.film and not is_held:
        lists.add_film(
            film_list, record.film, note=entry.note, position=lists.place_of(previous) + 1 if previous else 1
        )
    if was_untouched:
        imported.after = film_list.updated
        imported.save()
