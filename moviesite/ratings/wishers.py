"""Who wants to see a film."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from moviesite.accounts.models import Member, blocked_around
from moviesite.catalog.models import Film
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark

FIRST_SHOWN = 8


def wishers_of(film: Film, viewer: Member | AnonymousUser) -> QuerySet[Member]:
    """Those whose wish is public, to see it or to see it again, by username."""
    return wishing(film.pk, blocked_around(viewer))


def first_wishers(film: Film, viewer: Member | AnonymousUser) -> list[Member]:
    return first_wishing.objects(film.pk, blocked_around(viewer))


def wishing(film_id: Any, blocked: Any) -> QuerySet[Member]:
    marks = Mark.objects.shown().filter(film=film_id).values("member")
    # Each half has an index. `wished()` would read every mark of the film.
    either = marks.filter(score=None, status=Mark.Status.WISH).union(marks.filter(wish_again=True))
    return Member.objects.filter(pk__in=either, is_active=True).exclude(pk__in=blocked).order_by("username")


@Prepared
def first_wishing(film_id: Any, blocked: Any) -> QuerySet[Member]:
    return wishing(film_id, blocked)[:FIRST_SHOWN]
