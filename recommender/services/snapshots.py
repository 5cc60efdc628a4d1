"""Who may be matched, and their public marks at one moment. Change counter counts tell whose rows are out of date."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from django.db.models import QuerySet

from moviesite.accounts.models import Member
from moviesite.db.bulk import batches, integer_columns
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import Mark
from recommender.engine.data import Marks
from recommender.services.marks import ABSENT, Ids, positions, read_marks, replace_rows


def standings() -> QuerySet[Member, Any]:
    members = Member.objects.matchable().filter(change_counter__public_changes__gt=0).order_by("pk")
    return members.values_list("pk", "change_counter__public_changes", "change_counter__withdrawals")


standings_of = Prepared(lambda member_ids: standings().filter(pk__in=member_ids))


@dataclass(frozen=True)
class Standing:
    """The members who may be matched, by id, and how often each has changed and withdrawn public marks."""

    member_ids: Ids
    public_changes: Ids
    withdrawals: Ids

    @classmethod
    def read(cls, member_ids: Iterable[int] | None = None) -> Self:
        if member_ids is None:
            return cls(*integer_columns(standings()).copy())
        columns = map(standings_of.columns, batches(sorted(member_ids)))
        return cls(*np.ascontiguousarray(np.concatenate([np.empty((3, 0), np.int64), *columns], axis=1)))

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


@dataclass(frozen=True)
class Snapshot:
    """Public marks, a row for each member of `standing`. One is kept with the model, so that only changes are read."""

    standing: Standing
    marks: Marks

    @classmethod
    def take(cls, standing: Standing, earlier: Self | None) -> Self:
        """`standing` is read before the marks, so a change between the two makes a row look older, never newer."""
        rows = earlier.standing.unchanged_rows(standing) if earlier else np.full(len(standing.member_ids), ABSENT)
        fresh = read_marks(Mark.objects.public(), standing.member_ids[rows == ABSENT])
        return cls(standing, replace_rows(earlier.marks, rows, fresh) if earlier else fresh)
