"""What readers yield, whatever the format."""

import datetime
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moviesite.catalog.names import is_chinese
from moviesite.ratings.incoming import IncomingMark


class Name(NamedTuple):
    english: str
    chinese: str

    @classmethod
    def of(cls, text: str) -> "Name":
        """For a file that does not say which language a name is in."""
        return cls("", text) if is_chinese(text) else cls(text, "")


class FilmRow(NamedTuple):
    title: Name
    year: int | None = None
    ids: tuple[tuple[str, str], ...] = ()  # (source, value), most trusted first
    original_title: str = ""
    aliases: tuple[str, ...] = ()
    genres: tuple[Name, ...] = ()
    countries: tuple[Name, ...] = ()
    directors: tuple[Name, ...] = ()
    cast: tuple[Name, ...] = ()
    summary: Name = Name("", "")
    kind: str = ""  # a `Film.Kind`, or empty if the source does not say
    minutes: int | None = None
    released: datetime.date | None = None
    series: Name | None = None
    themes: tuple[Name, ...] = ()
    fame: int | None = None  # 1 to 5
    regard: float | None = None  # out of 10

    @property
    def names(self) -> list[str]:
        return [name for name in (*self.title, self.original_title, *self.aliases) if name]


class TableRow(NamedTuple):
    line: int
    film: FilmRow
    member: str
    mark: IncomingMark | None  # None in a table of films


class Problem(NamedTuple):
    line: int
    reason: str


@dataclass(frozen=True)
class Sheet:
    rows: list[TableRow] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    unread_dates: list[int] = field(default_factory=list)  # their lines
    cells_left_out: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class DataSet:
    """A public set of ratings. The arrays have an entry for each rating, in the file's order."""

    films: list[FilmRow]
    raters: NDArray[np.int64]
    film_indices: NDArray[np.int32]
    scores: NDArray[np.int8]
    moments: NDArray[np.uint32]  # Unix seconds, or 0
