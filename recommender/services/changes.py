"""Telling whose public marks have changed, and reading only theirs again.

Every write of a mark raises its member's ChangeCounter. So marks that were read along with the counts are up to date
for as long as the counts are the same.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from moviesite.accounts.models import Member
from moviesite.db.bulk import batches, fetch_integers, integer_columns
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import ChangeCounter
from recommender.engine.data import Marks
from recommender.services.cache import Cache
from recommender.services.marks import ABSENT, Ids, positions, read_public_marks, replace_rows

cached_counters = Cache[Ids]()

# Ratings commit in any order, so the highest sequence number can stay the same through a change. A checksum cannot.
CHECKSUM_MASK = 2**31 - 1
COUNTERS_VERSION = f"""
    SELECT COUNT(*), CAST(COALESCE(SUM(sequence & {CHECKSUM_MASK}), 0) AS BIGINT), COALESCE(MAX(sequence), 0)
    FROM ratings_changecounter
"""
# Microseconds. A commit that comes later than this after its number only has every counter read again.
USUAL_DELAY = 1_000_000


def change_counts() -> QuerySet[Member, Any]:
    members = Member.objects.matchable().filter(change_counter__public_changes__gt=0).order_by("pk")
    return members.values_list("pk", "change_counter__public_changes", "change_counter__withdrawals")


change_counts_of = Prepared(lambda member_ids: change_counts().filter(pk__in=member_ids))


@dataclass(frozen=True)
class ChangeCounts:
    """The members who may be matched, by id, and how often each has changed and withdrawn public marks."""

    member_ids: Ids
    public_changes: Ids
    withdrawals: Ids

    @classmethod
    def read(cls, member_ids: Iterable[int] | None = None) -> Self:
        if member_ids is None:
            return cls(*integer_columns(change_counts()).copy())
        columns = map(change_counts_of.columns, batches(sorted(member_ids)))
        return cls(*np.ascontiguousarray(np.concatenate([np.empty((3, 0), np.int64), *columns], axis=1)))

    @classmethod
    def current(cls, model: object | None) -> Self:
        """The same as `read()`, but it fetches only the counters that have moved since the last call."""
        version = tuple(fetch_integers(COUNTERS_VERSION, ())[:, 0])
        counters = cached_counters.get(model, version, lambda earlier: read_counters(earlier, version))
        member_ids, public_changes, withdrawals, _ = counters
        unmatchable = integer_columns(Member.objects.unmatchable().values_list("pk"))[0]
        return cls(member_ids, public_changes, withdrawals).where(
            (public_changes > 0) & ~np.isin(member_ids, unmatchable)
        )

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(self.member_ids[keep], self.public_changes[keep], self.withdrawals[keep])

    def unchanged_rows(self, later: Self) -> Ids:
        """Each of `later`'s members' row here, or ABSENT if they are new or their public marks have changed."""
        return self.rows_with(later.member_ids, later.public_changes)

    def rows_with(self, member_ids: Ids, public_changes: Ids) -> Ids:
        rows = positions(self.member_ids, member_ids)
        known = np.flatnonzero(rows != ABSENT)
        rows[known[self.public_changes[rows[known]] != public_changes[known]]] = ABSENT
        return rows

    def is_withdrawn_by(self, later: Self) -> bool:
        """Whether anyone here has since hidden a mark, opted out or left."""
        rows = positions(later.member_ids, self.member_ids)
        return bool((rows == ABSENT).any() or (later.withdrawals[rows] != self.withdrawals).any())


def read_counters(earlier: Ids | None, version: tuple[int, ...]) -> Ids:
    """All counters, a column for each, in order of member. They are at least as new as `version`."""
    counters = ChangeCounter.objects.values_list("member", "public_changes", "withdrawals", "sequence")
    if earlier is None:
        return integer_columns(counters.order_by("member"))
    count, checksum, latest = version
    moved = integer_columns(counters.filter(sequence__range=(earlier[-1].max(initial=0) - USUAL_DELAY, latest)))
    merged = np.hstack([earlier[:, ~np.isin(earlier[0], moved[0])], moved])
    if (merged.shape[1], (merged[-1] & CHECKSUM_MASK).sum()) != (
        count,
        checksum,
    ):
        return read_counters(None, version)  # A member has left, or a commit was late.
    return merged[:, np.argsort(merged[0], kind="stable")]


@dataclass(frozen=True)
class Snapshot:
    """Public marks, a row for each member of `counts`. One is kept with the model, so that only changes are read."""

    counts: ChangeCounts
    marks: Marks

    @classmethod
    def take(cls, counts: ChangeCounts, earlier: Self | None) -> Self:
        """`counts` is read before the marks, so a change between the two only gets a row read again next time."""
        rows = earlier.counts.unchanged_rows(counts) if earlier else np.full(len(counts.member_ids), ABSENT)
        fresh = read_public_marks(counts.member_ids[rows == ABSENT])
        return cls(counts, replace_rows(earlier.marks, rows, fresh) if earlier else fresh)
