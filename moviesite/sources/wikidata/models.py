from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.models import Film, OutsideId

LARGEST_BATCH = 50
LARGEST_DOWNLOAD_BATCH = 200


class OneRow(models.Model):
    class Meta:
        abstract = True

    @classmethod
    def current(cls) -> Self:
        return cls._default_manager.first() or cls()

    @classmethod
    def change(cls, **changes: object) -> None:
        """Only these fields, so that the worker cannot turn back on what an admin has just turned off."""
        cls._default_manager.update_or_create(pk=1, defaults=changes)


class Enrichment(OneRow):
    """Whether the worker asks Wikidata, and how that is going."""

    is_on = models.BooleanField(default=False)
    contact = models.CharField(max_length=200, blank=True)  # for the User-Agent
    batch = models.PositiveSmallIntegerField(default=LARGEST_BATCH)  # films in the next query
    address = models.TextField(blank=True, default="", db_default="")  # the query service to try first
    answered = models.DateTimeField(null=True)
    # Kept here, so that a wait that Wikidata asks for outlasts a restart and binds the command too.
    not_before = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # in a row
    error = models.TextField(blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "Wikidata"

    def __str__(self) -> str:
        return "Wikidata"

    @property
    def seconds_to_wait(self) -> float:
        return max((self.not_before - timezone.now()).total_seconds(), 0)


class Download(OneRow):
    """What is left of fetching all of Wikidata's films, or the week's new releases."""

    is_on = models.BooleanField(default=False)  # whether the worker does it
    # Spans of release dates still to list, newest first, as [first day, day after the last]. [] is for undated films.
    spans = models.JSONField(default=list)
    items = models.JSONField(default=list)  # listed, and still to fetch
    # These failed even alone, and are asked for again next week.
    spans_put_off = models.JSONField(default=list)
    items_put_off = models.JSONField(default=list)
    batch = models.PositiveSmallIntegerField(default=LARGEST_BATCH)
    spans_listed = models.PositiveIntegerField(default=0)
    films = models.PositiveIntegerField(default=0)  # fetched since `started`
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)  # the last time that nothing was left

    def __str__(self) -> str:
        return "Wikidata"

    @property
    def is_under_way(self) -> bool:
        return bool(self.spans or self.items)

    @property
    def done(self) -> float:
        """The share of the spans that is fetched, which is rough: recent years have more films."""
        if not self.is_under_way:
            return float(self.finished is not None)
        return max(self.spans_listed - bool(self.items), 0) / max(self.spans_listed + len(self.spans), 1)


class Answer(models.TextChoices):
    FOUND = "found", _("Found")
    UNKNOWN = "unknown", _("Not on Wikidata")
    NOT_A_FILM = "not_a_film", _("Not a film")
    CONFLICT = "conflict", _("Ids in conflict")
    PUT_OFF = "put_off", _("No readable reply yet")


class Lookup(models.Model):
    """What came of asking about an id. It goes wherever the id goes, and a film with a new id is asked about anew."""

    outside_id = models.OneToOneField(
        OutsideId, models.CASCADE, primary_key=True, related_name="lookup", verbose_name=_("outside id")
    )
    answer = models.CharField(_("answer"), max_length=10, choices=Answer)
    due = models.DateTimeField(_("to be asked again"))

    class Meta:
        verbose_name = _("answer from Wikidata")
        verbose_name_plural = _("answers from Wikidata")

    def __str__(self) -> str:
        return str(self.outside_id)


class TitleLookup(models.Model):
    """A film with no id was looked up by title and year."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="+")
    due = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.film)
