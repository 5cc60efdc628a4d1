"""What admins and members ask for. Each only stores the wish and wakes the worker."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.catalog.models import Holding
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark
from moviesite.ratings.services import current_member
from moviesite.sources.jellyfin import tasks
from moviesite.sources.jellyfin.models import Item, Link, LinkRequest, Play, Server

ASK_FOR_STARS_FOR = timedelta(days=30)


@transaction.atomic
def set_server(url: str, key: str, public_url: str = "") -> None:
    """An empty key keeps the stored one, but only for the address that it was given for."""
    server = Server.objects.first() or Server()
    if url != server.url:
        if not key:
            raise InputError(_("Give the key for this address."))
        LinkRequest.objects.all().delete()
    server.url, server.key, server.public_url = url, key or server.key, public_url
    server.save()
    request_sync()


def request_sync(**changes: Any) -> None:
    Server.objects.update(asked=timezone.now(), tried=None, problem="", **changes)
    transaction.on_commit(tasks.sync_if_due)


@transaction.atomic
def choose_libraries(library_ids: list[str]) -> None:
    server = Server.objects.first() or Server()
    if not (chosen := [library for library in server.libraries if library in library_ids]):
        raise InputError(_("Choose at least one library."))
    request_sync(chosen=chosen)


@transaction.atomic
def disconnect() -> None:
    """Films, marks and viewings stay."""
    for model in (Server, Item, Holding, LinkRequest, Link):
        model.objects.all().delete()


@transaction.atomic
def request_link(member: Member, *, wants_history: bool) -> None:
    """Does nothing for a member who is linked, or whose code is still good."""
    if Server.connected() is None:
        raise InputError(_("This site is not connected to a Jellyfin server."))
    earlier = LinkRequest.objects.filter(member=current_member(member)).first()
    if Link.objects.filter(member=member).exists() or (earlier and not (earlier.problem or earlier.is_expired)):
        return
    unlink(member)
    zone = timezone.get_current_timezone_name()
    request = LinkRequest.objects.create(member=member, time_zone=zone, wants_history=wants_history)
    transaction.on_commit(partial(tasks.follow_request, request.pk))


@transaction.atomic
def unlink(member: Member) -> None:
    """Viewings that were logged stay."""
    for model in (LinkRequest, Link):
        model.objects.filter(member=member).delete()


def films_to_rate(member: Member, limit: int) -> list[int]:
    """Lately finished and still without stars, the latest first."""
    since = timezone.now() - ASK_FOR_STARS_FOR
    return [film_id for film_id, _date in finished_unrated.rows(member.pk, since, since.date())[:limit]]


@Prepared
def finished_unrated(member_id: Any, since: Any, first_day: Any) -> QuerySet[Mark, Any]:
    asking = Play.objects.filter(link__member=member_id, asks_for_stars=True, played__gt=since)
    films = Holding.objects.filter(key__in=asking.values("key")).values("film")
    marks = Mark.objects.watched().filter(member=member_id, film__in=films, score=None, viewings__date__gte=first_day)
    return marks.distinct().order_by("-date", "-film_id").values_list("film", "date")


def stop_asking(member: Member, film_ids: list[int]) -> None:
    keys = Holding.objects.filter(film__in=film_ids).values("key")
    Play.objects.filter(link__member=member, key__in=keys).update(asks_for_stars=False)
