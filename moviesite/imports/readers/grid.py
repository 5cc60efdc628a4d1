"""A club's grid: films down, members across, and usually totals or averages beside and below them."""

import re
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.tables import BRACKETED, Table, clean
from moviesite.imports.readers import cells
from moviesite.imports.readers.columns import FILM_KEYS, Lines, column
from moviesite.imports.readers.fit import FEWEST_TO_JUDGE, ROWS_CHECKED

FEWEST_MEMBERS = 2
ROUNDING = 0.051  # of an average shown to one decimal
SUMMARY = (
    r"averages?|avg|mean|median|totals?|sum|overall|count|std ?dev|stdev|"
    r"平均|均分|均值|中位数|总分|總分|总计|總計|合计|合計|总和|总评|综合|人数|标准差"
)
SUMMARY_ROW = re.compile(
    rf"(?:(?:grand|club|group|member|personal|overall) |个人|成员)?(?:{SUMMARY})(?: (?:rating|score)s?|评?分|值)?[ .:]*"
)
# Headings of small numbers that are no member's ratings.
NOT_A_MEMBER = re.compile(
    rf"(?<![a-z])(?:{SUMMARY}|ave|av|sd|std|variance|deviation|spread|range|diff|difference|highest|lowest|high|low|"
    r"club|group|combined|final|consensus|rank|ranking|position|place|order|no|nr|num|number|id|index|votes?|voters|"
    r"raters|week|month|day|round|meeting|session|season|seasons|part|disc|discs|copies|times|views|viewings|plays|"
    r"rewatch|rewatches|hours|length|duration|age|budget|gross|revenue|price|cost|popularity|priority|awards|oscars|"
    r"wins|nominations|adult|fame|regard|imdb|tmdb|douban|letterboxd|rt|rotten|metacritic|metascore|critics?|audience|"
    r"users?|unnamed|column|story|plot|acting|music|visuals|cinematography|direction|ratings?|scores?)(?![a-z])"
    r"|平均|均分|总分|最高|最低|方差|排名|名次|序号|编号|期数|场次|届|轮次|次数|票|价格|热度|豆瓣|猫眼|烂番茄|剧情|演技|画面|配乐"
)
# `Mei's rating`, `Mei /10`, `小梅的评分`
AFTER_A_NAME = re.compile(
    r"(?:['’]s)?[ _](?:rating|score|stars)$|的?[评打]分$| ?(?:/|out of) ?(?:5|10)$", re.IGNORECASE
)
CAPTION_SCALE = re.compile(r"(?:out of |满分 ?|(?<![0-9])/ ?|\([01] ?(?:-|–|to) ?)(5|10)(?![0-9])|(5|10) ?[分星]制")
FORMULAS: list[Callable[[Sequence[float]], float]] = [fmean, sum]


def member_columns(table: Table, rows: Lines) -> dict[int, str]:
    """The members' names by column. Empty if the table is not a grid."""
    rows = [(line, row) for line, row in rows if not is_summary(named_cells(table, row))]
    names = {
        at: name
        for at, heading in enumerate(table.header)
        if at not in table.columns.values() and (name := member_name(heading)) and holds_ratings(column(rows, at))
    }
    # Either alone is somebody's name.
    if {"min", "max"} <= {name.casefold() for name in names.values()}:
        names = {at: name for at, name in names.items() if name.casefold() not in ("min", "max")}
    numbers = [{at: value for at in names if (value := number_at(row, at))} for _line, row in rows[:ROWS_CHECKED]]
    names = {at: name for at, name in names.items() if not is_computed(at, numbers)}
    return names if len(names) >= FEWEST_MEMBERS else {}


def named_cells(table: Table, row: list[str]) -> dict[str, str]:
    return {field: row[at] for field, at in table.columns.items() if at < len(row)}


def member_name(heading: str) -> str:
    name = AFTER_A_NAME.sub("", BRACKETED.sub("", clean(heading).replace("（", "(")).strip()).strip()
    is_name = any(map(str.isalpha, name)) and not NOT_A_MEMBER.search(cells.plain(name))
    return name if is_name and name not in ("评分", "打分") else ""


def holds_ratings(texts: list[str]) -> bool:
    filled = list(filter(is_filled, texts))[:ROWS_CHECKED]
    # Nothing but 0 and 1 is a column of flags, as for a genre.
    return not set(filled) <= {"0", "1", "0.0", "1.0"} and len(filled) <= 2 * sum(map(is_rating, filled))


def is_filled(cell: str) -> bool:
    """Clubs write `x` or `absent` for a missed film, at times more often than a rating."""
    text = cells.plain(cell)
    return bool(text) and text not in ("x", "absent", "dnw", "dnf", "not seen", "没看", "未看", "缺席")


def is_rating(cell: str) -> bool:
    try:
        cells.read_score(cell, 10)
    except InputError:
        return False
    return True


def number_at(row: list[str], at: int) -> float | None:
    found = re.fullmatch(cells.NUMBER, row[at].strip()) if at < len(row) else None
    return float(found[1].replace(",", ".")) if found else None


def is_computed(at: int, rows: list[dict[int, float]]) -> bool:
    """Whether a column is the mean or the sum of the others, whatever its heading."""
    pairs = [(row[at], [value for other, value in row.items() if other != at]) for row in rows if at in row]
    pairs = [(value, others) for value, others in pairs if others]
    if sum(len(set(others)) > 1 for _value, others in pairs) < FEWEST_TO_JUDGE:
        return False
    return any(all(abs(value - formula(others)) < ROUNDING for value, others in pairs) for formula in FORMULAS)


def is_summary(fields: Mapping[str, str]) -> bool:
    """A film called `Total` or `Count` can still be given, with its year or an id."""
    filled = [text for field in (*FILM_KEYS, "year") if (text := cells.plain(fields.get(field, "")))]
    return len(filled) == 1 and bool(SUMMARY_ROW.fullmatch(BRACKETED.sub("", filled[0])))


def refuse_summary(fields: Mapping[str, str]) -> None:
    if is_summary(fields):
        raise InputError(_("It is a total or an average."))


def settle_scale(table: Table, given: int | None) -> int | None:
    """A grid has no rating column to state its scale, so the caption may: `Our ratings (out of 5)`."""
    found = CAPTION_SCALE.search(cells.plain(table.caption))
    stated = int(found[1] or found[2]) if found else None
    if stated and given and stated != given:
        message = _("The line above the header says that ratings are out of %(stated)d, not %(given)d.")
        raise InputError(message % {"stated": stated, "given": given})
    return stated or given
