import datetime

from django.utils import timezone

DAY = 86_400
WEEK = 7 * DAY
EPOCH = datetime.date(1970, 1, 1)


def moment_of(date: datetime.date) -> int:
    """A moment for a mark that has only a calendar date: the start of that day, in UTC."""
    return (date - EPOCH).days * DAY


def day_of(moment: int) -> datetime.date:
    """In the reader's time zone, unless the moment only stands for a calendar date, as from `moment_of`."""
    if moment % DAY == 0:
        return EPOCH + datetime.timedelta(moment // DAY)
    return timezone.localdate(datetime.datetime.fromtimestamp(moment, datetime.UTC))
