from typing import Any, Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film
from moviesite.ratings.models.marks import Mark

MAX_FAVOURITES = 4


class FavouriteQuerySet(models.QuerySet["Favourite"]):
    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        return self.open_to(viewer.pk, blocked_around(viewer))

    def open_to(self, viewer_id: Any, blocked: Any) -> Self:
        """Others do not see a favourite while its film is unlisted, or its member's mark of it is private."""
        locked = Mark.objects.filter(member=OuterRef("member"), film=OuterRef("film"), private=True)
        shown = Q(~Exists(locked), film__listed=True)
        if viewer_id is not None:
            shown |= Q(Exists(Film.objects.open_to(viewer_id).filter(pk=OuterRef("film"))), member=viewer_id)
        return self.filter(shown).exclude(member__in=blocked)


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
