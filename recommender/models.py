import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member, Relation
from moviesite.catalog.models import Film
from moviesite.core.jobs import Job


class Precompute(Job):
    """The one that finished last names the model in use, so a model is switched in by a single commit."""

    key = models.UUIDField(default=uuid.uuid4, editable=False)
    members = models.PositiveIntegerField(_("members"), default=0, editable=False)
    films = models.PositiveIntegerField(_("films"), default=0, editable=False)
    marks = models.PositiveBigIntegerField(_("public marks"), default=0, editable=False)
    reference_ratings = models.PositiveBigIntegerField(_("reference ratings"), default=0, editable=False)

    class Meta:
        verbose_name = _("precompute")
        verbose_name_plural = _("precomputes")


class Evaluation(Job):
    result = models.JSONField(null=True, editable=False)

    class Meta:
        verbose_name = _("evaluation")
        verbose_name_plural = _("evaluations")


class ReferenceSet(models.Model):
    """A public data set that trains the model. Its ratings are arrays in the data folder."""

    name = models.CharField(_("name"), max_length=255)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    raters = models.PositiveIntegerField(_("raters"), editable=False)
    ratings = models.PositiveBigIntegerField(_("ratings"), editable=False)
    loaded = models.DateTimeField(_("loaded"), auto_now_add=True)

    class Meta:
        verbose_name = _("set of reference ratings")
        verbose_name_plural = _("reference ratings")

    def __str__(self) -> str:
        return self.name

    @property
    def folder(self) -> Path:
        return Path(settings.DATA_DIR, "reference", self.digest)


class HiddenFilm(models.Model):
    """不感兴趣: never suggest this film to this member."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="hidden_films", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "film"], name="film_hidden_once")]

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"


class Dismissal(Relation):
    """Never suggest the other to this member."""
