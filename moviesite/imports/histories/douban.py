"""Douban has no export of its own: these are the files of the tools that its members use."""

import re
from dataclasses import replace

from django.utils.translation import gettext as _

from moviesite.catalog.genres import ENGLISH_NAMES
from moviesite.catalog.models import Source
from moviesite.core.errors import InputError
from moviesite.files.tables import Rows, Table
from moviesite.imports.histories import facts, neodb, reviews
from moviesite.imports.histories.reading import Layout, Part, Reading, Row
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.readers import kinds
from moviesite.imports.readers.cells import DateOrder, read_date
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WATCHED, WISH
from moviesite.ratings.records import split_tags

WATCHED_SHEET, WISH_SHEET, WATCHING_SHEET, REVIEW_SHEET = "看过", "想看", "在看", "影评"
REVIEWED_FILM = "评论对象"
OTHER_SHEETS = {"读过", "想读", "听过", "想听", "玩过", "想玩", "看过的舞台剧"}
BEIJING_HOURS = 8
MINUTES = re.compile(r"(?:^|/)\s*([0-9]+)\s*分钟")
REMOVED = {"未知电影", "未知电视剧"}
SUBJECT_LINK = re.compile(r"https?://movie\.douban\.com/subject/[0-9]+/?")
VOTES = re.compile(r"[(（]\d+\s*有用[)）]$")
LEADING_YEAR = re.compile(r"[0-9]{4}(?![0-9])")
ANY_YEAR = re.compile(r"(?<![0-9])[0-9]{4}(?![0-9])")
# Spaces part the names, but a name in Latin letters has spaces of its own.
SPACED_NAME = re.compile(r"[!-\u024f]+(?: [!-\u024f]+)*(?!\S)|\S+")

DOUFEN = {
    "title": ["标题"],
    "card": ["简介"],
    "link": ["链接"],
    "date": ["创建时间"],
    "rating": ["我的评分"],
    "tags": ["标签"],
    "review": ["评论"],
    "private": ["可见性"],
    "neodb": ["NeoDB链接"],
    "imdb": ["其它ID", "其他ID"],
}
DOUFEN_REVIEWS = {
    "heading": ["标题"],
    "title": [REVIEWED_FILM],
    "date": ["创建时间"],
    "rating": ["我的评分"],
    "review": ["内容"],
    "link": ["评论对象原始链接"],
    "neodb": ["评论对象NeoDB链接"],
    "private": ["可见性"],
}
SCRIPT = {
    "title": ["电影/电视剧/番组", "标题", "片名"],
    "rating": ["个人评分"],
    "date": ["打分日期"],
    "review": ["我的短评"],
    "released": ["上映日期"],
    "link": ["条目链接", "影片链接"],
}
SCRIPT_WISHES = {
    "title": ["电影/电视剧/番组", "标题"],
    "surplus": ["标题"],
    "released": ["上映日期"],
    "place": ["制片国家"],
    "link": ["条目链接"],
}
DOUMARK = {
    "title": ["title"],
    "intro": ["intro"],
    "released": ["pubdate"],
    "link": ["url"],
    "genres": ["genres"],
    "rating": ["star"],
    "review": ["comment"],
    "tags": ["tags"],
    "date": ["star_time"],
    "card": ["card"],
}
OTHER_MEDIA = {"medium": ["书名", "单曲/专辑", "游戏名称", "舞台剧名称"]}


def read_marks(reading: Reading, part: Part) -> None:
    """These tools see private marks too, but only 豆伴 since 2022 says which they are."""
    reading.is_privacy_unknown |= "private" not in part.table.columns
    reading.rows += marks_in(reading, part)


def read_doumarks(reading: Reading, part: Part) -> None:
    reading.rows += marks_in(reading, part._replace(table=with_id_column(part.table)))


def marks_in(reading: Reading, part: Part) -> list[HistoryRow]:
    def read(row: Row) -> HistoryRow:
        if "/" not in row.cells["link"] and row.place.line in linked:
            raise InputError(_("Its cells do not stand under their headings: the link is in another column."))
        return read_mark(row, part.status)

    def rows() -> Rows:
        for line, cells in part.table.rows:
            if any(map(SUBJECT_LINK.fullmatch, cells)):
                linked.add(line)
            yield line, cells

    linked: set[int] = set()
    return reading.each(part._replace(table=replace(part.table, rows=rows())), read)


def with_id_column(table: Table) -> Table:
    """doumark's first column, `id`, may be missing from the header or from some rows. A row's link shows which."""
    link_at, is_headed = table.columns["link"], table.header[0] == "id"

    def rows() -> Rows:
        for line, cells in table.rows:
            links = [at for at, cell in enumerate(cells) if SUBJECT_LINK.fullmatch(cell)]
            if is_headed and links == [link_at - 1] and len(cells) < len(table.header):
                yield line, ["", *cells]
            elif not is_headed and links == [link_at + 1] and cells[0].isdecimal():
                yield line, cells[1:]
            else:
                yield line, cells

    return replace(table, rows=rows())


def read_neodb_marks(reading: Reading, part: Part) -> None:
    reading.rows += neodb.with_chosen_privacy(reading, marks_in(reading, part))


