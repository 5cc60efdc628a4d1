"""A screening in words, as plain text in the active language."""

import datetime

from django.utils import dateformat, timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from moviesite.screenings.models import Screening


def headline_of(screening: Screening) -> str:
    """For a calendar, a feed or a link's preview, which may show nothing else of it."""
    return _("Cancelled: %(name)s") % {"name": screening} if screening.cancelled else str(screening)


def day_and_time(moment: datetime.datetime) -> str:
    if moment.year == timezone.localdate().year:
        return dateformat.format(moment, pgettext("date format", "D j M, H:i"))
    return dateformat.format(moment, pgettext("date format", "D j M Y, H:i"))


def time_of(screening: Screening) -> str:
    """In its own time zone, which an e-mail or a chat message has to name."""
    return f"{day_and_time(screening.local_start)} ({screening.zone})"


def readers_time_of(screening: Screening) -> str:
    """In the reader's time zone, like the dates beside it. That is named if it is not the screening's."""
    zone, start = timezone.get_current_timezone_name(), day_and_time(timezone.localtime(screening.starts))
    return start if zone == screening.zone else f"{start} ({zone})"
