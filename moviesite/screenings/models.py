import datetime
import uuid
from typing import Any, Self
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.middleware import time_zones
from moviesite.accounts.models import Member, blocked_around, validate_one_line
from moviesite.catalog.models import Film
from moviesite.web.reversing import url_for

MOST_PLACES = 1000
USUAL_MINUTES = 120  # of a film whose length is unknown
# Latecomers still need the place and the link, so a screening is "coming" for this long after it starts.
STAYS_CURRENT = datetime.timedelta(hours=3)
REMIND_BEFORE = datetime.timedelta(days=1)


def validate_zone(name: str) -> None:
    if name not in time_zones():
        raise ValidationError(_("Choose a time zone such as Asia/Shanghai."))


def keep_title(collector: Any, field: Any, screenings: Any, using: str) -> None:
    """When a film is deleted, the archive still says what was shown."""
    for screening in screenings.all().select_related("film").defer(None):
        title_field = Screening._meta.get_field("deleted_film_title")
        collector.add_field_update(title_field, screening.film_title, [screening])
    models.SET_NULL(collector, field, screenings, using)


class ScreeningQuerySet(models.QuerySet["Screening"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        """A block hides a host's screenings both ways. Those of a host who has left stay, as the club's."""
        return self.not_hosted_by(blocked_around(viewer))

    def not_hosted_by(self, member_ids: Any) -> Self:
        return self.exclude(host__in=member_ids)

    def going_ahead(self) -> Self:
        return self.filter(cancelled=False)

    def coming(self) -> Self:
        return self.starting_after(timezone.now() - STAYS_CURRENT)

    def starting_after(self, moment: Any) -> Self:
        return self.filter(starts__gt=moment).order_by("starts", "pk")

    def past(self) -> Self:
        return self.filter(starts__lte=timezone.now() - STAYS_CURRENT).order_by("-starts", "-pk")

    def not_started(self) -> Self:
        return self.going_ahead().filter(starts__gt=timezone.now())


class Screening(models.Model):
    """`place`, `link` and `description` are for members only: never show them to a visitor."""

    host = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="screenings", verbose_name=_("host"))
    name = models.CharField(_("name"), max_length=100, blank=True, validators=[validate_one_line])
    description = models.TextField(_("description"), max_length=2000, blank=True)
    starts = models.DateTimeField(_("starts"), db_index=True)
    zone = models.CharField(_("time zone"), max_length=64, validators=[validate_zone])
    place = models.CharField(_("place"), max_length=200, blank=True, validators=[validate_one_line])
    link = models.CharField(_("link"), max_length=500, blank=True, validators=[URLValidator(["http", "https"])])
    limit = models.PositiveSmallIntegerField(
        _("places"), null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(MOST_PLACES)]
    )
    cancelled = models.BooleanField(_("cancelled"), default=False)

    film = models.ForeignKey(Film, keep_title, null=True, blank=True, related_name="screenings", verbose_name=_("film"))
    deleted_film_title = models.TextField(blank=True, editable=False)
    is_voting = models.BooleanField(default=False, editable=False)
    vote_closes = models.DateTimeField(_("vote closes"), null=True, blank=True)  # None if the film was fixed
    library_only = models.BooleanField(default=False)  # of the site's nominations

    # Calendars know an event by the first, and take the copy with the highest revision.
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    revision = models.PositiveIntegerField(default=0, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    updated = models.DateTimeField(default=timezone.now, editable=False)
    is_reminder_sent = models.BooleanField(default=False, editable=False)
    is_follow_up_sent = models.BooleanField(default=False, editable=False)
    # A digest of all that the site's nominations, or its predictions, were last worked out from.
    forecast_version = models.CharField(max_length=64, blank=True, editable=False)

    objects = ScreeningQuerySet.as_manager()

    class Meta:
        verbose_name = _("screening")
        verbose_name_plural = _("screenings")

    def __str__(self) -> str:
        return " · ".join(filter(None, [self.name, self.film_title])) or gettext("Film night")

    def get_absolute_url(self) -> str:
        return url_for("screening", self.pk)

    def clean(self) -> None:
        if not (self.place or self.link or self.cancelled or self.has_started):
            raise ValidationError({"place": _("Give a place, or a link to join online.")})

    def save_revision(self) -> None:
        self.revision, self.updated = self.revision + 1, timezone.now()
        self.save()

    @property
    def shown_film(self) -> Film | None:
        """A film can become unlisted after it was chosen."""
        return self.film if self.film and self.film.listed else None

    @property
    def shown_host(self) -> Member | None:
        return self.host if self.host and self.host.is_active else None

    @property
    def film_title(self) -> str:
        return str(self.shown_film or self.deleted_film_title)

    @property
    def local_start(self) -> datetime.datetime:
        return self.starts.astimezone(ZoneInfo(self.zone))

    @property
    def ends(self) -> datetime.datetime:
        minutes = self.film and self.film.minutes
        return self.starts.astimezone(datetime.UTC) + datetime.timedelta(minutes=minutes or USUAL_MINUTES)

    @property
    def has_started(self) -> bool:
        return self.starts <= timezone.now()

    @property
    def is_past(self) -> bool:
        return self.starts <= timezone.now() - STAYS_CURRENT

    @property
    def has_room_stars(self) -> bool:
        return self.has_started and not self.cancelled and self.shown_film is not None

    @property
    def is_vote_open(self) -> bool:
        """By the clock, whether or not the votes have been counted yet."""
        is_in_time = self.vote_closes is not None and timezone.now() < self.vote_closes
        return self.is_voting and is_in_time and not self.cancelled

    def is_managed_by(self, viewer: Member | AnonymousUser) -> bool:
        return viewer.is_authenticated and (viewer.pk == self.host_id or viewer.has_perm("screenings.change_screening"))


class Answer(models.TextChoices):
    COMING = "coming", _("Coming")
    WAITING = "waiting", _("On the waiting list")
    NOT_COMING = "not_coming", _("Not coming")


class AttendanceQuerySet(models.QuerySet["Attendance"]):
    def of_active_members(self) -> Self:
        return self.exclude(member__in=Member.objects.inactive_ids())

    def coming(self) -> Self:
        return self.of_active_members().filter(answer=Answer.COMING)

    def waiting(self) -> Self:
        return self.of_active_members().filter(answer=Answer.WAITING)

    def interested(self) -> Self:
        return self.of_active_members().exclude(answer=Answer.NOT_COMING)

    def member_ids(self) -> list[int]:
        return list(self.values_list("member", flat=True))


class Attendance(models.Model):
    screening = models.ForeignKey(Screening, models.CASCADE, related_name="attendances", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="attendances", verbose_name=_("member"))
    answer = models.CharField(_("answer"), max_length=10, choices=Answer)
    answered = models.DateTimeField(default=timezone.now, editable=False)  # orders the waiting list
    # From the member's public marks of other films, and fixed once the screening starts.
    predicted_score = models.FloatField(null=True, editable=False)

    objects = AttendanceQuerySet.as_manager()

    class Meta:
        ordering = ["answered", "pk"]
        verbose_name = _("answer")
        verbose_name_plural = _("answers")
        constraints = [models.UniqueConstraint(fields=["screening", "member"], name="one_answer_per_screening")]

    def __str__(self) -> str:
        return f"{self.member}: {self.get_answer_display()}"


class Nomination(models.Model):
    screening = models.ForeignKey(Screening, models.CASCADE, related_name="nominations", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="nominations", verbose_name=_("film"))
    member = models.ForeignKey(
        Member, models.SET_NULL, null=True, blank=True, related_name="nominations", verbose_name=_("member")
    )
    by_site = models.BooleanField(default=False, editable=False)
    # Both are None unless the film is among the group picks for those who are now coming.
    rank = models.PositiveSmallIntegerField(null=True, editable=False)
    may_dislike = models.PositiveSmallIntegerField(null=True, editable=False)
    predicted_stars = models.FloatField(null=True, editable=False)  # the mean for those who are now coming

    class Meta:
        ordering = ["pk"]
        verbose_name = _("nomination")
        verbose_name_plural = _("nominations")
        constraints = [
            models.UniqueConstraint(fields=["screening", "film"], name="nominated_once"),
            models.CheckConstraint(condition=Q(by_site=False) | Q(member=None), name="one_nominator"),
        ]

    def __str__(self) -> str:
        return str(self.film)


class Approval(models.Model):
    nomination = models.ForeignKey(Nomination, models.CASCADE, related_name="approvals", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="approvals")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["nomination", "member"], name="approved_once")]

    def __str__(self) -> str:
        return f"{self.member}: {self.nomination}"
