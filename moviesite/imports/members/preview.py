"""What importing a member's file would do, worked out without storing anything."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from moviesite.db.bulk import collector_paused
from moviesite.imports.films import Additions, title_of
from moviesite.imports.histories import own
from moviesite.imports.histories.rows import History, HistoryRow, LeftOut
from moviesite.imports.members.films import MemberFilms
from moviesite.imports.members.records import Row
from moviesite.imports.models import HistoryImport, Outcome, describe_place
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import WATCHED, WISH

FIRST_ROWS, REVIEW_START = 10, 200
GUESSED = "guessed"
COUNTED: dict[str, StrOrPromise] = {
    WATCHED: gettext_lazy("Watched"),
    WISH: gettext_lazy("Want to see"),
    **{outcome.value: outcome.label for outcome in (Outcome.SKIPPED, Outcome.AMBIGUOUS, Outcome.FAILED)},
}
TO_CHECK: dict[str, StrOrPromise] = {
    Outcome.FAILED.value: Outcome.FAILED.label,
    Outcome.AMBIGUOUS.value: Outcome.AMBIGUOUS.label,
    GUESSED: gettext_lazy("Guessed"),
    Outcome.SKIPPED.value: Outcome.SKIPPED.label,
}


@dataclass
class HistoryPreview:
    """Plain values, kept with the job until it is confirmed."""

    format: str = ""
    rows: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # they add up to `rows`
    remarks: list[str] = field(default_factory=list)
    first_rows: list[dict[str, Any]] = field(default_factory=list)
    to_check: dict[str, list[tuple[str, str, str]]] = field(default_factory=dict)  # place, title and reason, by kind
    is_privacy_unknown: bool = False


class UnsavedFilms(MemberFilms):
    """Matches as the import will, in memory alone."""

    def __init__(self, job: HistoryImport, history: History) -> None:
        super().__init__(job, distinct=history.format == str(own.NAME))
        self.matched: set[FilmRow] = set()
        self.store_history(history)

    def store(self, rows: Iterable[FilmRow]) -> None:
        ordered = sorted(dict.fromkeys(rows), key=self.precedence)
        matcher, additions = self.matcher_for(ordered), Additions()
        certain, loose = self.match(ordered, matcher, additions, take_loose=False)
        likely, _none = self.match(loose, matcher, additions, take_loose=True)
        self.matched = {*certain, *likely}
        self.ids = {row: film.pk for row, film in (certain | likely).items() if film.pk}
        self.added = sum(not candidate.film.pk for candidate in additions.changed)


@collector_paused()
def preview_history(job: HistoryImport, history: History) -> HistoryPreview:
    films = UnsavedFilms(job, history)
    doubts: dict[str, list[LeftOut]] = {
        Outcome.AMBIGUOUS: [],
        GUESSED: [],
        Outcome.FAILED: list(history.failed),
        Outcome.SKIPPED: list(history.skipped),
    }
    counts = Counter({Outcome.FAILED.value: len(history.failed), Outcome.SKIPPED.value: len(history.skipped)})
    rows: list[Row] = [*history.rows, *(entry for film_list in history.lists for entry in film_list.films)]
    for row in rows:
        kind, reason = doubt_about(row, films)
        if kind:
            doubts[kind].append(LeftOut(row.place, title_of(row.film), reason))
        if isinstance(row, HistoryRow):
            counts[row.mark.status if kind in ("", GUESSED) else kind] += 1
    return HistoryPreview(
        format=history.format,
        rows=counts.total(),
        counts=dict(counts),
        remarks=[*counted_remarks(history, films), *history.notes],
        first_rows=[as_read(row) for row in history.rows[:FIRST_ROWS]],
        to_check={
            kind: [(describe_place(*row.place), row.title, row.reason) for row in sorted(found)]
            for kind, found in doubts.items()
            if found
        },
        is_privacy_unknown=history.is_privacy_unknown,
    )


def doubt_about(row: Row, films: UnsavedFilms) -> tuple[str, str]:
    """Its kind and its reason, both empty for a row whose film is certain."""
    if films.recall(row) is None and row.film not in films.matched:
        record = films.unmatched(row, 0)
        return record.outcome, record.reason
    if film := films.uncertain.get(row.film):
        return GUESSED, _("It will be taken for %(film)s.") % {"film": film}
    return "", ""


def counted_remarks(history: History, films: UnsavedFilms) -> Iterator[str]:
    marks = [row.mark for row in history.rows]
    marked = set(films.job.member.marks.values_list("film", flat=True))
    counted = [
        (_("Ratings: %(count)d."), sum(bool(mark.score) for mark in marks)),
        (_("Reviews: %(count)d."), sum(len(mark.reviews) for mark in marks)),
        (_("Lists: %(count)d."), len(history.lists)),
        (_("Films new to the site: %(count)d."), films.added),
        (_("Films that you have already marked: %(count)d."), len(marked & set(map(films.film_of, history.rows)))),
    ]
    return (message % {"count": count} for message, count in counted if count)


def as_read(row: HistoryRow) -> dict[str, Any]:
    mark = row.mark
    return {
        "title": title_of(row.film),
        "is_wish": mark.status == WISH,
        "score": mark.score,
        "date": mark.date and mark.date.isoformat(),
        "review": mark.reviews[-1].text[:REVIEW_START] if mark.reviews else "",
        "tags": mark.tags,
        "private": mark.private,
    }
