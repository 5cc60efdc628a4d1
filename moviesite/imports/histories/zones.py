"""A time that states its zone belongs to the day on which it fell for the member."""

import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.utils import timezone

from moviesite.imports.readers.cells import TIME, plain, read_moment


def named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except ZoneInfoNotFoundError:
        return None


def members_day(cell: str, written: datetime.date | None, zone: datetime.tzinfo | None) -> datetime.date | None:
    """For a member who has set no zone, UTC is moved to the site's. Any other offset is taken for the member's own."""
    if not written or ":" not in cell or not (time := TIME.search(plain(cell))):
        return written
    *_clock, utc, sign, hours, minutes = time.groups("")
    if not (utc or sign) or (zone is None and sign and int(hours + minutes)):
        return written
    moment = datetime.datetime.fromtimestamp(read_moment(cell, written) or 0, datetime.UTC)
    return timezone.localdate(moment, zone)
