"""The columns of a typed table, which are read alike for a member and for an operator."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from django.utils.translation import gettext as _

from moviesite.catalog.models import Source
from moviesite.core.errors import InputError
from moviesite.files.tables import Table, plain_name
from moviesite.imports.readers import cells, kinds, statuses
from moviesite.imports.readers.ids import ID_READERS
from moviesite.imports.readers.titles import split_year
from moviesite.imports.readers.words import read_genre, read_list, read_name
from moviesite.imports.rows import FilmRow, Name

T = TypeVar("T")
Lines = Sequence[tuple[int, list[str]]]
"""A table's rows, with their line numbers."""

HEADERS = {
    "member": ["member", "user", "username", "用户", "成员"],
    "title": [
        *("title", "film", "movie", "film title", "movie title", "film name", "movie name", "name"),
        *("片名", "电影", "电影名", "电影名称", "影片", "标题", "名称"),
    ],
    "year": ["year", "年份", "年代"],
    "rating": [
        *("my rating", "我的评分", "rating", "score", "stars", "评分", "打分"),
        *(f"{word} {scale}" for word in ("rating", "score") for scale in ("/5", "/10", "out of 5", "out of 10")),
    ],
    "date": ["watched date", "date watched", "观看日期", "date", "日期"],
    "imdb": ["imdb_id", "imdb link", "imdb"],
    "douban": ["douban_id", "豆瓣链接"],
    "tmdb": ["tmdb_id"],
    "letterboxd": ["LetterboxdURI"],
    "title_zh": ["title_zh", "chinese title", "中文名"],
    "title_en": ["title_en", "english title", "英文名"],
    "original_title": ["original_title", "原名"],
    "genres": ["genres", "genre", "类型"],
    "countries": ["countries", "country", "国家", "地区"],
    "directors": ["directors", "director", "导演"],
    "kind": ["kind", "title type", "type", "类别"],
    "minutes": ["minutes", "runtime", "running time", "片长", "时长"],
    "episodes": ["episodes", "集数"],
    "status": ["status", "watch status", "状态", "观看状态", "狀態"],
    "watched": ["watched", "seen", "seen it", "看过", "已看", "是否看过", "是否已看", "是否观看"],
    "wished": ["want to see", "want to watch", "to watch", "watchlist", "wishlist", "想看"],
    "review": ["review", "comment", "notes", "短评", "备注"],
    "tags": ["tags", "标签"],
    "private": ["private", "私密", "可见性"],
}
SOURCES = [Source.IMDB, Source.DOUBAN, Source.TMDB, Source.LETTERBOXD]
TITLES = ["title", "title_en", "title_zh", "original_title"]
FILM_KEYS = {*TITLES, *(source.value for source in SOURCES)}
FILM_FIELDS = [*sorted(FILM_KEYS), "year", "genres", "countries", "directors", "kind", "minutes", "episodes"]


def heading(table: Table, field: str) -> str:
    return table.header[table.columns[field]] if field in table.columns else ""


def column(rows: Lines, at: int | None) -> list[str]:
    """The cells that are not empty."""
    return [] if at is None else [cell for _line, row in rows if at < len(row) and (cell := row[at].strip())]


def other_columns(table: Table, used: Collection[int]) -> list[str]:
    return [cell for at, cell in enumerate(table.header) if at not in used and cell.strip()]


def settle_scale(header: str, given: int | None) -> int | None:
    stated = cells.stated_scale(header)
    if stated and given and stated != given:
        message = _("The column “%(header)s” is out of %(stated)d, but the scale was given as %(given)d.")
        raise InputError(message % {"header": header, "stated": stated, "given": given})
    return stated or given or (10 if plain_name(header) == "rating10" else None)


def settle_watched(table: Table, rows: Lines) -> tuple[Table, bool]:
    """`Watched` heads dates, or yes and no. Gives a table that takes dates from it, and whether it is a checklist."""
    at = table.columns.get("watched")
    checklist = statuses.is_checklist(column(rows, at))
    if at is not None and "date" not in table.columns:
        table = replace(table, columns=table.columns | {"date": at})
    return table, checklist


def date_cell(fields: Mapping[str, str]) -> str:
    """A yes or no under `Watched` is not a date that could not be read."""
    date = fields.get("date", "")
    return "" if date == fields.get("watched") and statuses.answer_of(date) else date


def read_film(fields: Mapping[str, str]) -> tuple[FilmRow, list[InputError]]:
    """The film, and the faults of the cells that it had to go without."""
    faults = []

    def attempt(read: Callable[[str], T], field: str) -> T | None:
        try:
            return read(fields.get(field, ""))
        except InputError as error:
            faults.append(error)
            return None

    year, titles = attempt(cells.read_year, "year"), []
    for field in TITLES:
        name = read_name(fields.get(field, ""))
        bare, year_in_title = split_year(name)
        year = year or year_in_title
        titles.append(read_name(bare) if year_in_title and year_in_title == year else name)
    title, english, chinese, original = titles
    named = Name.of(title or ("" if english or chinese else original))
    genres, countries, directors = (attempt(read_list, field) or [] for field in ("genres", "countries", "directors"))
    film = FilmRow(
        title=Name(english or named.english, chinese or named.chinese),
        year=year,
        ids=tuple((source.value, value) for source in SOURCES if (value := attempt(partial(read_id, source), source))),
        original_title=original,
        genres=tuple(map(read_genre, genres)),
        countries=tuple(map(Name.of, countries)),
        directors=tuple(map(Name.of, directors)),
        minutes=kinds.minutes_in(fields.get("minutes", "")),
    )
    if not film.names and not film.ids:
        raise faults[0] if faults else InputError(_("It has neither a title nor an id."))
    return kinds.with_kind(film, kinds.kind_of_type(fields.get("kind", "")), fields.get("episodes", "")), faults


def read_id(source: Source, cell: str) -> str | None:
    if not (text := cells.plain(cell)):
        return None
    # Letterboxd's codes differ by case.
    if (value := ID_READERS[source](cell if source == Source.LETTERBOXD else text)) is None:
        raise InputError(_("“%(cell)s” is not an id or a link of %(source)s.") % {"cell": cell, "source": source.label})
    return value