def read_reviews(reading: Reading, part: Part) -> None:
    """The sheet 影评. 豆伴 names a review's film by its title alone, and NeoDB by its links too."""

    def read(row: Row) -> HistoryRow:
        body = row.cells["review"]
        review = reviews.headed(row.cells["heading"], body if is_neodb else reviews.text_of_page(body))
        return row.mark(read_film(row), WATCHED, scale=5, zone_hours=BEIJING_HOURS, review=review)

    is_neodb = "neodb" in part.table.columns
    rows = reading.each(part, read)
    reviews.attach(reading, neodb.with_chosen_privacy(reading, rows) if is_neodb else rows)


def read_wishes(reading: Reading, part: Part) -> None:
    def read(row: Row) -> HistoryRow:
        cells = row.cells
        # Five names stand over four cells.
        if "douban.com" in cells["place"]:
            cells["released"], cells["link"] = cells["surplus"], cells["place"]
        return read_mark(row, WISH)

    reading.is_privacy_unknown = True
    reading.rows += reading.each(part, read)


def refuse_other_media(_reading: Reading, part: Part) -> None:
    message = _("%(file)s lists books, music, games or plays, not films. Choose the file of films.")
    raise InputError(message % {"file": part.table.name})


def empty_backup_note() -> str:
    return _("The sheet 看过 is empty. That is a known fault of 豆伴: back up again, then export again.")


def read_mark(row: Row, status: str) -> HistoryRow:
    review, tags = VOTES.sub("", row.cells["review"]), split_tags(row.cells["tags"])
    return row.mark(read_film(row), status, scale=5, zone_hours=BEIJING_HOURS, review=review, tags=tags)


def read_film(row: Row) -> FilmRow:
    cells = row.cells
    title, *others = " ".join(cells["title"].split()).split(" / ")
    if title.strip("《》") in REMOVED:
        raise InputError(_("Douban has removed this film: %(link)s") % {"link": cells["link"]})
    links = f"{cells['link']} {cells['neodb']}"
    ids = facts.film_links(links)
    if cells["imdb"].startswith("tt"):
        ids["imdb"] = cells["imdb"]
    card = [piece.strip() for piece in facts.without_person_paths(cells["card"]).split("/")]
    # A release date may be that of a re-release, so it counts only without a card.
    year = card.pop(0) if LEADING_YEAR.match(card[0]) else "" if cells["card"] else release_year(cells["released"])
    original, *aliases = facts.tidy_names(others) or [""]
    countries, genres, directors, cast = (
        neodb_card_facts(card) if cells["neodb"] else map(SPACED_NAME.findall, card_facts(card))
    )
    minutes = MINUTES.search(cells["intro"])
    film = facts.film_row(title, year[:4], **ids)._replace(
        original_title=original,
        aliases=tuple(aliases),
        countries=facts.labels(countries),
        genres=facts.genres(genres or cells["genres"].split(",")),
        directors=facts.labels(directors),
        cast=facts.labels(cast),
        minutes=kinds.minutes_in(minutes[1]) if minutes else None,
    )
    kind = kinds.SERIES if kinds.has_series_genre(" ".join(card[:2]).split()) else facts.linked_kind(links)
    return facts.with_own_ids(kinds.with_kind(film, kind), links)


def release_year(cell: str) -> str:
    """Of a date in any order, or of the earliest of several."""
    if years := ANY_YEAR.findall(cell):
        return str(min(years))
    date = read_date(cell, DateOrder.DAY_FIRST)
    return str(date.year) if date else ""


def neodb_card_facts(pieces: list[str]) -> list[list[str]]:
    """NeoDB keeps a place for every part, an unknown year included, and joins names with commas."""
    pieces = pieces[1:] if len(pieces) == 5 and not pieces[0] else pieces
    return [piece.split(",") for piece in (pieces if len(pieces) == 4 else card_facts(pieces))]


def card_facts(pieces: list[str]) -> list[str]:
    """Countries, genres, directors and cast. Where some are missing, the genres show which is which."""
    at = next((at for at, piece in enumerate(pieces[:2]) if ENGLISH_NAMES.keys() & piece.split()), None)
    if at is None:
        return pieces if len(pieces) == 4 else ["", "", "", ""]
    people = pieces[at + 1 :]
    # Two names with nothing after them could be either directors or cast.
    if len(people) == 1 and len(SPACED_NAME.findall(people[0])) > 1:
        people = []
    return [pieces[0] if at else "", pieces[at], *[*people, "", ""][:2]]


WORKBOOK = Layout(Source.DOUBAN.label, DOUFEN, ["title", "link", "date", "rating"], read_marks)
LAYOUTS = [
    Layout("NeoDB", DOUFEN_REVIEWS, ["title", "review", "neodb"], read_reviews),
    Layout(Source.DOUBAN.label, DOUFEN_REVIEWS, ["title", "review"], read_reviews),
    Layout("NeoDB", DOUFEN, [*WORKBOOK.telling, "neodb"], read_neodb_marks),
    WORKBOOK,
    Layout(Source.DOUBAN.label, SCRIPT, ["title", "link", "rating"], read_marks),
    Layout(Source.DOUBAN.label, SCRIPT_WISHES, ["title", "link", "released", "place"], read_wishes),
    Layout(Source.DOUBAN.label, DOUMARK, ["title", "link", "rating", "date"], read_doumarks),
]
NOT_FILMS = Layout(Source.DOUBAN.label, OTHER_MEDIA, ["medium"], refuse_other_media)
