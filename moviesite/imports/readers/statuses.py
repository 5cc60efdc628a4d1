"""Whether a row of a typed table is watched or a wish. A word that is not known is never guessed at."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.imports.readers.cells import plain
from moviesite.ratings.incoming import WATCHED, WISH

UNFINISHED = "unfinished"
STATUS_WORDS = {
    WATCHED: "watched, seen, saw, seen it, viewed, already watched, already seen, have seen, rewatched, rewatch, "
    "done, finished, complete, completed, rated, collect, repeating, "
    "看过, 看過, 看了, 已看, 已看过, 已看過, 看完, 看完了, 已看完, 已观看, 已觀看, 已观影, 完成, 已完成, 重看, 二刷",
    WISH: "wish, wishes, wishlist, wished, watchlist, on watchlist, want, wanted, want to see, want to watch, "
    "wanna see, wanna watch, to watch, to see, to be watched, to do, watch later, plan, planned, planning, "
    "plan to watch, plan to see, planning to watch, ptw, backlog, queue, queued, up next, unwatched, unseen, "
    "not watched, not seen, not yet, not yet watched, not watched yet, not yet seen, not seen yet, not started, "
    "haven't seen, haven't watched, "
    "想看, 想要看, 要看, 待看, 未看, 没看, 沒看, 未看过, 未看過, 没看过, 沒看過, 还没看, 還沒看, 未观看, 未觀看, "
    "待观看, 待觀看, 计划看, 計劃看, 打算看, 准备看, 準備看, 未开始, 未開始",
    UNFINISHED: "watching, currently watching, in progress, progress, started, paused, on hold, dropped, abandoned, "
    "unfinished, did not finish, dnf, hold, not interesting, "
    "在看, 正在看, 观看中, 觀看中, 没看完, 沒看完, 未看完, 搁置, 擱置, 弃, 棄, 弃坑, 弃剧, 抛弃, 不看了",
}
YES = {"yes", "y", "true", "x", "是", "有", *"✓✔✅☑☒√"}
NO = {"no", "n", "false", "0", "否", "没", "沒", "没有", "沒有", "未", *"✗✘✖❌×☐"}


class UnfinishedError(InputError):
    """The film was begun, so it is neither watched nor a wish."""


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


STATUSES = {letters(word): status for status, words in STATUS_WORDS.items() for word in words.split(",")}


def status_of(cell: str) -> str | None:
    """Spaces, hyphens and emoji do not matter, but a question mark does."""
    text = plain(cell)
    return None if "?" in text else STATUSES.get(letters(text))


def answer_of(cell: str) -> str | None:
    """What a cell under `Watched` says, if it is not a date. A small number counts viewings."""
    text = plain(cell)
    if text in NO:
        return WISH
    return WATCHED if text in YES or (text.isdecimal() and len(text) <= 2) else status_of(cell)


def is_checklist(cells: Iterable[str]) -> bool:
    """Whether a `Watched` column holds mostly answers, as against dates."""
    answers = [answer_of(cell) is not None for cell in cells if plain(cell)]
    return 2 * sum(answers) > len(answers)


def read_status(fields: Mapping[str, str], default: str = WATCHED, *, checklist: bool = False) -> str:
    """From `status`, `watched` or `wished`. In a checklist, a film with no tick, rating or date is a wish."""
    stated, watched = fields.get("status", ""), fields.get("watched", "")
    is_rated = bool(plain(fields.get("rating", "")))
    if stated.strip("-–— "):
        status = status_of(stated)
    elif not plain(watched):
        is_unticked = checklist and not plain(fields.get("date", ""))
        is_wished = answer_of(wished := fields.get("wished", "")) == WATCHED or status_of(wished) == WISH
        status = WISH if (is_unticked or is_wished) and not is_rated else default
    else:
        status = answer_of(watched) or (WATCHED if is_rated or any(map(str.isdigit, watched)) else None)
    if status is None:
        message = _("“%(cell)s” is not a known status. Write “watched” or “want to see”.")
        raise InputError(message % {"cell": stated or watched})
    if status == UNFINISHED:
        raise UnfinishedError(_("It is neither watched nor a wish."))
    return status
