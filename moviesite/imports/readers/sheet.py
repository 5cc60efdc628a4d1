"""An operator's typed table: of marks when it has a member column, and otherwise of films."""

from collections.abc import Callable
from functools import cache

from django.utils.translation import gettext as _

from moviesite.accounts import usernames
from moviesite.catalog.ids import douban_id, imdb_id
from moviesite.catalog.models import Source
from moviesite.core.errors import InputError
from moviesite.files.tables import Table, brief, read_table
from moviesite.imports.readers import cells, kinds
from moviesite.imports.readers.cells import DateOrder, UnstatedError
from moviesite.imports.readers.words import is_private, read_genre, read_list, read_name, read_status
from moviesite.imports.rows import FilmRow, Name, Problem, Sheet, TableRow
from moviesite.ratings.incoming import WISH, IncomingMark
from moviesite.ratings.models import MAX_REVIEW_LENGTH, MAX_TAG_LENGTH
from moviesite.ratings.records import split_tags

HEADERS = {
    "member": ["member", "user", "username", "用户", "成员"],
    "title": ["title", "film", "movie", "name", "片名", "电影", "电影名", "标题", "名称"],
    "year": ["year", "年份", "年代"],
    "rating": [
        *("my rating", "我的评分", "rating", "score", "stars", "评分", "打分"),
        *(f"{word} {scale}" for word in ("rating", "score") for scale in ("/5", "/10", "out of 5", "out of 10")),
    ],
    "date": ["watched date", "date watched", "观看日期", "date", "watched", "日期"],
    "imdb": ["imdb_id", "imdb link", "imdb"],
    "douban": ["douban_id", "豆瓣链接"],
    "title_zh": ["title_zh", "chinese title", "中文名"],
    "title_en": ["title_en", "english title", "英文名"],
    "original_title": ["original_title", "原名"],
    "genres": ["genres", "genre", "类型"],
    "countries": ["countries", "country", "国家", "地区"],
    "directors": ["directors", "director", "导演"],
    "kind": ["kind", "title type", "type", "类别"],
    "minutes": ["minutes", "runtime", "running time", "片长", "时长"],
    "episodes": ["episodes", "集数"],
    "status": ["status", "状态"],
    "review": ["review", "comment", "notes", "短评", "备注"],
    "tags": ["tags", "标签"],
    "private": ["private", "私密", "可见性"],
}
FILM_KEYS = {"title", "title_zh", "title_en", "original_title", "imdb", "douban"}
MARK_FIELDS = {"rating", "date", "status"}
FILM_FIELDS = [*sorted(FILM_KEYS), "year", "genres", "countries", "directors", "kind", "minutes", "episodes"]
ID_READERS: dict[Source, Callable[[str], str | None]] = {Source.IMDB: imdb_id, Source.DOUBAN: douban_id}


def read_sheet(content: bytes, name: str, *, scale: int | None = None, dates: DateOrder | None = None) -> Sheet:
    table = read_table(content, name, HEADERS)
    if "movieId" in table.header and "member" not in table.columns:
        raise InputError(_("%(file)s is one part of a MovieLens set. Give its whole folder or zip.") % {"file": name})
    if not FILM_KEYS & table.columns.keys():
        table.require("title")
    if MARK_FIELDS & table.columns.keys():
        table.require("member")
    scale = settle_scale(table, scale)
    rows = list(table.rows)
    if "date" in table.columns:
        at = table.columns["date"]
        dates = dates or cells.date_order({row[at] for _line, row in rows if at < len(row)})

    used = set(table.columns.values())
    sheet = Sheet(ignored_columns=[cell for at, cell in enumerate(table.header) if at not in used and cell.strip()])
    # A large table names each film many times.
    film_of = cache(lambda *values: read_film(dict(zip(film_fields, values, strict=True))))
    film_fields = [field for field in FILM_FIELDS if field in table.columns]
    for line, row in rows:
        try:
            fields = table.cells(row)
            mark = read_mark(fields, scale, dates) if "member" in fields else None
            sheet.rows.append(TableRow(line, film_of(*map(fields.get, film_fields)), fields.get("member", ""), mark))
            if mark and not mark.date and cells.plain(fields.get("date", "")):
                sheet.unread_dates.append(line)
        except UnstatedError as error:
            raise table.error(line, error) from error
        except InputError as error:
            sheet.failed.append(Problem(line, brief(error)))
    if not sheet.rows:
        raise table.error(*sheet.failed[0]) if sheet.failed else table.empty_error()
    return sheet


def settle_scale(table: Table, given: int | None) -> int | None:
    header = table.header[table.columns["rating"]] if "rating" in table.columns else ""
    stated = cells.stated_scale(header)
    if stated and given and stated != given:
        message = _("The column “%(header)s” is out of %(stated)d, but the scale was given as %(given)d.")
        raise InputError(message % {"header": header, "stated": stated, "given": given})
    return stated or given


def read_film(fields: dict[str, str]) -> FilmRow:
    title = Name.of(read_name(fields.get("title", "")))
    english, chinese = read_name(fields.get("title_en", "")), read_name(fields.get("title_zh", ""))
    film = FilmRow(
        title=Name(english or title.english, chinese or title.chinese),
        year=cells.read_year(fields.get("year", "")),
        ids=tuple((source.value, value) for source in ID_READERS if (value := read_id(source, fields.get(source, "")))),
        original_title=read_name(fields.get("original_title", "")),
        genres=tuple(map(read_genre, read_list(fields.get("genres", "")))),
        countries=tuple(map(Name.of, read_list(fields.get("countries", "")))),
        directors=tuple(map(Name.of, read_list(fields.get("directors", "")))),
        minutes=kinds.minutes_in(fields.get("minutes", "")),
    )
    if not film.names and not film.ids:
        raise InputError(_("It has neither a title nor an id."))
    return kinds.with_kind(film, kinds.kind_of_type(fields.get("kind", "")), fields.get("episodes", ""))


def read_id(source: Source, cell: str) -> str | None:
    if not (text := cells.plain(cell)):
        return None
    if (value := ID_READERS[source](text)) is None:
        raise InputError(_("“%(cell)s” is not an id or a link of %(source)s.") % {"cell": cell, "source": source.label})
    return value


def read_mark(fields: dict[str, str], scale: int | None, dates: DateOrder | None) -> IncomingMark:
    if not 0 < len(usernames.username_for(fields["member"])) <= usernames.MAX_LENGTH:
        raise InputError(_("It needs a member's name of 1 to %(limit)d characters.") % {"limit": usernames.MAX_LENGTH})
    review = fields.get("review", "")
    if len(review) > MAX_REVIEW_LENGTH:
        raise InputError(_("The review is longer than %(limit)d characters.") % {"limit": MAX_REVIEW_LENGTH})
    status = read_status(fields.get("status", ""))
    mark = IncomingMark(
        member_id=0,
        film_id=0,
        status=status,
        score=None if status == WISH else cells.read_score(fields.get("rating", ""), scale),
        marked_on=cells.read_date(fields["date"], dates) if fields.get("date") else None,
        moment=None,
        private=is_private(fields.get("private", "")),
        tags=tuple(tag[:MAX_TAG_LENGTH] for tag in split_tags(fields.get("tags", ""))),
    )
    return mark.viewed().reviewed(review)
