"""What every reader of a member's history yields."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import IncomingMark


class Privacy(StrEnum):
    """The member's choice for a file that does not say which marks were private."""

    PRIVATE = "private"
    PUBLIC = "public"


class Place(NamedTuple):
    """Where a row stands in what was uploaded."""

    part: str  # the file in a ZIP or the sheet of a workbook, or "" where there is only one
    line: int  # in JSON, the entry's number


class HistoryRow(NamedTuple):
    """A film may have several, which combine by the rule for repeats. Between equal dates the later row is newer."""

    place: Place
    film: FilmRow
    mark: IncomingMark


class LeftOut(NamedTuple):
    place: Place
    title: str  # as much of it as could be read
    reason: str


class ListedFilm(NamedTuple):
    place: Place
    film: FilmRow
    note: str = ""


class ListRow(NamedTuple):
    name: str
    description: str
    films: tuple[ListedFilm, ...]
    private: bool = True


@dataclass(frozen=True)
class History:
    format: str  # its name, as a member knows it
    rows: list[HistoryRow] = field(default_factory=list)
    skipped: list[LeftOut] = field(default_factory=list)  # not films, or neither watched nor wished
    failed: list[LeftOut] = field(default_factory=list)
    lists: list[ListRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the member should know about the file as a whole
    is_privacy_unknown: bool = False  # its source has private marks, and the file does not say which
