"""What every reader does: go through rows, and set aside those that are skipped or cannot be read."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeVar

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from moviesite.core.errors import InputError
from moviesite.files.encodings import Encoding
from moviesite.files.tables import Headers, Table, brief, clean, find_columns
from moviesite.imports.films import title_of
from moviesite.imports.histories import files, zones
from moviesite.imports.histories.rows import History, HistoryRow, LeftOut, ListRow, Place, Privacy
from moviesite.imports.readers import cells
from moviesite.imports.readers.cells import DateOrder, UnstatedError
from moviesite.imports.readers.fit import check_fit
from moviesite.imports.readers.kinds import NotATitleError
from moviesite.imports.readers.losses import left_out_of, not_a_date, rating_of_wish
from moviesite.imports.readers.words import is_private
from moviesite.imports.rows import FilmRow
from moviesite.ratings.bulk import why_too_large
from moviesite.ratings.incoming import WATCHED, WISH, IncomingMark, combine, strength
from moviesite.ratings.models import MAX_REVIEW_LENGTH, MAX_TAG_LENGTH

T = TypeVar("T")
DATE_FIELDS = ["date", "created", "modified", "released"]
MAX_TAGS = 100


class SkippedError(InputError):
    """The row is sound, but is no mark of a film."""


def not_a_film() -> SkippedError:
    return SkippedError(_("It is not a film."))


def not_finished() -> SkippedError:
    return SkippedError(_("It is neither watched nor a wish."))


class Part(NamedTuple):
    """One table of an upload."""

    table: Table
    label: str = ""  # its file in a ZIP, or its sheet in a workbook
    status: str = WATCHED  # of rows that state none


class Row(NamedTuple):
    place: Place
    cells: defaultdict[str, str]  # a column that the file lacks is empty
    notes: list[str]  # the reading's, where each value that is not kept is listed
    order: DateOrder | None = None
    zone: datetime.tzinfo | None = None  # the member's

    def date(self, field: str) -> datetime.date | None:
        return zones.members_day(self.cells[field], self.written_date(field), self.zone)

    def written_date(self, field: str) -> datetime.date | None:
        return cells.read_date(self.cells[field], self.order) if self.cells[field] else None

    def mark(
        self,
        film: FilmRow,
        status: str,
        *,
        scale: int | None,
        dated_by: str = "date",
        is_viewing: bool = False,
        zone_hours: int = 0,
        review: str = "",
        tags: Iterable[str] = (),
    ) -> HistoryRow:
        """Its date is only the day on which the film was marked, unless `is_viewing`."""
        score = None if status == WISH else cells.read_score(self.cells["rating"], scale)
        date = self.date(dated_by)
        names = [name for tag in tags if (name := " ".join(tag.split()))]
        mark = IncomingMark(
            member_id=0,
            film_id=0,
            status=status,
            score=score,
            marked_on=date,
            moment=cells.read_moment(self.cells[dated_by], self.written_date(dated_by), zone_hours),
            private=is_private(self.cells["private"]),
            tags=tuple(dict.fromkeys(name[:MAX_TAG_LENGTH] for name in names))[:MAX_TAGS],
        )
        self.notes.extend(left_out_of(film, cause) for cause in self.not_kept(film, mark, dated_by, names))
        mark = mark.viewed() if is_viewing else mark
        return HistoryRow(self.place, film, mark.reviewed(review.replace("\r\n", "\n").strip()))

    def not_kept(self, film: FilmRow, mark: IncomingMark, dated_by: str, tags: Sequence[str]) -> Iterator[str]:
        for name in dict.fromkeys(["date", dated_by]):
            if cells.plain(self.cells[name]) and not self.written_date(name):
                yield not_a_date(self.cells[name])
        if not film.year and cells.plain(self.cells["year"]) not in ("", "0"):
            yield _("“%(cell)s” is not a year.") % {"cell": brief(self.cells["year"])}
        if cause := rating_of_wish(mark.status, self.cells["rating"]):
            yield cause
        if lost := set(tags).difference(mark.tags):
            message = _("A film keeps %(count)d tags of %(length)d characters. These were cut or dropped: %(tags)s")
            yield message % {"count": MAX_TAGS, "length": MAX_TAG_LENGTH, "tags": brief(", ".join(sorted(lost)))}


@dataclass
class Reading:
    """One upload, as far as it has been read."""

    name: str
    scale: int | None = None
    dates: DateOrder | None = None
    formats: list[str] = field(default_factory=list)
    rows: list[HistoryRow] = field(default_factory=list)
    skipped: list[LeftOut] = field(default_factory=list)
    failed: list[LeftOut] = field(default_factory=list)
    lists: list[ListRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rows_seen: int = 0
    encoding: Encoding | None = None
    zone: datetime.tzinfo | None = None
    privacy: Privacy | None = None
    is_privacy_unknown: bool = False

    def take(self, rows: Iterable[T]) -> list[T]:
        taken = list(islice(rows, files.MAX_ROWS - self.rows_seen + 1))
        self.rows_seen += len(taken)
        if self.rows_seen > files.MAX_ROWS:
            raise files.too_many_rows(self.name)
        return taken

    def each(self, part: Part, read: Callable[[Row], T]) -> list[T]:
        table, results = part.table, []
        rows = self.take(table.rows)
        check_fit(table, rows)
        dated = [table.columns[name] for name in DATE_FIELDS if name in table.columns]
        order = cells.date_order({row[at] for _line, row in rows for at in dated if at < len(row)}) or self.dates
        title_at = table.columns.get("title", 0)
        for line, row in rows:
            place = Place(part.label, line)
            try:
                with self.setting_aside(place, row[title_at] if title_at < len(row) else ""):
                    results.append(read(Row(place, defaultdict(str, table.cells(row)), self.notes, order, self.zone)))
            except UnstatedError as error:
                raise UnstatedError(str(table.error(line, error)), error.question, error.cell) from error
        return results

    @contextmanager
    def setting_aside(self, place: Place, title: str) -> Iterator[None]:
        try:
            yield
        except UnstatedError:
            raise
        except InputError as error:
            left_out = self.skipped if isinstance(error, SkippedError | NotATitleError) else self.failed
            left_out.append(LeftOut(place, brief(clean(title)), brief(error)))

    def skip_all(self, part: Part, cause: Callable[[], SkippedError]) -> None:
        def skip(_row: Row) -> None:
            raise cause()

        self.each(part, skip)

    def refuse_large_marks(self) -> None:
        """Fails every row of a film that has more viewings or reviews than a mark can hold."""
        marks = defaultdict(list)
        for row in self.rows:
            marks[row.film].append(row.mark)
        refused = {film: why for film, repeats in marks.items() if (why := why_too_large(combine(repeats)))}
        self.failed += [
            LeftOut(row.place, title_of(row.film), refused[row.film]) for row in self.rows if row.film in refused
        ]
        self.rows = [row for row in self.rows if row.film not in refused]

    def history(self) -> History:
        if not (self.rows or self.skipped or self.failed or self.lists):
            raise InputError(" ".join([_("%(file)s holds no films.") % {"file": self.name}, *self.notes]))
        self.refuse_large_marks()
        for at, row in enumerate(self.rows):
            if any(len(review.text) > MAX_REVIEW_LENGTH for review in row.mark.reviews):
                cut = tuple(review._replace(text=review.text[:MAX_REVIEW_LENGTH]) for review in row.mark.reviews)
                self.rows[at] = row._replace(mark=row.mark._replace(reviews=cut))
                message = _("The review of “%(title)s” was cut to %(limit)d characters.")
                self.notes.append(message % {"title": "".join(row.film.names[:1]), "limit": MAX_REVIEW_LENGTH})
        formats = ", ".join(dict.fromkeys(self.formats))
        return History(formats, self.rows, self.skipped, self.failed, self.lists, self.notes, self.is_privacy_unknown)


class Layout(NamedTuple):
    """A kind of table, told by its columns."""

    name: StrOrPromise
    headers: Headers
    telling: Sequence[str]  # fields that it always has
    read: Callable[[Reading, Part], None]
    is_typed: bool = False  # by a person, who may leave a row short

    def fits(self, table: Table) -> bool:
        return find_columns(table.header, self.headers).keys() >= set(self.telling)


def combined(rows: Sequence[HistoryRow]) -> HistoryRow:
    """One film's rows as one, which keeps the file position of the row whose mark wins."""
    if len(rows) == 1:
        return rows[0]
    strongest = max(reversed(rows), key=lambda row: strength(row.mark))
    return strongest._replace(mark=combine([row.mark for row in rows]))


def with_rating(viewings: Sequence[HistoryRow], ratings: Sequence[HistoryRow]) -> HistoryRow:
    """For sites that keep a current rating apart from viewings. Its date counts only where no viewing has one."""
    if not viewings or not ratings:
        return combined(viewings or ratings)
    viewed, rated = combined(viewings), combined(ratings)
    row = viewed if viewed.mark.date else combined([viewed, rated])
    return row._replace(mark=row.mark._replace(score=rated.mark.score or viewed.mark.score))


def with_wishes(row: HistoryRow, wishes: Sequence[HistoryRow]) -> HistoryRow:
    """For sites that keep a watchlist apart. A seen film that is still on it is one to see again."""
    return row._replace(mark=row.mark._replace(wish_again=True)) if wishes else row
