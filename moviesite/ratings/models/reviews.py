import datetime

from django.db import models
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.ratings.dates import day_of
from moviesite.ratings.models.marks import Mark
from moviesite.ratings.models.privacy import FilmRecordQuerySet
from moviesite.web.reversing import url_for

MAX_REVIEW_LENGTH = 10_000


class Review(models.Model):
    """Only its author's or an admin's explicit delete removes one."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="reviews")
    # The mark's own, repeated so that a film's or a member's reviews are found without reading all their marks.
    member = models.ForeignKey(Member, models.CASCADE, related_name="reviews", db_index=False, verbose_name=_("member"))
    film = models.ForeignKey(Film, models.CASCADE, related_name="reviews", db_index=False, verbose_name=_("film"))
    text = models.TextField(_("short review"), max_length=MAX_REVIEW_LENGTH)
    spoiler = models.BooleanField(_("the review gives away the plot"), default=False)
    # It follows the mark's lock. The two can differ after a merge, which changes no review's privacy.
    private = models.BooleanField(_("private"), default=False)
    viewing = models.DateField(null=True, blank=True)  # the date of one of the mark's viewings
    moment = models.BigIntegerField(null=True, editable=False)  # when it was first written, in Unix seconds

    objects = FilmRecordQuerySet["Review"].as_manager()

    class Meta:
        verbose_name = _("review")
        verbose_name_plural = _("reviews")
        indexes = [
            models.Index(fields=["film", "private", "member", "moment"], name="reviews_of_film"),
            models.Index(fields=["member", "moment", "private"], name="reviews_of_member"),
            models.Index(fields=["moment", "id"], name="latest_reviews"),
        ]

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"

    def get_absolute_url(self) -> str:
        return url_for("review", self.pk)

    @property
    def date(self) -> datetime.date | None:
        """The viewing that it is about, or else the day on which it was written."""
        if self.viewing or self.moment is None:
            return self.viewing
        return day_of(self.moment)


class Vote(models.Model):
    """有用: a member found a review useful."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="votes", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="votes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["review", "member"], name="one_vote_per_review")]

    def __str__(self) -> str:
        return f"{self.member}: {self.review}"
