"""The whole history of a member who asks for suggestions, read again only when their change counter has moved."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.functional import cached_property

from moviesite.db.prepared import Prepared
from moviesite.ratings.models import ChangeCounter, Mark
from recommender.engine.data import Marks
from recommender.engine.stars import StarsModel, UserFactors, fold_in_users
from recommender.services.marks import ABSENT, Ids, in_columns, read_whole_histories, replace_rows
from recommender.services.trained import Trained, kept_with

USERS_KEPT = 100


@dataclass(frozen=True)
class OwnMarks:
    """One row of marks, private ones included, and what follows from it and the model alone."""

    marks: Marks
    stars: StarsModel | None
    film_ids: Ids | None

    @cached_property
    def scores(self) -> dict[int, int]:
        return dict(zip(self.marks.films.tolist(), self.marks.scores.tolist(), strict=True))

    @cached_property
    def history(self) -> Marks:
        return in_columns(self.marks, cast("Ids", self.film_ids))

    @cached_property
    def user_factors(self) -> UserFactors:
        return fold_in_users(cast("StarsModel", self.stars), self.history)


class Counts(NamedTuple):
    changes: int = 0
    public_changes: int = 0
    last_marked: int = 0
    has_private_marks: bool = False


@Prepared
def change_counters_of(member_ids: Any) -> QuerySet[ChangeCounter, Any]:
    private = Exists(Mark.objects.filter(member=OuterRef("member"), private=True))
    return ChangeCounter.objects.filter(member__in=member_ids).values_list(
        "member", "changes", "public_changes", "last_marked", private
    )


def read_counts(member_ids: list[int]) -> dict[int, Counts]:
    found = {member_id: Counts(*counts) for member_id, *counts in change_counters_of.rows(member_ids)}
    return {member_id: found.get(member_id, Counts()) for member_id in member_ids}


def own_marks(change_counters: dict[int, Counts], trained: Trained | None) -> list[OwnMarks]:
    """A request's one member is likely to ask again, so theirs are kept."""
    if trained and len(change_counters) == 1:
        [(member_id, counts)] = change_counters.items()
        return [kept_with(trained, "users", RecentMarks).of(member_id, counts, trained)]
    return read_own_marks(change_counters, trained)


class RecentMarks:
    """The marks of the latest users, each good for as long as their change counter counts the same changes."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.kept: dict[int, tuple[int, OwnMarks]] = {}  # the latest last

    def of(self, member_id: int, counts: Counts, trained: Trained) -> OwnMarks:
        changes, own = self.kept.get(member_id, (0, None))
        if own is None or changes != counts.changes:
            [own] = read_own_marks({member_id: counts}, trained)
        with self.lock:
            self.kept.pop(member_id, None)
            self.kept[member_id] = counts.changes, own
            if len(self.kept) > USERS_KEPT:
                del self.kept[next(iter(self.kept))]
        return own


def read_own_marks(change_counters: dict[int, Counts], trained: Trained | None) -> list[OwnMarks]:
    marks = current_marks(change_counters, trained)
    # Not the whole model, whose files would then stay mapped until the collector found the cycle.
    stars, film_ids = (trained.model.stars, trained.film_ids) if trained else (None, None)
    return [OwnMarks(marks.block(row, row + 1), stars, film_ids) for row in range(len(marks))]


def current_marks(change_counters: dict[int, Counts], trained: Trained | None) -> Marks:
    """The model's snapshot already holds the history of whoever has no private mark and has changed nothing since."""
    ids = np.array(list(change_counters), np.int64)
    if trained is None:
        return read_whole_histories(ids)
    rows = trained.snapshot.standing.rows_with(
        ids, np.array([one.public_changes for one in change_counters.values()], np.int64)
    )
    rows[[bool(one.has_private_marks) for one in change_counters.values()]] = ABSENT
    return replace_rows(trained.snapshot.marks, rows, read_whole_histories(ids[rows == ABSENT]))
