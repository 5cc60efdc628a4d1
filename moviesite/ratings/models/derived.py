"""Tables that are derived from marks. `changes` keeps them up to date."""

from django.db import models

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, Genre

RATINGS_FOR_A_SCORE = 3
REFERENCE_RATINGS_FOR_A_SCORE = 5


def best_known_first(path_to_film: str = "") -> models.OrderBy:
    """`films.order_by(best_known_first())`, or `best_known_first("film__")` for rows that point to films."""
    return models.F(f"{path_to_film}renown__popularity").desc(nulls_last=True)


class ChangeCounter(models.Model):
    """Counts a member's changes of marks, so that whatever is derived from them can tell when it is behind."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="change_counter")
    changes = models.PositiveBigIntegerField(default=0)
    public_changes = models.PositiveBigIntegerField(default=0)
    withdrawals = models.PositiveBigIntegerField(default=0)
    last_marked = models.BigIntegerField(default=0)  # Unix seconds of the latest mark made on the site
    # When it last changed, in microseconds, so that a reader can fetch only recent rows. Commits come in any order.
    sequence = models.BigIntegerField(default=0, db_default=0, db_index=True)

    def __str__(self) -> str:
        return str(self.member)


class FilmScore(models.Model):
    """A film's public ratings, summed up. Derived: see `scores`."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="site_score")
    count = models.PositiveIntegerField(db_index=True)
    mean = models.FloatField()  # out of 10
    # The mean, shrunk toward the site's mean by a few prior votes.
    bayesian_mean = models.FloatField(db_index=True)
    # Ratings in the week before the last recount: an upper bound on this week's, since each new rating recounts.
    recent = models.PositiveIntegerField(default=0, db_default=0, db_index=True)

    def __str__(self) -> str:
        return f"{self.film}: {self.mean:.1f}"

    @property
    def is_shown(self) -> bool:
        return self.count >= RATINGS_FOR_A_SCORE


class SiteTotal(models.Model):
    """A part of the sum of all public ratings, and the prior that Bayesian means now use. See `totals`."""

    count = models.BigIntegerField(default=0)
    points = models.BigIntegerField(default=0)
    prior = models.FloatField(default=6.5)

    def __str__(self) -> str:
        return f"{self.count}: {self.prior:.1f}"


class GenreScore(models.Model):
    """A shown site score under each of its film's genres, so that a film's place is counted in one index."""

    film = models.ForeignKey(Film, models.CASCADE, related_name="+")
    genre = models.ForeignKey(Genre, models.CASCADE, related_name="+", db_index=False)
    mean = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["genre", "mean"], name="scores_by_genre")]

    def __str__(self) -> str:
        return f"{self.film}, {self.genre}: {self.mean:.1f}"


class ReferenceScore(models.Model):
    """A film's reference ratings, summed up over every set. Never part of a site score."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="reference_score")
    count = models.PositiveIntegerField()
    mean = models.FloatField()  # out of 10
    bayesian_mean = models.FloatField()
    reach = models.FloatField()  # its count, as a share of the most rated film's

    def __str__(self) -> str:
        return f"{self.film}: {self.mean:.1f}"

    @property
    def is_shown(self) -> bool:
        return self.count >= REFERENCE_RATINGS_FOR_A_SCORE


class Renown(models.Model):
    """Orders films by members' and reference ratings together, and is never shown. An unrated film has no row."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="renown")
    popularity = models.FloatField()  # in members' ratings
    merit = models.FloatField(null=True)  # out of 10, or null with too few ratings of either kind

    class Meta:
        indexes = [
            models.Index(fields=["popularity", "film", "merit"], name="films_by_popularity"),
            models.Index(fields=["merit", "popularity", "film"], name="films_by_merit"),
        ]

    def __str__(self) -> str:
        return f"{self.film}: {self.popularity:.1f}"
