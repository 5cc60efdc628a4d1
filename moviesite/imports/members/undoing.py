"""Put back what an import changed, except where the member has changed it since."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_noop

from moviesite.catalog.models import Film
from moviesite.imports.contributions.dropping import delete_with_names
from moviesite.imports.members.films import unshared_films
from moviesite.imports.members.records import mark_before, mark_digest
from moviesite.imports.members.report import HistoryReport
from moviesite.imports.models import HistoryImport, ImportedList, ImportedRow, Outcome
from moviesite.ratings import bulk
from moviesite.ratings.models import FilmList, ListEntry, Mark, Undo
from moviesite.ratings.scores import recount_scores

MARKS_PER_BATCH, FILMS_PER_BATCH = 1000, 100


def undo(job: HistoryImport) -> None:
    """Each record goes with the batch that undoes it, so that a restart goes on where this stopped."""
    job.report(gettext_noop("Restoring your marks"), 0.1)
    changes = job.rows.exclude(after="").order_by("-pk")
    while records := list(changes[:MARKS_PER_BATCH]):
        # A film whose row was settled later has two records, and the later is undone first.
        undo_marks(job, list({record.film_id: record for record in reversed(records)}.values()))
    for imported in job.lists.select_related("film_list"):
        undo_list(job, imported)
    job.rows.all().delete()
    job.report(gettext_noop("Removing films that nobody uses"), 0.5)
    while remove_some_films(job.member_id):
        pass


@transaction.atomic
def undo_marks(job: HistoryImport, records: Sequence[ImportedRow]) -> None:
    by_film = {record.film_id: record for record in records if record.film_id}
    marks = Mark.objects.filter(member=job.member_id, film__in=by_film)
    removed = bulk.RemovedTexts([job.member_id])
    added, updates, changed = [], [], []
    for mark in bulk.read_marks(marks):
        record = by_film[mark.film_id]
        if mark_digest(mark) != record.after:
            changed.append(mark.film_id)
        elif (before := mark_before(record)) is None:
            added.append(mark.film_id)
        else:
            updates.append((mark, removed.taken_from(before, sparing=mark.reviews)))
    bulk.delete_marks(marks.filter(film__in=added))
    bulk.write_marks([], updates)
    recount_scores(sorted(by_film))
    # A later import's row that changed nothing because of this one must count as new if it is imported again.
    agreed = ImportedRow.objects.filter(job__member=job.member_id, job__gt=job.pk, outcome=Outcome.UNCHANGED)
    agreed.filter(film__in=[mark.film_id for mark, _before in updates], imported_list=None).update(digest="")
    hand_on(job, {film_id: by_film[film_id] for film_id in changed})
    job.rows.filter(pk__in=[record.pk for record in records]).delete()
    count_kept(job, len(changed))


def hand_on(job: HistoryImport, kept: dict[int, ImportedRow]) -> None:
    """Where another import has built on this one, undoing that one too goes back to before both."""
    others = ImportedRow.objects.filter(job__member=job.member_id, film__in=kept, outcome=Outcome.UPDATED)
    for later in others.exclude(job=job):
        if later.film_id and (before := mark_before(later)):
            first = kept[later.film_id]
            if mark_digest(before) == first.after:
                later.before = first.before
                later.save(update_fields=["before"])


@transaction.atomic
def undo_list(job: HistoryImport, imported: ImportedList) -> None:
    film_list = imported.film_list
    if film_list.updated != imported.after:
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
