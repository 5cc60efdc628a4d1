"""Put back what an import changed, except what has been changed since or a later import also holds."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, takewhile

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_noop

from moviesite.catalog.models import Authority, Film
from moviesite.catalog.provenance import recorded_facts
from moviesite.conversation.models import Reply
from moviesite.db.bulk import batches, collector_paused
from moviesite.db.pacing import with_pauses
from moviesite.imports.contributions.dropping import delete_with_names
from moviesite.imports.contributions.listing import adopt
from moviesite.imports.members.films import unshared_films
from moviesite.imports.members.marks import Earlier, fresh_marks, incoming, merged, records_of
from moviesite.imports.members.records import mark_before, mark_digest, mark_from
from moviesite.imports.members.report import HistoryReport
from moviesite.imports.models import AddedFilm, HistoryImport, ImportedList, ImportedRow, Outcome
from moviesite.ratings import bulk
from moviesite.ratings.incoming import IncomingMark, combine, is_same
from moviesite.ratings.models import FilmList, ListEntry, Mark, Undo
from moviesite.ratings.scores import recount_scores

MARKS_PER_BATCH, FILMS_PER_BATCH = 100, 50


@collector_paused()
def undo(job: HistoryImport) -> None:
    """Each record goes with the batch that undoes it, so that a restart goes on where this stopped."""
    job.report(gettext_noop("Restoring your marks"), 0.1)
    adopt_edited_films(job)
    changes = job.rows.exclude(after="").order_by("-pk")
    for records in with_pauses(iter(lambda: list(changes[:MARKS_PER_BATCH]), [])):
        # A film whose row was settled later has two records, and the later is undone first.
        undo_marks(job, list({record.film_id: record for record in reversed(records)}.values()))
    for imported in job.lists.select_related("film_list"):
        undo_list(job, imported)
    for batch in batches(job.rows.values_list("pk", flat=True)):
        job.rows.filter(pk__in=batch).delete()
    job.report(gettext_noop("Removing films that nobody uses"), 0.5)
    for _removed in with_pauses(iter(lambda: remove_some_films(job.member_id), False)):
        pass


def adopt_edited_films(job: HistoryImport) -> None:
    """A film that an admin has edited becomes the site's, so that it outlasts its marks."""
    added = AddedFilm.objects.filter(job__member=job.member_id, job__undone=True)
    films = Film.objects.filter(Q(pk__in=job.rows.values("film")) | Q(pk__in=added.values("film")))
    # One that is unlisted and in nobody's allowance has been taken out of the catalogue by an admin.
    films = films.filter(origin=Film.Origin.IMPORT).exclude(listed=False, added_by=None)
    # Only the admin's log tells of a new poster, name or id.
    log = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(Film), action_flag=CHANGE)
    logged = set(log.exclude(change_message="[]").values_list("object_id", flat=True))
    for batch in batches(films.values_list("pk", flat=True)):
        facts = recorded_facts(batch)
        with transaction.atomic():
            adopt([pk for pk in batch if str(pk) in logged or Authority.ADMIN in facts[pk].values()])


@transaction.atomic
def undo_marks(job: HistoryImport, records: Sequence[ImportedRow]) -> None:
    by_film = {record.film_id: record for record in records if record.film_id}
    marks = Mark.objects.filter(member=job.member_id, film__in=by_film)
    removed, others = bulk.RemovedTexts([job.member_id]), defaultdict(list)
    for other in records_of(job.member_id, by_film).exclude(job=job).prefetch_related("job__member"):
        others[other.film_id].append(other)
    added, updates, kept = [], [], 0
    discussed = set(Reply.objects.filter(review__mark__in=marks).values_list("review", flat=True))
    for mark in bulk.read_marks(marks):
        record = by_film[mark.film_id]
        # Later imports may have changed the mark and changed it back, which its digest does not show.
        is_built_on = any(other.after and other.pk > record.pk for other in others[mark.film_id])
        restored = hand_on(record, others[mark.film_id], mark)
        going = {one.id for one in mark.reviews} - {one.id for one in (restored.reviews if restored else ())}
        if is_built_on or going & discussed or mark_digest(mark) != record.after:
            kept += 1
        elif restored is None:
            added.append(mark.film_id)
        elif mark_digest(restored) != record.after:
            updates.append((mark, removed.taken_from(restored, sparing=mark.reviews)))
    bulk.delete_marks(marks.filter(film__in=added))
    bulk.write_marks([], updates)
    recount_scores(sorted(by_film))
    job.rows.filter(pk__in=[record.pk for record in records]).delete()
    count_kept(job, kept)


