"""Years, ratings and dates as people type them."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from functools import lru_cache

from django.utils.translation import gettext as _

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR
from moviesite.core.errors import InputError
from moviesite.files.encodings import DoubtfulEncodingError, Encoding
from moviesite.ratings.dates import moment_of
from moviesite.ratings.models import SCORES

BLANKS = {"", "-", "--", "–", "—", "?", "n/a", "na", "#n/a", "null", "none", "nan", "unknown", "无", "未知"}
NUMBER = r"([0-9]{1,3}(?:[.,][0-9]+)?(?:e[+-]?0?[0-9])?|[.,][0-9]+)"
RATING = re.compile(rf"{NUMBER}\s*(?:(?:/|out of|of)\s*(5|10)|(stars?|星|★)|分)?")
STAR_SIGNS = re.compile(r"([★⭐]*)(1⁄2)?[☆\s]*")
STATED_SCALE = re.compile(r"(?:[(\[【/]|out of).*?(?<![0-9.])(5|10)(?![0-9.])[^0-9]*$")
YEAR = re.compile(r"\(?([0-9]),?([0-9]{3})(?:\.0+|\s*年.*|[-/.–].*)?\)?")
YEAR_FIRST = re.compile(r"([0-9]{4})\s*[-/.年]\s*([0-9]{1,2})\s*[-/.月]\s*([0-9]{1,2})(?![0-9])")
DIGITS_ONLY = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})(?![0-9])")
# A spreadsheet's count of days, left in a cell that lost its date format: 1954 to 2064.
SERIAL = re.compile(r"([2-5][0-9]{4})(?:[.,][0-9]+)?")
SERIAL_ZERO = datetime.date(1899, 12, 30)
YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")
TIME = re.compile(
    r"(?<![0-9])([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.,][0-9]+)?)?"
    r"\s*([ap]m)?\s*(?:(z|utc|gmt)|([+-])([01][0-9]):?([0-5][0-9]))?"
)
NAMED_MONTHS = [f"{order} {year}" for order in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y")]


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class Question(StrEnum):
    SCALE = "scale"
    DATES = "dates"
    ENCODING = "encoding"


class UnstatedError(InputError):
    """The file can be read in two ways, so none of it is imported until someone says which."""

    def __init__(self, message: str, question: Question, cell: str) -> None:
        super().__init__(message)
        self.question, self.cell = question, cell


class UnstatedEncodingError(UnstatedError):
    """`readings` has the doubtful titles under each candidate encoding, the likeliest first."""

    def __init__(self, message: str, readings: dict[Encoding, list[str]]) -> None:
        super().__init__(message, Question.ENCODING, " / ".join(cells[0] for cells in readings.values() if cells))
        self.readings = readings


@contextmanager
def asking_for_encoding() -> Iterator[None]:
    try:
        yield
    except DoubtfulEncodingError as error:
        raise UnstatedEncodingError(str(error), error.readings) from error


@lru_cache(maxsize=10_000)
def plain(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).replace("\ufe0f", "").strip().casefold()
    return "" if text in BLANKS else text


def read_year(cell: str) -> int | None:
    if not (text := plain(cell)):
        return None
    found = YEAR.fullmatch(text)
    if not found or not FIRST_YEAR <= (year := int(found[1] + found[2])) <= LAST_YEAR:
        raise InputError(_("“%(cell)s” is not a year.") % {"cell": cell})
    return year


def stated_scale(header: str) -> int | None:
    found = STATED_SCALE.search(plain(header))
    return int(found[1]) if found else None


@lru_cache(maxsize=1000)
def read_score(cell: str, scale: int | None) -> int | None:
    """Half stars. A cell that states its own scale overrides the column's."""
    if not (text := plain(cell)):
        return None
    if signs := STAR_SIGNS.fullmatch(text):
        value, scale = len(signs[1]) + (0.5 if signs[2] else 0), 5
        if not value:
            return None
    elif number := RATING.fullmatch(text):
        value, scale = float(number[1].replace(",", ".")), int(number[2]) if number[2] else 5 if number[3] else scale
    else:
        raise InputError(_("“%(cell)s” is not a rating.") % {"cell": cell})
    if value == 0:  # Every scale starts above zero, so programs write 0 for no rating.
        return None
    if scale is None:
        message = _(
            "The file does not say whether ratings are out of 5 or 10. Give the scale (--scale 5 or --scale 10)."
        )
        raise UnstatedError(message, Question.SCALE, cell)
    score = math.floor(value * SCORES[-1] / scale + 0.5)
    if value > scale or score not in SCORES:
        raise InputError(_("The rating “%(cell)s” is off the scale of %(scale)d.") % {"cell": cell, "scale": scale})
    return score


def date_order(cells: Iterable[str]) -> DateOrder | None:
    """How a file writes 3/4/2024, where its other dates tell: a part above 12 is the day."""
    orders = set()
    for cell in cells:
        if (found := YEAR_LAST.match(plain(cell))) and found[2] != ".":
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second):
                orders.add(DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST)
    return orders.pop() if len(orders) == 1 else None


@lru_cache(maxsize=10_000)
def read_date(cell: str, order: DateOrder | None) -> datetime.date | None:
    """The calendar date as written, or None if it is unreadable."""
    text = plain(cell)
    if found := SERIAL.fullmatch(text):
        return SERIAL_ZERO + datetime.timedelta(int(found[1]))
    with suppress(ValueError):
        if found := YEAR_LAST.match(text):
            return year_last_date(found, date_order([cell]) or order)
        if found := YEAR_FIRST.match(text) or DIGITS_ONLY.match(text):
            date = datetime.date(*map(int, found.groups()))
            return date if FIRST_YEAR <= date.year <= LAST_YEAR else None
    words = " ".join(re.findall(r"[0-9]+|[a-z]{3,}", TIME.sub("", WEEKDAY.sub("", text)))[:3]).replace("sept ", "sep ")
    for layout in NAMED_MONTHS:
        with suppress(ValueError):
            return datetime.datetime.strptime(words, layout).replace(tzinfo=datetime.UTC).date()
    return None


def read_moment(cell: str, date: datetime.date | None, zone_hours: int = 0) -> int | None:
    """Unix seconds, where the cell that gave `date` has a time of day. `zone_hours` is for a time without a zone."""
    if not date or ":" not in cell or not (found := TIME.search(plain(cell))):
        return None
    hour, minute, second, half, utc, sign, hours_ahead, minutes_ahead = found.groups("")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    ahead = int(sign + hours_ahead) * 60 + int(sign + minutes_ahead) if sign else 0 if utc else zone_hours * 60
    return moment_of(date) + (hours * 60 + int(minute) - ahead) * 60 + int(second or 0)


def year_last_date(found: re.Match[str], order: DateOrder | None) -> datetime.date:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if found[2] == "." or first == second or min(first, second) > 12:
        order = DateOrder.DAY_FIRST
    if order is None:
        message = _(
            "The date “%(cell)s” reads both ways. Say whether the day or the month is first (--dates dmy or mdy)."
        )
        raise UnstatedError(message % {"cell": found[0]}, Question.DATES, found[0])
    day, month = (first, second) if order == DateOrder.DAY_FIRST else (second, first)
    return datetime.date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day)
