"""A public data set's ratings become reference ratings or members' marks. They stay arrays all the way."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.db.statistics import refresh_statistics
from moviesite.imports.films import store_films
from moviesite.imports.raters import store_ratings
from moviesite.imports.report import ImportReport
from moviesite.imports.rows import DataSet
from moviesite.imports.sheets import add_members, films_report, members_with_accounts
from recommender.engine.data import Marks, starts_of
from recommender.services.reference import add_reference_set, without_repeats

RATINGS_SORTED_AT_ONCE = 500_000


def import_as_reference(data_set: DataSet, name: str) -> ImportReport:
    ratings, report = store_its_films(data_set)
    reference, report.reference_is_new = add_reference_set(name, ratings)
    report.reference_raters, report.reference_ratings = reference.raters, reference.ratings
    return report


def import_as_members(data_set: DataSet) -> ImportReport:
    names = rater_names(data_set)
    ratings, report = store_its_films(data_set)
    member_ids = np.array(add_members(names, Member.Origin.IMPORTED, report), np.int64)
    outcome = store_ratings(ratings.take(np.argsort(member_ids)), np.sort(member_ids))
    if members_with_accounts().isdisjoint(member_ids.tolist()):
        vars(report).update(vars(outcome))
    else:
        report.count_untold(outcome)
    return report


def rater_names(data_set: DataSet) -> list[str]:
    names = [f"ml{number}" for number in np.unique(data_set.raters).tolist()]
    joined = Member.objects.filter(origin=Member.Origin.JOINED, username_key__startswith="ml")
    if taken := set(joined.values_list("username_key", flat=True)).intersection(names):
        message = _("“%(name)s” is a member who signed up, and would get a stranger's ratings. Rename them first.")
        raise InputError(message % {"name": min(taken)})
    return names


def store_its_films(data_set: DataSet) -> tuple[Marks, ImportReport]:
    """The ratings, a row for each rater in order of number, with films as primary keys."""
    films = store_films(data_set.films, add_ambiguous=True)
    refresh_statistics("catalog")
    film_ids = np.array([films.ids[row] for row in data_set.films], np.int32)
    return by_rater(data_set, film_ids), films_report(films)


def by_rater(data_set: DataSet, film_ids: NDArray[np.int32]) -> Marks:
    """As `Marks.stack` of the blocks, without holding them all."""
    room = len(data_set.scores)
    films, scores, moments = np.empty(room, np.int32), np.empty(room, np.int8), np.empty(room, np.int64)
    lengths, end = [], 0
    for block in blocks_of_raters(data_set, film_ids):
        start, end = end, end + len(block.films)
        films[start:end], scores[start:end], moments[start:end] = block.films, block.scores, block.moments
        lengths.append(block.lengths)
    return Marks(starts_of(np.concatenate(lengths)), films[:end], scores[:end], moments[:end])


def blocks_of_raters(data_set: DataSet, film_ids: NDArray[np.int32]) -> Iterator[Marks]:
    """Sorting takes several times the memory of what is sorted."""
    columns: list[NDArray[Any]] = [data_set.raters, data_set.film_indices, data_set.scores, data_set.moments]
    if (data_set.raters[1:] < data_set.raters[:-1]).any():
        order = np.argsort(data_set.raters, kind="stable")
        columns = [column[order] for column in columns]
    cuts = np.unique(np.searchsorted(columns[0], columns[0][::RATINGS_SORTED_AT_ONCE]))[1:]
    for raters, indices, scores, moments in zip(*(np.split(column, cuts) for column in columns), strict=True):
        rows = np.cumsum(np.diff(raters, prepend=raters[0]) != 0)
        block = Marks.from_columns(rows, film_ids[indices], scores, moments, row_count=int(rows[-1]) + 1)
        yield without_repeats(block, np.arange(len(rows)))
