"""Millions of bare ratings become marks, by the rules of `bulk.store_marks`."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import repeat

import numpy as np
from django.db import transaction

from moviesite.core import locks
from moviesite.db.sql import indexed_afterwards
from moviesite.db.statistics import refresh_statistics
from moviesite.ratings import bulk
from moviesite.ratings.bulk_arrays import add_ratings, as_batch
from moviesite.ratings.models import Mark
from moviesite.ratings.scores import recount_scores
from recommender.engine.data import Marks
from recommender.services.marks import ABSENT, Ids, positions, read_marks

# From this many, and if they outnumber the site's marks so far, building the indexes afresh is quicker.
MANY_RATINGS, TIMES_AS_MANY = 300_000, 2


def store_ratings(ratings: Marks, member_ids: Ids) -> bulk.Outcome:
    """`ratings` has a row for each of these members, whose ids are sorted. Its films are primary keys."""
    outcome = bulk.Outcome()
    try:
        with ExitStack() as stack:
            sizes = bulk.paced_sizes()
            # Nothing else can be written meanwhile, so it is only for a site that nobody is using.
            # On PostgreSQL it also locks the tables that marks point at, and would deadlock with a backup.
            if is_flood(ratings) and stack.enter_context(locks.if_free(locks.SERVED, locks.BACKUP)):
                stack.enter_context(transaction.atomic())
                stack.enter_context(indexed_afterwards([Mark._meta.db_table]))
                sizes = repeat(MANY_RATINGS)
            for start, stop in spans(ratings, sizes):
                store_block(ratings.block(start, stop), member_ids[start:stop], outcome)
                refresh_statistics("ratings")
    finally:
        recount_scores(np.unique(ratings.films).tolist())
    return outcome


def is_flood(ratings: Marks) -> bool:
    count = len(ratings.films)
    return count >= MANY_RATINGS and not bulk.are_members_rating() and count >= TIMES_AS_MANY * Mark.objects.count()


def spans(ratings: Marks, sizes: Iterator[int]) -> Iterator[tuple[int, int]]:
    """Of whole rows, with about so many ratings in each."""
    start = 0
    while start < len(ratings):
        enough = int(np.searchsorted(ratings.starts, ratings.starts[start] + next(sizes)))
        stop = min(enough, start + bulk.MEMBERS_PER_BATCH, len(ratings))
        yield start, stop
        start = stop


@transaction.atomic(savepoint=False)
def store_block(ratings: Marks, member_ids: Ids, outcome: bulk.Outcome) -> None:
    """Only a rating that differs from its member's mark has to be merged with it."""
    stored = read_marks(Mark.objects.all(), member_ids)
    order = np.argsort(stored_pairs := pairs_of(stored))
    places = positions(stored_pairs[order], pairs_of(ratings))
    is_new = places == ABSENT
    known, twins = np.flatnonzero(~is_new), order[places[~is_new]]
    is_same = (stored.scores[twins] == ratings.scores[known]) & (stored.moments[twins] == ratings.moments[known])

    columns = np.array([member_ids[ratings.rows], ratings.films, ratings.scores, ratings.moments])
    add_ratings(*columns[:, is_new])
    if not is_same.all():
        bulk.store_batch(as_batch(*columns[:, known[~is_same]]), outcome)
    outcome.added += int(is_new.sum())
    outcome.unchanged += int(is_same.sum())


def pairs_of(marks: Marks) -> Ids:
    return marks.rows.astype(np.int64) << 32 | marks.films
