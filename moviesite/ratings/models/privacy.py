"""Who may see a mark, a review or a list. Every page and API route starts from one of these querysets."""

from typing import Any, Self, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film

M = TypeVar("M", bound=models.Model)

PUBLIC = Q(private=False)


class OwnedQuerySet(models.QuerySet[M]):
    """Rows that have a `member` and a `private` flag."""

    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        return self.open_to(viewer.pk, blocked_around(viewer)) if viewer.is_authenticated else self.shown()

    def open_to(self, viewer_id: Any, blocked: Any) -> Self:
        """A private row exists only for its member, and a block hides the rest both ways.

        It takes ids, so that a prepared query can call it.
        """
        return self.filter(self.shown_condition() | Q(member=viewer_id)).exclude(member__in=blocked)

    def shown_condition(self) -> Q:
        return PUBLIC

    def shown(self) -> Self:
        """What a visitor may see."""
        return self.filter(self.shown_condition())

    def public(self) -> Self:
        return self.filter(PUBLIC)

    def of_active_members(self) -> Self:
        return self.exclude(member__in=Member.objects.inactive_ids())

    def published(self, blocked: Any) -> Self:
        """For a page that gathers many members' rows. `blocked` has the members whom a block hides from its reader."""
        return self.public().of_active_members().exclude(member__in=blocked)


class FilmRecordQuerySet(OwnedQuerySet[M]):
    """Marks and reviews, which also have a `film` and a `moment`."""

    def shown_condition(self) -> Q:
        """A public row can be of an unlisted film, if its member has used up their allowance of added films."""
        # Written as NOT EXISTS, it reads only the small index of unlisted films.
        return PUBLIC & ~Q(Exists(Film.objects.unlisted().filter(pk=OuterRef("film"))))

    def newest_first(self) -> Self:
        return self.order_by(models.F("moment").desc(nulls_last=True), "-pk")
