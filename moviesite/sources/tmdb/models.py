import math

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.catalog.models import Film, Source

ID_SOURCES = (Source.IMDB, Source.TMDB)


class Problem(models.TextChoices):
    """All that is kept of a failure. An exception's own text may hold the key."""

    REFUSED = "refused", _("TMDB refused the key. Check MOVIESITE_TMDB_KEY.")
    LIMITED = "limited", _("TMDB asked for fewer requests.")
    DOWN = "down", _("TMDB answered with an error.")
    UNREACHABLE = "unreachable", _("TMDB could not be reached.")
    SLOW = "slow", _("TMDB took too long to answer.")
    BROKEN = "broken", _("TMDB's reply was empty, cut off or unreadable.")
    OVERSIZED = "oversized", _("TMDB's reply was too large.")
    UNKNOWN = "unknown", _("TMDB does not know this film.")
    NO_PICTURE = "no_picture", _("TMDB's poster was missing or unreadable.")


class Lookup(models.Model):
    """What TMDB last said of a film, and when to ask again."""

    film = models.OneToOneField(Film, models.CASCADE, primary_key=True, related_name="+")
    has_poster = models.BooleanField(default=False)
    summary_en = models.TextField(blank=True)
    summary_zh = models.TextField(blank=True)
    fetched = models.DateTimeField(null=True, db_index=True)
    due = models.DateTimeField()
    problem = models.CharField(max_length=12, choices=Problem, blank=True)

    def __str__(self) -> str:
        return str(self.film)


class Fetcher(models.Model):
    """One row: how the fetching is going."""

    last_request = models.DateTimeField(null=True)
    problem = models.CharField(max_length=12, choices=Problem, blank=True)
    failures_in_a_row = models.PositiveIntegerField(default=0)
    paused_until = models.DateTimeField(null=True)

    class Meta:
        verbose_name = verbose_name_plural = _("posters from TMDB")
        default_permissions = ["view", "change"]

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def current(cls) -> "Fetcher":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def seconds_to_wait(self) -> int:
        return max(math.ceil((self.paused_until - timezone.now()).total_seconds()), 0) if self.paused_until else 0

    def resume(self) -> None:
        """End a pause of our own choosing. One that TMDB asked for runs its course."""
        if self.paused_until and self.problem != Problem.LIMITED:
            self.paused_until = None
            self.save()
