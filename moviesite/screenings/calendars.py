"""Screenings in iCalendar, the format that calendars import and subscribe to."""

import datetime
from collections.abc import Callable, Iterable

from icalendar import Alarm, Calendar, Event

from moviesite.screenings.models import REMIND_BEFORE, Answer
from moviesite.screenings.reading import Evening
from moviesite.screenings.wording import headline_of

REFRESH_EVERY = datetime.timedelta(hours=1)


def as_calendar(evenings: Iterable[Evening], link_to: Callable[[str], str], *, feed_name: str = "") -> bytes:
    """A single file has no `feed_name`, with which some programs would import it as a calendar of its own."""
    calendar = Calendar()
    calendar.add("prodid", "-//moviesite//Screenings//EN")
    calendar.add("version", "2.0")
    if feed_name:
        calendar.calendar_name = feed_name
        calendar.refresh_interval = REFRESH_EVERY
    for evening in evenings:
        calendar.add_component(as_event(evening, link_to(evening.screening.get_absolute_url())))
    return bytes(calendar.to_ical())


def as_event(evening: Evening, url: str) -> Event:
    """Its times are in UTC, which every calendar shows in its user's zone."""
    screening, event = evening.screening, Event()
    is_coming = evening.own_answer == Answer.COMING and not screening.cancelled
    properties = {
        "uid": str(screening.uid),
        "sequence": screening.revision,
        "dtstamp": screening.updated,
        "dtstart": screening.starts,
        "dtend": screening.ends,
        # Not every calendar shows the status.
        "summary": headline_of(screening),
        "status": "CANCELLED" if screening.cancelled else "CONFIRMED",
        "transp": "OPAQUE" if is_coming else "TRANSPARENT",
        "location": evening.place or evening.link,
        "description": "\n\n".join(filter(None, [evening.description, evening.link, url])),
        "url": url,
    }
    for name, value in properties.items():
        if value != "":
            event.add(name, value)
    if is_coming:
        alarm = Alarm()
        alarm.add("action", "DISPLAY")
        alarm.add("description", str(screening))
        alarm.add("trigger", -REMIND_BEFORE)
        event.add_component(alarm)
    return event
