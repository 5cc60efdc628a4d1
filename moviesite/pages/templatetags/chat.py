from typing import Any

from django import template
from django.conf import settings

from moviesite.chat.models import LONGEST_ADDRESS, Channel, Message

register = template.Library()

FAILURES_SHOWN = 3


@register.inclusion_tag("setup/chat.html")
def chat_section(error: str = "") -> dict[str, Any]:
    rows = []
    for channel in Channel.objects.defer("address"):
        newest_first = channel.messages.order_by("-pk")
        rows.append((channel, newest_first.first(), newest_first.exclude(error="")[:FAILURES_SHOWN]))
    return {
        "rows": rows,
        "error": error,
        "is_testing": Message.objects.filter(is_test=True, state=Message.State.WAITING).exists(),
        "languages": settings.LANGUAGES,
        "has_links": bool(settings.PUBLIC_URL),
        "longest": LONGEST_ADDRESS,
    }
