"""The sections of the set-up page that read their own state."""

from typing import Any

from django import template
from django.conf import settings
from django.db.models import Count, Q

from moviesite.catalog.models import Film
from moviesite.chat.models import LONGEST_ADDRESS, Channel, Message
from moviesite.operations.backup import nightly
from moviesite.sources.jellyfin.forms import ServerForm
from moviesite.sources.jellyfin.models import Item, Link, Server

register = template.Library()

CHAT_FAILURES_SHOWN = 3


@register.inclusion_tag("setup/backups.html")
def backups_section() -> dict[str, Any]:
    return {
        "kept": settings.BACKUPS_KEPT,
        "folder": nightly.folder(),
        "latest": nightly.latest(),
        "failure": nightly.last_failure(),
    }


@register.inclusion_tag("setup/chat.html")
def chat_section(error: str = "") -> dict[str, Any]:
    rows = []
    for channel in Channel.objects.defer("address"):
        newest_first = channel.messages.order_by("-pk")
        rows.append((channel, newest_first.first(), newest_first.exclude(error="")[:CHAT_FAILURES_SHOWN]))
    return {
        "rows": rows,
        "error": error,
        "is_testing": Message.objects.filter(is_test=True, state=Message.State.WAITING).exists(),
        "languages": settings.LANGUAGES,
        "has_links": bool(settings.PUBLIC_URL),
        "longest": LONGEST_ADDRESS,
    }


@register.inclusion_tag("setup/jellyfin.html")
def jellyfin_section(form: ServerForm | None = None, error: str = "") -> dict[str, Any]:
    server = Server.objects.first()
    stored = {"url": server.url, "public_url": server.public_url} if server else {}
    section = {"server": server, "form": form or ServerForm(initial=stored), "error": error}
    if server is None:
        return section
    left_out = Q(outcome__in=Item.LEFT_OUT)
    doubtful = ~left_out & ~Q(outcome=Item.Outcome.MATCHED)
    counts = Item.objects.aggregate(left_out=Count("pk", filter=left_out), doubtful=Count("pk", filter=doubtful))
    return section | counts | {"held": Film.objects.in_library().count(), "linked": Link.objects.count()}
