import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError, models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.core.jobs import Job
from moviesite.files.encodings import Encoding
from moviesite.imports.readers.cells import DateOrder
from moviesite.ratings.models import FilmList

# What a job may wait for, besides the answers to a reader's questions.
CONFIRM, CHOOSE_AGAIN = "confirm", "again"
ENCODING_CHOICES = [("", _("Detect it")), *((one.value, one.upper()) for one in Encoding)]


def stored_name(job: models.Model, name: str) -> str:
    """The name that a file came with may hold its owner's."""
    return uuid.uuid4().hex + (".zip" if name.lower().endswith(".zip") else "")


class FileJob(Job):
    """The file is kept while the job runs or waits for an answer, and no longer."""

    file = models.FileField(_("file"), max_length=255, upload_to=stored_name)
    name = models.CharField(_("file"), max_length=255, editable=False)
    scale = models.PositiveSmallIntegerField(
        _("ratings are out of"),
        null=True,
        blank=True,
        choices=[(5, "5"), (10, "10")],
        help_text=_("For a table whose header does not say."),
    )
    dates = models.CharField(
        _("3/4/2024 means"),
        max_length=3,
        blank=True,
        choices=[(DateOrder.DAY_FIRST.value, _("3 April")), (DateOrder.MONTH_FIRST.value, _("March 4"))],
        help_text=_("For a table whose dates read both ways."),
    )
    encoding = models.CharField(_("Encoding"), max_length=20, blank=True, db_default="", choices=ENCODING_CHOICES)
    language = models.CharField(max_length=10, editable=False)
    question = models.CharField(max_length=10, blank=True, editable=False)  # what it waits to be told
    result = models.JSONField(null=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def date_order(self) -> DateOrder | None:
        return DateOrder(self.dates) if self.dates else None

    @property
    def chosen_encoding(self) -> Encoding | None:
        return Encoding(self.encoding) if self.encoding else None

    @property
    def is_busy(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def is_waiting(self) -> bool:
        return bool(self.question) and not self.is_busy

    @contextmanager
    def working(self) -> Iterator[None]:
        """For the worker. Bad input ends the job, and its row has the message."""
        try:
            with suppress(InputError), translation.override(self.language), self.running():
                yield
        finally:
            if not self.is_busy and not self.question:
                self.drop_file()

    def answer(self, **changes: Any) -> bool:
        """Queue the job again, unless another request has just done so."""
        waiting = type(self)._default_manager.filter(pk=self.pk).exclude(question="").exclude(state__in=self.UNFINISHED)
        return bool(waiting.update(state=self.State.QUEUED, question="", error="", done=0, **changes))

    def drop_file(self) -> None:
        self.file.delete(save=False)
        type(self)._default_manager.filter(pk=self.pk).update(file="")


class Upload(FileJob):
    """A data file given in the admin. It is read for a preview, and imported once that is confirmed."""

    as_members = models.BooleanField(
        _("make the raters members"),
        default=False,
        help_text=_("For a zip. Otherwise its ratings become reference ratings, which only train the recommender."),
    )
    preview = models.JSONField(null=True, editable=False)

    class Meta:
        verbose_name = _("data file")
        verbose_name_plural = _("data files")

    def drop_file(self) -> None:
        """The preview quotes the file, private marks and all."""
        super().drop_file()
        self.update(preview=None)


class HistoryImport(FileJob):
    """A member's import of their own history, which nobody else sees. Undoing it runs the job once more."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="imports")
    private = models.BooleanField(default=False)
    public = models.BooleanField(default=False, db_default=False)  # for a file that does not say what was private
    needs_preview = models.BooleanField(default=False, db_default=False)  # until its member confirms it
    preview = models.JSONField(null=True)
    readings = models.JSONField(null=True)  # each encoding that the file may be in, with some cells as it reads them
    example = models.CharField(max_length=100, blank=True)  # the cell that raised the question
    undone = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @contextmanager
    def running(self) -> Iterator[None]:
        """Its row goes with its member, and then nothing more can be saved, not even that it failed."""
        try:
            with super().running():
                yield
        except DatabaseError as error:
            if Member.objects.filter(pk=self.member_id).exists():
                raise
            raise InputError(_("The account was deleted during the import.")) from error

    @property
    def can_be_undone(self) -> bool:
        """One that failed halfway can, and so can one whose undoing failed."""
        return self.result is not None and not self.is_busy and (not self.undone or self.state == self.State.FAILED)


class ImportedList(models.Model):
    job = models.ForeignKey(HistoryImport, models.CASCADE, related_name="lists")
    film_list = models.ForeignKey(FilmList, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=32)
    # The list's `updated` before the import, if it was there, and after.
    before = models.DateTimeField(null=True)
    after = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.film_list)


class Outcome(models.TextChoices):
    ADDED = "added", pgettext_lazy("rows", "Added")
    UPDATED = "updated", pgettext_lazy("rows", "Updated")
    UNCHANGED = "unchanged", pgettext_lazy("rows", "Unchanged")
    SKIPPED = "skipped", pgettext_lazy("rows", "Skipped")
    AMBIGUOUS = "ambiguous", pgettext_lazy("rows", "Ambiguous")
    FAILED = "failed", pgettext_lazy("rows", "Failed")


def describe_place(part: str, line: int) -> str:
    numbered = _("line %(line)d") % {"line": line}
    return f"{part}, {numbered}" if part else numbered


class ImportedRow(models.Model):
    """What became of a row: enough to report it, to find its film again and to undo it.

    A row for a film that was already marked keeps its own mark in `content`, for when an earlier import is undone.
    """

    job = models.ForeignKey(HistoryImport, models.CASCADE, related_name="rows", db_index=False)
    outcome = models.CharField(max_length=9, choices=Outcome)
    number = models.IntegerField(null=True)  # among the file's marks, or in its list
    imported_list = models.ForeignKey(ImportedList, models.CASCADE, null=True, related_name="rows")  # None for a mark
    film = models.ForeignKey(Film, models.CASCADE, null=True, related_name="+")
    key = models.TextField(db_default="")  # how the row names its film
    digest = models.CharField(max_length=32, db_default="")  # of all that the row says
    reviews = models.JSONField(null=True)  # a digest of each review's text, or None if that was not recorded

    # For a row that changed a mark: that mark as it was, if there was one, and a digest of it as it was left.
    before = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    after = models.CharField(max_length=32, db_default="")

    # For a row that was left out. An ambiguous one is kept whole until it is settled.
    part = models.TextField(db_default="")
    line = models.IntegerField(db_default=0)
    title = models.TextField(db_default="")
    reason = models.TextField(db_default="")
    content = models.JSONField(null=True, encoder=DjangoJSONEncoder)

    class Meta:
        indexes = [models.Index(fields=["job", "outcome"], name="rows_by_outcome")]

    def __str__(self) -> str:
        return f"{self.place}: {self.title} — {self.reason}" if self.title else f"{self.place}: {self.reason}"

    @property
    def place(self) -> str:
        return describe_place(self.part, self.line)


class AddedFilm(models.Model):
    """A member's import made this film. Until someone else uses it, their files may fill it in, and undo removes it."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="+")
    job = models.ForeignKey(HistoryImport, models.CASCADE, related_name="added_films")

    def __str__(self) -> str:
        return str(self.film)


@receiver(post_delete, sender=Upload)
@receiver(post_delete, sender=HistoryImport)
def delete_file(instance: FileJob, **kwargs: Any) -> None:
    if instance.file:
        transaction.on_commit(partial(instance.file.delete, save=False))
