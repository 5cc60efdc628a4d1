"""Bare ratings that come as arrays, stored without an `IncomingMark` for each."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moviesite.db.bulk import insert_rows
from moviesite.ratings.bulk import COLUMNS, Batch, private_by_default
from moviesite.ratings.changes import Entry, marks_changed, record
from moviesite.ratings.dates import DAY
from moviesite.ratings.incoming import WATCHED, IncomingMark
from moviesite.ratings.models import Mark

Numbers = NDArray[np.int64]


def rating_columns(members: Numbers, films: Numbers, scores: Numbers, moments: Numbers) -> list[list[Any]]:
    """The first fields of `IncomingMark`, with dates as text. A moment of 0 is unknown."""
    days, day_of = np.unique(moments // DAY, return_inverse=True)
    dates = days.astype("datetime64[D]").astype(str).astype(object)[day_of]
    known = moments.astype(object)
    dates[moments == 0] = known[moments == 0] = None
    return [members.tolist(), films.tolist(), [WATCHED] * len(films), scores.tolist(), dates.tolist(), known.tolist()]


def add_ratings(members: Numbers, films: Numbers, scores: Numbers, moments: Numbers) -> None:
    """As `bulk.write_marks`, for bare ratings of films that these members have not marked."""
    member_ids, counts = np.unique(members, return_counts=True)
    hiding = private_by_default(member_ids.tolist())
    columns = [*rating_columns(members, films, scores, moments), np.isin(members, list(hiding)).tolist()]
    dates = columns[COLUMNS.index("marked_on")]
    insert_rows(Mark, [*COLUMNS[:6], "private", "date"], zip(*columns, dates, strict=True))
    added = zip(member_ids.tolist(), counts.tolist(), strict=True)
    record({pk: Entry(count, 0 if pk in hiding else count) for pk, count in added})
    marks_changed.send(Mark, film_ids=np.unique(films).tolist())


def as_batch(members: Numbers, films: Numbers, scores: Numbers, moments: Numbers) -> Batch:
    rows = zip(*rating_columns(members, films, scores, moments), strict=True)
    return {
        (member, film): IncomingMark(member, film, status, score, date and datetime.date.fromisoformat(date), moment)
        for member, film, status, score, date, moment in rows
    }
