"""Everyone's change counter, as a process keeps it between requests."""

import threading
from typing import Any

import numpy as np
from django.db.models import QuerySet

from moviesite.accounts.models import Member
from moviesite.db.prepared import Prepared
from moviesite.ratings.models import ChangeCounter
from recommender.services.marks import ABSENT, positions
from recommender.services.snapshots import Standing
from recommender.services.trained import Trained, kept_with


def current_standing(trained: Trained | None) -> Standing:
    """As `Standing.read()`, at a cost that follows the changes and not the number of members."""
    return kept_with(trained, "ledgers", ChangeCounters).standing() if trained else Standing.read()


@Prepared
def change_counters_after(sequence: Any) -> QuerySet[ChangeCounter, Any]:
    return ChangeCounter.objects.filter(sequence__gt=sequence).values_list(
        "member", "public_changes", "withdrawals", "sequence"
    )


unmatchable = Prepared(lambda: Member.objects.unmatchable().values_list("pk"))


class ChangeCounters:
    """A copy of every change counter, in order of member."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.forget()

    def forget(self) -> None:
        self.columns, self.sequence = np.empty((4, 0), np.int64), -1

    def catch_up(self) -> None:
        if (new := change_counters_after.columns(self.sequence)).size:
            rows = positions(self.columns[0], new[0])
            self.columns[:, rows[rows != ABSENT]] = new[:, rows != ABSENT]
            if (rows == ABSENT).any():
                columns = np.hstack([self.columns, new[:, rows == ABSENT]])
                self.columns = columns.take(np.argsort(columns[0], kind="stable"), axis=1)
            self.sequence = int(new[3].max())

    def standing(self) -> Standing:
        with self.lock:
            self.catch_up()
            if ChangeCounter.objects.count() != self.columns.shape[1]:  # Someone has left.
                self.forget()
                self.catch_up()
            member_ids, public_changes, withdrawals, _ = self.columns
            listed = (public_changes > 0) & ~np.isin(member_ids, unmatchable.columns()[0])
            return Standing(member_ids[listed], public_changes[listed], withdrawals[listed])
