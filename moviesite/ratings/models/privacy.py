from typing import Any, Self, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film

M = TypeVar("M", bound=models.Model)


def of_a_listed_film() -> Q:
    # Asked this way round, it reads the small index of unlisted films and no film's row.
    return ~Q(Exists(Film.objects.unlisted().filter(pk=OuterRef("film"))))


class OwnedQuerySet(models.QuerySet[M]):
    """The privacy rule for rows that have a `member`, a `film` and a `private` flag."""

    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        """A private row exists only for its member, and a block hides the rest both ways."""
        if not viewer.is_authenticated:
            return self.shown()
        is_shown = Q(private=False) & of_a_listed_film()
        return self.filter(is_shown | Q(member=viewer)).exclude(member__in=blocked_around(viewer))

    def public(self) -> Self:
        return self.filter(private=False)

    def shown(self) -> Self:
        """Public, and not of a film that is past its member's allowance and so unlisted."""
        return self.public().filter(of_a_listed_film())

    def of_active_members(self) -> Self:
        return self.exclude(member__in=Member.objects.inactive_ids())

    def published(self, blocked: Any) -> Self:
        """What a page that gathers many members' rows shows, given the ids that its reader has a block with."""
        return self.public().of_active_members().exclude(member__in=blocked)
