"""What a member asks of the worker. Whatever cannot be done raises `InputError`."""

from functools import partial
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.files.encodings import Encoding
from moviesite.imports.histories.files import MAX_FILE_BYTES
from moviesite.imports.members.choices import ChoicesForm
from moviesite.imports.models import CONFIRM, HistoryImport
from moviesite.imports.readers.cells import DateOrder, Question
from moviesite.imports.tasks import run_import

MAX_MEGABYTES = MAX_FILE_BYTES >> 20
ANSWERS: dict[str, list[str]] = {
    Question.SCALE: ["5", "10"],
    Question.DATES: list(DateOrder),
    Question.ENCODING: list(Encoding),
}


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
        job = member.imports.create(
            file=file, name=file.name or "", private=private, needs_preview=True, language=get_language() or ""
        )
        queue(job)
    return job


def answer(job: HistoryImport, question: str, value: str) -> None:
    if value not in ANSWERS.get(question, ()):
        raise InputError(_("Choose one of the answers."))
    if question == job.question:
        resume(job, {question: value}, needs_preview=True)


def read_again(job: HistoryImport, form: dict[str, Any]) -> None:
    if not job.is_waiting:
        raise moved_on(job)
    resume(job, checked(job, form).choices(), needs_preview=True)


def confirm(job: HistoryImport, form: dict[str, Any]) -> None:
    """Only a reading that has been previewed is imported. A second confirmation does nothing."""
    if not job.needs_preview:
        return
    if not job.is_waiting:
        raise moved_on(job)
    choices = checked(job, form)
    if choices.changes_the_reading or job.question != CONFIRM:
        resume(job, choices.choices(), needs_preview=True)
        raise InputError(_("The choices have changed, so the file is read again. Check it, then import it."))
    if choices.cleaned_data.get("privacy") == "":
        raise InputError(_("Choose whether your marks are public or private."))
    resume(job, choices.choices(), needs_preview=False)


def checked(job: HistoryImport, form: dict[str, Any]) -> ChoicesForm:
    choices = ChoicesForm(job, form)
    if not choices.is_valid():
        raise InputError(_("Choose one of the answers."))
    return choices


def resume(job: HistoryImport, choices: dict[str, Any], *, needs_preview: bool) -> None:
    """The preview and the readings go, since they quote the file."""
    if job.answer(**choices, needs_preview=needs_preview, preview=None, readings=None, language=get_language() or ""):
        queue(job)


def moved_on(job: HistoryImport) -> InputError:
    if job.needs_preview and job.is_busy:
        return InputError(_("The file is being read. Wait for its preview."))
    return InputError(_("This import has already begun."))


@transaction.atomic
def cancel(job: HistoryImport) -> None:
    job.refresh_from_db(from_queryset=HistoryImport.objects.select_for_update())
    if not job.is_waiting:
        raise moved_on(job)
    job.delete()


def start_undoing(job: HistoryImport) -> None:
    if not job.can_be_undone:
        raise InputError(_("This import cannot be undone now."))
    job.update(undone=True, state=job.State.QUEUED, done=0, error="")
    queue(job)


def queue(job: HistoryImport) -> None:
    transaction.on_commit(partial(run_import, job.pk))
