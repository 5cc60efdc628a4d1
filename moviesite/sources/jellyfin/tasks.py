"""What the background worker does with Jellyfin. Each task imports the client only when it has something to ask."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from huey import crontab
from huey.contrib.djhuey import db_periodic_task, db_task

from moviesite.sources.jellyfin.models import Link, LinkRequest, Server

SYNC_EVERY, RETRY_AFTER = timedelta(hours=1), timedelta(minutes=10)
SECONDS_BETWEEN_LOOKS_AT_A_CODE = 3


@db_task()
def sync_if_due() -> None:
    now = timezone.now()
    due = Q(tried=None) | Q(tried__lt=now - SYNC_EVERY) | Q(~Q(problem=""), tried__lt=now - RETRY_AFTER)
    if server := Server.objects.filter(due).first():
        from moviesite.sources.jellyfin.library import sync_library

        sync_library(server)


@db_task()
def follow_request(request_id: int, *, until_settled: bool = True) -> None:
    waiting = LinkRequest.objects.filter(pk=request_id, problem="")
    if (request := waiting.first()) is None or (server := Server.connected()) is None:
        return
    from moviesite.sources.jellyfin.linking import advance

    advance(request, server)
    if not waiting.exists():
        check_plays(request.member_id)
    elif until_settled:
        follow_request.schedule([request_id], delay=SECONDS_BETWEEN_LOOKS_AT_A_CODE)


@db_task()
def check_plays(member_id: int | None = None) -> None:
    """Of one member, or of all."""
    if (server := Server.connected()) is None:
        return
    links = Link.objects.filter(server_id=server.server_id, member__is_active=True).order_by("pk")
    if due := list(links.filter(member=member_id) if member_id else links):
        from moviesite.sources.jellyfin.watching import check_links

        check_links(server, due)


@db_periodic_task(crontab(minute="*"), expires=60)
def resume_jellyfin_work() -> None:
    """Also what a restart or a restored backup has dropped from the queue."""
    for request_id in LinkRequest.objects.filter(problem="").values_list("pk", flat=True):
        follow_request.call_local(request_id, until_settled=False)
    sync_if_due.call_local()


@db_periodic_task(crontab(minute="*/5"), expires=300)
def check_everyones_plays() -> None:
    check_plays.call_local()
