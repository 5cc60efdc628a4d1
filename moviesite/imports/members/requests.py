"""What a member asks of the worker. Whatever cannot be done raises `InputError`."""

from functools import partial

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.imports.histories.files import MAX_FILE_BYTES
from moviesite.imports.models import HistoryImport
from moviesite.imports.readers.cells import DateOrder, Question
from moviesite.imports.tasks import run_import

MAX_MEGABYTES = MAX_FILE_BYTES >> 20
ANSWERS: dict[str, list[str]] = {Question.SCALE: ["5", "10"], Question.DATES: list(DateOrder)}


def too_large() -> str:
    return _("The file is larger than %(size)d MB.") % {"size": MAX_MEGABYTES}


def start_import(member: Member, file: "UploadedFile[bytes]", *, private: bool) -> HistoryImport:
    """The site holds one file for a member at most, so an import that waits for an answer is cancelled."""
    if (file.size or 0) > MAX_FILE_BYTES:
        raise InputError(too_large())
    holding = member.imports.exclude(file="")
    with transaction.atomic():
        if holding.filter(state__in=HistoryImport.UNFINISHED).exists():
            raise InputError(_("Your last file is still being imported. Wait for it to finish."))
        holding.exclude(question="").delete()
        job = member.imports.create(file=file, name=file.name or "", private=private, language=get_language() or "")
        queue(job)
    return job


def answer(job: HistoryImport, question: str, value: str) -> None:
    if value not in ANSWERS.get(question, ()):
        raise InputError(_("Choose one of the answers."))
    if question == job.question and job.answer(**{question: value}):
        queue(job)


def cancel(job: HistoryImport) -> None:
    if not job.question or job.is_busy:
        raise InputError(_("This import has already begun."))
    job.delete()


def start_undoing(job: HistoryImport) -> None:
    if not job.can_be_undone:
        raise InputError(_("This import cannot be undone now."))
    job.update(undone=True, state=job.State.QUEUED, done=0, error="")
    queue(job)


def queue(job: HistoryImport) -> None:
    transaction.on_commit(partial(run_import, job.pk))
