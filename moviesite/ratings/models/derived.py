"""What is kept in step with marks, by `changes`."""

from django.db import models

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film

RATINGS_FOR_A_SCORE = 3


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
