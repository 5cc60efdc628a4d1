from typing import Any

from django import template
from django.conf import settings

from moviesite.operations.backup import nightly

register = template.Library()


@register.inclusion_tag("setup/backups.html")
def backups_section() -> dict[str, Any]:
    return {
        "kept": settings.BACKUPS_KEPT,
        "folder": nightly.folder(),
        "latest": nightly.latest(),
        "failure": nightly.last_failure(),
    }
