"""Long reviews, which some exports keep apart from their marks."""

import html
import re
from collections import defaultdict

from django.utils.translation import gettext as _

from moviesite.files.tables import clean
from moviesite.imports.histories.reading import Reading
from moviesite.imports.histories.rows import HistoryRow
from moviesite.imports.rows import FilmRow
from moviesite.ratings.incoming import IncomingReview, distinct_reviews

BLOCK_END = re.compile(r"(?:<br\s*/?>|</(?:p|div|h[1-6]|li|blockquote)>)\s*", re.IGNORECASE)
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def text_of_page(body: str) -> str:
    """豆伴 saves a review as the HTML of its page. Text that has no paragraphs of HTML stays as it is."""
    lines, breaks = BLOCK_END.subn("\n", body)
    return clean(html.unescape(TAG.sub("", lines))) if breaks else body


def headed(heading: str, body: str) -> str:
    return f"{heading}\n\n{body}".strip()


def keys_of(film: FilmRow) -> list[object]:
    return [*film.ids, film.title]


def attach(reading: Reading, written: list[HistoryRow]) -> None:
    """A review joins its film's mark and changes nothing else in it. Without a mark, it makes one of its own."""
    marked: defaultdict[object, dict[FilmRow, int]] = defaultdict(dict)
    for at, row in enumerate(reading.rows):
        for key in keys_of(row.film):
            marked[key][row.film] = at
    private = {key for row in reading.rows if row.mark.private for key in keys_of(row.film)}
    joining: defaultdict[int, list[IncomingReview]] = defaultdict(list)
    for row in written:
        keys = row.film.ids or keys_of(row.film)
        films = next((marked[key] for key in keys if key in marked), {})
        if len(films) == 1:
            joining[next(iter(films.values()))] += row.mark.reviews
        elif films:
            # It may be about a film whose mark is private. The member is asked which film is meant.
            reading.rows.append(row._replace(mark=row.mark.hidden()) if private.intersection(keys) else row)
        else:
            reading.rows.append(row)
            note = _("“%(title)s” has a review but no mark in this file, so it is taken as watched.")
            reading.notes.append(note % {"title": "".join(row.film.names[:1])})
    for at, added in joining.items():
        mark = reading.rows[at].mark
        mark = mark._replace(reviews=distinct_reviews([*mark.reviews, *added]))
        if mark.private:
            mark = mark.hidden()
        reading.rows[at] = reading.rows[at]._replace(mark=mark)
