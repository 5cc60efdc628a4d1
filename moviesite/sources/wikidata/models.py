from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.models import OutsideId

LARGEST_BATCH = 50


class Enrichment(models.Model):
    """Whether the worker asks Wikidata, and how that is going. There is one row."""

    is_on = models.BooleanField(default=False)
    contact = models.CharField(max_length=200, blank=True)  # for the User-Agent
    batch = models.PositiveSmallIntegerField(default=LARGEST_BATCH)  # films in the next query
    answered = models.DateTimeField(null=True)
    # Kept here, so that a wait that Wikidata asks for outlasts a restart and binds the command too.
    not_before = models.DateTimeField(default=timezone.now)
    failures = models.PositiveIntegerField(default=0)  # in a row
    error = models.TextField(blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "Wikidata"

    def __str__(self) -> str:
        return "Wikidata"

    @classmethod
    def current(cls) -> "Enrichment":
        return cls.objects.first() or cls()

    @classmethod
    def change(cls, **changes: object) -> None:
        """Only these fields, so that the worker cannot turn back on what an admin has just turned off."""
        cls.objects.update_or_create(pk=1, defaults=changes)

    @property
    def seconds_to_wait(self) -> float:
        return max((self.not_before - timezone.now()).total_seconds(), 0)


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
