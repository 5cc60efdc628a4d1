import unicodedata
from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film

SCORES = range(1, 11)
MAX_REVIEW_LENGTH = 10_000
MAX_TAG_LENGTH = 60
# The same condition as the partial index's, which a database uses only for a query that repeats it.
HAS_REVIEW = Q(review__gt="")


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

    def watched(self) -> Self:
        return self.filter(status=Mark.Status.WATCHED)

    def wished(self) -> Self:
        return self.filter(status=Mark.Status.WISH)

    def reviewed(self) -> Self:
        # With the text written out in place of a parameter, SQLite need not read each review to check it.
        return self.filter(review__gt=models.Func(template="''", output_field=models.TextField()))

    def of_active_members(self) -> Self:
        return self.exclude(member__in=Member.objects.inactive_ids())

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
    spoiler = models.BooleanField(_("the review gives away the plot"), default=False, db_default=False)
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
            # These two hold all that is counted or sorted, since a film's or a member's rows lie all over the table.
            models.Index(fields=["film", "private", "score", "status", "member"], name="marks_by_film"),
            models.Index(
                fields=["member", "status", "date", "moment", "score", "private", "film"], name="marks_by_member"
            ),
            models.Index(fields=["member"], condition=Q(private=True), name="private_marks"),
            models.Index(fields=["film", "private", "member", "moment"], condition=HAS_REVIEW, name="reviews_by_film"),
            models.Index(
                fields=["member", "date", "moment", "private"], condition=HAS_REVIEW, name="reviews_by_member"
            ),
            models.Index(fields=["film", "moment", "private", "score"], name="marks_by_film_and_moment"),
            models.Index(fields=["member", "edited", "moment"], condition=Q(private=False), name="marks_for_feeds"),
        ]

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"


class EarlierViewing(models.Model):
    """A viewing before the latest, which is the mark's own date. Most marks have none, and so need no row."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="earlier_viewings", db_index=False)
    date = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mark", "date"], name="one_viewing_a_day")]

    def __str__(self) -> str:
        return f"{self.mark} {self.date}"


class Tag(models.Model):
    """As private as its mark. `key` is the name without case, by which tags are counted and looked up."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    key = models.CharField(max_length=MAX_TAG_LENGTH, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mark", "key"], name="tagged_once")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_for(name: str) -> str:
        return unicodedata.normalize("NFKC", name).casefold()[:MAX_TAG_LENGTH]


class Vote(models.Model):
    """有用: a member found this mark's review useful."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="votes", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="votes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mark", "member"], name="one_vote_per_review")]

    def __str__(self) -> str:
        return f"{self.member}: {self.mark}"
