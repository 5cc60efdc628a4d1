"""A member's import, the same by command and on the page. Run again after a stop, it goes on where it was."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction
from django.utils.translation import get_language, gettext_noop

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.db.bulk import batches, collector_paused
from moviesite.db.pacing import with_pauses
from moviesite.files.encodings import Encoding
from moviesite.imports.deletions import deletions_explained
from moviesite.imports.films import title_of
from moviesite.imports.histories import own, read_history
from moviesite.imports.histories.rows import History, HistoryRow, Privacy
from moviesite.imports.members import marks
from moviesite.imports.members.films import MemberFilms
from moviesite.imports.members.learning import share_douban_ids
from moviesite.imports.members.lists import store_list
from moviesite.imports.members.preview import preview_history
from moviesite.imports.members.records import left_out
from moviesite.imports.members.report import HistoryReport, recount
from moviesite.imports.models import CHOOSE_AGAIN, CONFIRM, HistoryImport, ImportedRow, Outcome
from moviesite.imports.readers.cells import DateOrder, UnstatedEncodingError, UnstatedError
from moviesite.ratings.quotas import Room

FILMS_PER_BATCH = 250


def import_now(
    member: Member,
    path: Path,
    *,
    scale: int | None = None,
    dates: DateOrder | None = None,
    encoding: Encoding | None = None,
    private: bool = False,
    public: bool = False,
) -> HistoryImport:
    """Without the worker. A file that is refused leaves no trace."""
    name = path.resolve().name.encode(errors="replace").decode()  # a name that is not UTF-8 cannot be stored
    privacy = Privacy.PRIVATE if private else Privacy.PUBLIC if public else None
    history = read_history(
        path, name, scale=scale, dates=dates, encoding=encoding, zone=member.time_zone, privacy=privacy
    )
    job = member.imports.create(name=name, private=private, language=get_language() or "")
    with job.running():
        store_history(job, history)
    return job


def import_upload(job: HistoryImport) -> None:
    if not job.file:
        raise InputError(gettext_noop("The import was cut short. Import the file again to finish it."))
    job.report(gettext_noop("Reading the file"), 0)
    try:
        history = read_history(
            Path(job.file.path),
            job.name,
            scale=job.scale,
            dates=job.date_order,
            encoding=job.chosen_encoding,
            zone=job.member.time_zone,
            privacy=Privacy.PUBLIC if job.public else Privacy.PRIVATE,
        )
    except UnstatedEncodingError as error:
        job.update(question=error.question, readings=list(error.readings.items()))
        raise
    except UnstatedError as error:
        job.update(question=error.question, example=error.cell[:100])
        raise
    except InputError:
        # The member's own choice may be the cause, so the file stays for another.
        if job.needs_preview and (job.scale or job.dates or job.encoding):
            job.update(question=CHOOSE_AGAIN)
        raise
    if job.needs_preview:
        job.report(gettext_noop("Finding the films"), 0.5)
        job.update(preview=vars(preview_history(job, history)), question=CONFIRM)
    else:
        store_history(job, history)


@collector_paused()
@deletions_explained()
def store_history(job: HistoryImport, history: History) -> None:
    job.report(gettext_noop("Finding the films"), 0.2)
    if job.result is None:
        record_reading(job, history)
    finished = set(job.rows.filter(imported_list=None).values_list("number", flat=True))
    remaining = [(number, row) for number, row in enumerate(history.rows) if number not in finished]
    films, notes = MemberFilms(job, distinct=history.format == str(own.NAME)), list(history.notes)
    films.store_history(history)
    store_marks(job, remaining, films)
    notes += marks.values_not_kept(job)
    if not job.private:
        share_douban_ids(job.member_id, films.douban_ids)
    for film_list in history.lists:
        try:
            store_list(job, film_list, films)
        except InputError as error:
            notes.append(f"{film_list.name}: {error}")
    uncertain = [(title_of(row), str(film), film.pk) for row, film in films.uncertain.items()]
    recount(job, notes=notes, uncertain=[*HistoryReport.of(job).uncertain, *uncertain])


@transaction.atomic
def record_reading(job: HistoryImport, history: History) -> None:
    unread = {Outcome.SKIPPED: history.skipped, Outcome.FAILED: history.failed}
    ImportedRow.objects.bulk_create(left_out(job, outcome, row) for outcome, rows in unread.items() for row in rows)
    total = len(history.rows) + len(history.skipped) + len(history.failed)
    job.update(result=vars(HistoryReport(history.format, total)))


def store_marks(job: HistoryImport, rows: Sequence[tuple[int, HistoryRow]], films: MemberFilms) -> None:
    by_film, unmatched = defaultdict(list), []
    for number, row in rows:
        if film_id := films.film_of(row):
            by_film[film_id].append(marks.Numbered.of(number, row))
        else:
            unmatched.append(films.unmatched(row, number))
    room = Room(job.member_id)
    for done, batch in enumerate(with_pauses(batches(by_film.items(), FILMS_PER_BATCH))):
        job.report(gettext_noop("Saving your marks"), 0.6 + 0.4 * done * FILMS_PER_BATCH / len(by_film))
        marks.store_rows(job, dict(batch), room)
    for records in with_pauses(batches(unmatched, FILMS_PER_BATCH)):
        ImportedRow.objects.bulk_create(records)
