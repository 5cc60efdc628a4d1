from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film

SCORES = range(1, 11)
MAX_REVIEW_LENGTH = 10_000
RATINGS_FOR_A_SCORE = 3


class MarkQuerySet(models.QuerySet["Mark"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        """A private mark exists only for the member who made it."""
        if not viewer.is_authenticated:
            return self.public()
        return self.filter(Q(private=False) | Q(member=viewer)).exclude(member__in=viewer.blocked_either_way())

    def public(self) -> Self:
        return self.filter(private=False)

    def rated(self) -> Self:
        return self.filter(score__isnull=False)

    def newest_first(self) -> Self:
        return self.order_by(models.F("moment").desc(nulls_last=True), "-pk")


class Mark(models.Model):
    """One member's relation to one film."""

    class Status(models.TextChoices):
        WISH = "wish", _("Want to see")
        WATCHED = "watched", _("Watched")

    member = models.ForeignKey(Member, models.CASCADE, related_name="marks", db_index=False, verbose_name=_("member"))
    film = models.ForeignKey(Film, models.CASCADE, related_name="marks", db_index=False, verbose_name=_("film"))
    status = models.CharField(_("status"), max_length=7, choices=Status, default=Status.WATCHED)
    score = models.PositiveSmallIntegerField(
        _("rating"), null=True, blank=True, choices=[(score, f"{score / 2:g} ★") for score in SCORES]
    )
    date = models.DateField(_("date"), null=True, blank=True)
    review = models.TextField(_("short review"), max_length=MAX_REVIEW_LENGTH, blank=True, db_default="")
    private = models.BooleanField(_("private"), default=False)
    # Unix seconds, which training reads by the million: when the mark was made (for an imported one, by its
    # file's account), and when it was last changed on this site.
    moment = models.BigIntegerField(null=True, editable=False)
    edited = models.BigIntegerField(null=True, editable=False)

    objects = MarkQuerySet.as_manager()

    class Meta:
        verbose_name = _("mark")
        verbose_name_plural = _("marks")
        constraints = [
            models.UniqueConstraint(fields=["member", "film"], name="one_mark_per_member_and_film"),
            models.CheckConstraint(
                condition=Q(score__isnull=True) | Q(status="watched", score__range=(SCORES[0], SCORES[-1])),
                name="only_watched_films_have_a_score",
                violation_error_message=_("Only a watched film can have a rating."),
            ),
        ]
        indexes = [
            models.Index(fields=["film", "private", "score"], name="marks_by_film"),
            models.Index(fields=["member"], condition=Q(private=True), name="private_marks"),
        ]

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"


class Ledger(models.Model):
    """Counts a member's changes of marks, so that whatever is derived from them can tell when it is behind."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="ledger")
    changes = models.PositiveBigIntegerField(default=0)
    public_changes = models.PositiveBigIntegerField(default=0)
    withdrawals = models.PositiveBigIntegerField(default=0)
    last_marked = models.BigIntegerField(default=0)  # Unix seconds of the latest mark made on the site

    def __str__(self) -> str:
        return str(self.member)


class FilmScore(models.Model):
    """A film's public ratings, summed up. Derived: see `scores`."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="site_score")
    count = models.PositiveIntegerField(db_index=True)
    mean = models.FloatField()  # out of 10
    # The mean, drawn toward a middling score by a few imagined votes, so that one vote never tops a list.
    standing = models.FloatField(db_index=True)

    def __str__(self) -> str:
        return f"{self.film}: {self.mean:.1f}"

    @property
    def is_shown(self) -> bool:
        return self.count >= RATINGS_FOR_A_SCORE
