from typing import Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film
from moviesite.ratings.models.marks import Mark

MAX_FAVOURITES = 4


class FavouriteQuerySet(models.QuerySet["Favourite"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        """Others do not see a favourite while its film is unlisted, or its member's mark of it is private."""
        locked = Mark.objects.filter(member=OuterRef("member"), film=OuterRef("film"), private=True)
        shown = Q(film__listed=True) & ~Exists(locked)
        if viewer.is_authenticated:
            shown |= Q(member=viewer) & Exists(Film.objects.visible_to(viewer).filter(pk=OuterRef("film")))
        return self.filter(shown).exclude(member__in=blocked_around(viewer))


class Favourite(models.Model):
    """One of the few films that a member shows on their page. It needs no mark, and shapes no suggestion."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="favourites", db_index=False)
    film = models.ForeignKey(Film, models.CASCADE, related_name="+")
    position = models.PositiveSmallIntegerField()

    objects = FavouriteQuerySet.as_manager()

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["member", "film"], name="favourite_once")]

    def __str__(self) -> str:
        return f"{self.member}: {self.film}"
