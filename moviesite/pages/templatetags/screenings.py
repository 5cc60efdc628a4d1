import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import template
from django.template import RequestContext
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from moviesite.screenings.attending import has_logged
from moviesite.screenings.reading import evenings, next_and_last
from moviesite.screenings.wording import day_and_time

register = template.Library()


@register.inclusion_tag("parts/next_screening.html", takes_context=True)
def next_screening(context: RequestContext) -> dict[str, Any]:
    """The next one, and the latest that the viewer came to, until they have logged it."""
    viewer = context.request.user
    coming, latest = next_and_last(viewer)
    unlogged = latest if latest and viewer.is_authenticated and not has_logged(viewer, latest) else None
    return {"evenings": evenings(viewer, [coming] if coming else []), "unlogged": unlogged, "user": viewer}


@register.simple_tag
def when(moment: datetime.datetime, zone: str) -> SafeString:
    """In the screening's zone, and in the reader's too where their clock shows another time."""
    there, here = moment.astimezone(ZoneInfo(zone)), timezone.localtime(moment)
    time = format_html('<time datetime="{}">{}</time>', there.isoformat(timespec="minutes"), day_and_time(there))
    if there.utcoffset() == here.utcoffset():
        return time
    yours = _("%(time)s your time") % {"time": day_and_time(here)}
    offset = dateformat.format(there, r"\U\T\CO").removesuffix("00")
    return format_html('{} <span class="note">{}</span> <span class="note own-time">({})</span>', time, offset, yours)