def hand_on(record: ImportedRow, others: Sequence[ImportedRow], stored: IncomingMark) -> IncomingMark | None:
    """Rewrite the film's later records as if this one had never been, and return the mark that they then leave.

    That goes as far as the next import that changed the mark, whose undoing will go back to the mark returned.
    """
    earlier = [one for one in others if one.pk < record.pk]
    later = others[len(earlier) :]
    agreeing = list(takewhile(lambda one: not one.after, later))
    mark = mark_before(record)
    for _job_id, group in groupby(agreeing, lambda one: one.job_id):
        rows = list(group)
        new = replayed(rows, mark, earlier, stored)
        if new and not (mark and is_same(new, mark)):
            outcome = Outcome.UPDATED if mark else Outcome.ADDED
            ImportedRow.objects.filter(pk=rows[0].pk).update(outcome=outcome, before=mark, after=mark_digest(new))
            mark = new
        earlier += rows
    for following in later[len(agreeing) :][:1]:
        if (before := mark_before(following)) and mark_digest(before) == record.after:
            following.before = mark
            following.save(update_fields=["before"])
    return mark


def replayed(
    rows: Sequence[ImportedRow], old: IncomingMark | None, earlier: Sequence[ImportedRow], stored: IncomingMark
) -> IncomingMark | None:
    """What one import's rows for a film make of `old`. Reviews that are stored keep their ids, and so their votes."""
    job = rows[0].job
    if any(row.content is None for row in rows):
        return stored  # Nothing says which part of the mark these rows hold, so all of it stays.
    known = [Earlier(one.job_id, one.digest, one.reviews, one.after, one.job.private) for one in earlier]
    offered = [(row.digest, incoming(job, stored.film_id, mark_from(row.content or []))) for row in rows]
    if not (fresh := fresh_marks(job, old, known, offered)):
        return old
    new, ids = merged(job, old, combine(fresh), known), {review.text: review.id for review in stored.reviews}
    # A review that is not stored has been removed, by its member or by an admin.
    reviews = (one._replace(id=one.id or ids[one.text]) for one in new.reviews if one.id or one.text in ids)
    return new._replace(reviews=tuple(reviews))


@transaction.atomic
def undo_list(job: HistoryImport, imported: ImportedList) -> None:
    film_list = imported.film_list
    later = ImportedList.objects.filter(film_list=film_list, pk__gt=imported.pk).order_by("pk")
    if heir := later.filter(Q(digest=imported.digest) | Q(after=imported.after)).first():
        imported.rows.filter(outcome=Outcome.ADDED).update(job=heir.job_id, imported_list=heir)
        later.filter(pk=heir.pk).update(before=imported.before, after=imported.after)
    elif film_list.updated != imported.after or (imported.before is None and film_list.replies.exists()):
        count_kept(job, 1)
    elif imported.before is None:
        film_list.delete()
    else:
        film_list.entries.filter(film__in=imported.rows.filter(outcome=Outcome.ADDED).values("film")).delete()
        FilmList.objects.filter(pk=film_list.pk).update(updated=imported.before)
    imported.delete()


def count_kept(job: HistoryImport, count: int) -> None:
    report = HistoryReport.of(job)
    job.update(result=vars(report) | {"kept": report.kept + count})


@transaction.atomic
def remove_some_films(member_id: int) -> bool:
    """Those that the member's undone imports added, and that nothing uses."""
    uses = [~Exists(model.objects.filter(film=OuterRef("film"))) for model in (Mark, ListEntry, Undo)]
    unused = unshared_films(member_id).filter(*uses, job__undone=True).values_list("film", flat=True)
    film_ids = list(unused[:FILMS_PER_BATCH])
    delete_with_names(Film.objects.filter(pk__in=film_ids))
    return bool(film_ids)
