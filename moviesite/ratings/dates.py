import datetime

DAY = 86_400
WEEK = 7 * DAY
EPOCH = datetime.date(1970, 1, 1)


def moment_of(date: datetime.date) -> int:
    """A moment for a mark that has only a calendar date: the start of that day, in UTC."""
    return (date - EPOCH).days * DAY
