from collections.abc import Iterable
from typing import Any, NoReturn, Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.catalog.scripts import fold_script
from moviesite.ratings.models.privacy import FilmRecordQuerySet

SCORES = range(1, 11)
MAX_TAG_LENGTH = 60


def is_wished() -> Q:
    return Q(status=Mark.Status.WISH) | Q(wish_again=True)


class MarkQuerySet(FilmRecordQuerySet["Mark"]):
    def counted(self) -> Self:
        """The marks behind every score, chart and count."""
        return self.public().of_active_members().not_held()

    def not_held(self) -> Self:
        return self.exclude(pk__in=BurstRating.objects.held())

    def rated(self) -> Self:
        return self.filter(score__isnull=False)

    def watched(self) -> Self:
        return self.filter(status=Mark.Status.WATCHED)

    def wished(self) -> Self:
        return self.filter(is_wished())

    def update(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "Writing marks in bulk sends no signal, so scores and the recommender's snapshot would go stale. "
            "Use ratings.services or ratings.bulk, or else update_unrecorded() and then changes.record()."
        )

    bulk_create = bulk_update = update

    def update_unrecorded(self, **values: Any) -> int:
        """The caller must tell `changes` of anything that scores or training read."""
        return super().update(**values)


class Mark(models.Model):
    """One member's relation to one film. Its viewings, reviews and tags are rows of their own."""

    class Status(models.TextChoices):
        WISH = "wish", _("Want to see")
        WATCHED = "watched", _("Watched")

    member = models.ForeignKey(Member, models.CASCADE, related_name="marks", db_index=False, verbose_name=_("member"))
    film = models.ForeignKey(Film, models.CASCADE, related_name="marks", db_index=False, verbose_name=_("film"))
    # A film that is both seen and wished for is WATCHED, with `wish_again` set.
    status = models.CharField(_("status"), max_length=7, choices=Status, default=Status.WATCHED)
    wish_again = models.BooleanField(_("wants to see it again"), default=False, db_default=False)
    score = models.PositiveSmallIntegerField(
        _("rating"), null=True, blank=True, choices=[(score, f"{score / 2:g} ★") for score in SCORES]
    )
    private = models.BooleanField(_("private"), default=False)
    marked_on = models.DateField(_("marked on"), null=True, blank=True)
    # The latest viewing, or else `marked_on`. It is stored so that an index can sort by it.
    date = models.DateField(_("date"), null=True, editable=False)
    # These are Unix seconds, which training reads by the million.
    moment = models.BigIntegerField(null=True, editable=False)  # when it was made, as its file says if imported
    edited = models.BigIntegerField(null=True, editable=False)  # when anything in it was last changed on this site
    announced = models.BigIntegerField(null=True, editable=False)  # when it last had news for friends' feeds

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
            # Two covering indexes, because a film's or a member's rows are scattered over the table.
            models.Index(fields=["film", "private", "score", "status", "member"], name="marks_by_film"),
            models.Index(
                fields=["member", "status", "date", "moment", "score", "private", "film"], name="marks_by_member"
            ),
            models.Index(fields=["member"], condition=Q(private=True), name="private_marks"),
            models.Index(fields=["member", "private"], condition=Q(wish_again=True), name="rewatch_wishes_by_member"),
            models.Index(fields=["film", "private"], condition=Q(wish_again=True), name="rewatch_wishes_by_film"),
            models.Index(fields=["film", "moment", "private", "score", "member"], name="marks_by_film_and_moment"),
            models.Index(fields=["member", "announced", "moment"], condition=Q(private=False), name="marks_for_feeds"),
            models.Index(
                fields=["announced", "member"],
                condition=Q(private=False, announced__isnull=False),
                name="marks_for_the_club_feed",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"

    @property
    def is_watched(self) -> bool:
        return self.status == self.Status.WATCHED

    @property
    def is_wished(self) -> bool:
        return self.wish_again or not self.is_watched


class BurstRatingManager(models.Manager["BurstRating"]):
    def held(self) -> models.QuerySet["BurstRating", Any]:
        """A subquery of marks' ids."""
        return self.filter(allowed=False).values("mark")


class BurstRating(models.Model):
    """A rating that came in a burst, and is held unless an admin has allowed it. See `ratings.bursts`."""

    # No constraint, so that marks can be deleted in bulk. The worker removes the rows left behind.
    mark = models.OneToOneField(Mark, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+")
    allowed = models.BooleanField(default=False)

    objects = BurstRatingManager()

    def __str__(self) -> str:
        return f"#{self.pk}"


class Viewing(models.Model):
    """A day on which the member says that they saw the film. Only a watched mark has any."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="viewings", db_index=False)
    date = models.DateField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mark", "date"], name="one_viewing_a_day")]

    def __str__(self) -> str:
        return f"{self.mark} {self.date}"


class Tag(models.Model):
    """As private as its mark. `key` is the name without case or script, by which tags are counted and looked up."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=MAX_TAG_LENGTH)
    key = models.CharField(max_length=MAX_TAG_LENGTH, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mark", "key"], name="tagged_once")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_for(name: str) -> str:
        return fold_script(name)[:MAX_TAG_LENGTH]

    @classmethod
    def spellings(cls, names: Iterable[str]) -> dict[str, str]:
        """The first spelling of each tag, by key."""
        spellings: dict[str, str] = {}
        for name in names:
            spellings.setdefault(cls.key_for(name), name)
        return spellings
