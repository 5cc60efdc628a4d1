"""A header on the first line, then a film on each. A film's facts are grouped by where they came from."""

import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from moviesite.catalog.models import FIRST_YEAR, LAST_YEAR, MOST_MINUTES, Authority, Source
from moviesite.catalog.names import MAX_NAME_LENGTH

FORMAT, VERSION = "moviesite-catalogue", 1
# Data sets' and members' facts are not the site's to pass on.
SourceName = Literal["built_in", "wikidata", "admin"]
SOURCES: dict[SourceName, Authority] = {
    "built_in": Authority.BUILT_IN,
    "wikidata": Authority.WIKIDATA,
    "admin": Authority.ADMIN,
}

NO_NUL = r"^[^\x00]*$"
Text = Annotated[str, Field(max_length=MAX_NAME_LENGTH, pattern=NO_NUL)]
Title = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH, pattern=NO_NUL)]
Summary = Annotated[str, Field(max_length=2000, pattern=NO_NUL)]
Pair = tuple[Title, Text] | tuple[Text, Title]  # English and Chinese
OutsideValue = Annotated[str, Field(pattern=r"^[-a-zA-Z0-9_]{1,100}$")]


class Header(BaseModel):
    format: str
    version: int
    films: int = 0


class FactGroup(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title_zh: Text = ""
    title_en: Text = ""
    original_title: Text = ""
    year: Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR)] | None = None
    kind: Literal["", "film", "series"] = ""
    released: datetime.date | None = None
    minutes: Annotated[int, Field(ge=1, le=MOST_MINUTES)] | None = None
    fame: Annotated[int, Field(ge=1, le=5)] | None = None
    regard: Annotated[float, Field(ge=1, le=10)] | None = None
    summary_zh: Summary = ""
    summary_en: Summary = ""
    series: Pair | None = None
    genres: tuple[Pair, ...] = ()
    countries: tuple[Pair, ...] = ()
    directors: tuple[Pair, ...] = ()
    cast: tuple[Pair, ...] = ()
    themes: tuple[Pair, ...] = ()


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    facts: dict[SourceName, FactGroup]
    ids: list[tuple[Source, OutsideValue]] = []
    other_names: list[Title] = []
