from typing import Any, Self, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Q

from moviesite.accounts.models import Member, blocked_around

M = TypeVar("M", bound=models.Model)


class OwnedQuerySet(models.QuerySet[M]):
    """The privacy rule for rows that have a `member` and a `private` flag."""

    def visible_to(self, viewer: Member | AnonymousUser) -> Self:
        """A private row exists only for its member, and a block hides the rest both ways."""
        if not viewer.is_authenticated:
            return self.public()
        return self.filter(Q(private=False) | Q(member=viewer)).exclude(member__in=blocked_around(viewer))

    def public(self) -> Self:
        return self.filter(private=False)

    def of_active_members(self) -> Self:
        return self.exclude(member__in=Member.objects.inactive_ids())

    def published(self, blocked: Any) -> Self:
        """What a page that gathers many members' rows shows, given the ids that its reader has a block with."""
        return self.public().of_active_members().exclude(member__in=blocked)
