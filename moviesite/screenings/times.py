"""Times on a wall clock, which daylight saving shifts."""

import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

WEEK = datetime.timedelta(weeks=1)


def on_wall_clock(moment: datetime.datetime, zone: str) -> datetime.datetime:
    return timezone.make_naive(moment, ZoneInfo(zone))


def from_wall_clock(wall: datetime.datetime, zone: str) -> datetime.datetime:
    """In UTC. A time that comes twice is the first of the two, and a skipped one moves on with the clocks."""
    return wall.replace(tzinfo=ZoneInfo(zone)).astimezone(datetime.UTC)


def is_skipped(wall: datetime.datetime, zone: str) -> bool:
    return on_wall_clock(from_wall_clock(wall, zone), zone) != wall


def next_week(moment: datetime.datetime, zone: str) -> datetime.datetime:
    """The first time after it, and after now, that the wall clock shows the same weekday and hour."""
    wall = on_wall_clock(moment, zone) + WEEK
    while from_wall_clock(wall, zone) <= timezone.now():
        wall += WEEK
    return from_wall_clock(wall, zone)
