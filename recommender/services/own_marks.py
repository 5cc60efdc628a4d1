"""The whole history of a member who asks for suggestions, read again only when their change counter has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.functional import cached_property

from moviesite.db.prepared import Prepared
from moviesite.ratings.models import ChangeCounter, Mark
from recommender.engine.data import Marks
from recommender.engine.stars import StarsModel, UserFactors, fold_in_users
from recommender.services.cache import Cache
from recommender.services.marks import ABSENT, Ids, in_columns, read_whole_histories, replace_rows
from recommender.services.trained import Trained

USERS_CACHED = 100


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


def fold_in_together(users: Sequence[OwnMarks]) -> None:
    """Fills in their `user_factors`, in a fraction of the time that one after another takes."""
    if len(users) > 1 and (stars := users[0].stars):
        factors = fold_in_users(stars, Marks.stack(*(user.history for user in users)))
        for row, user in enumerate(users):
            vars(user)["user_factors"] = factors.take([row])


recent_users = Cache[OwnMarks](USERS_CACHED)


class OwnCounts(NamedTuple):
    changes: int = 0
    public_changes: int = 0
    last_marked: int = 0
    has_private_marks: bool = False


@Prepared
def own_counts_of(member_ids: Any) -> QuerySet[ChangeCounter, Any]:
    private = Exists(Mark.objects.filter(member=OuterRef("member"), private=True))
    return ChangeCounter.objects.filter(member__in=member_ids).values_list(
        "member", "changes", "public_changes", "last_marked", private
    )


def read_counts(member_ids: list[int]) -> dict[int, OwnCounts]:
    found = {member_id: OwnCounts(*counts) for member_id, *counts in own_counts_of.rows(member_ids)}
    return {member_id: found.get(member_id, OwnCounts()) for member_id in member_ids}


def own_marks(counts: dict[int, OwnCounts], trained: Trained | None) -> list[OwnMarks]:
    """A page's one member is likely to ask again, so theirs are cached. A command's batch is not."""
    if len(counts) != 1:
        return read_own_marks(counts, trained)
    [(member_id, own)] = counts.items()
    return [recent_users.get(trained, own.changes, lambda _: read_own_marks(counts, trained)[0], key=member_id)]


def read_own_marks(counts: dict[int, OwnCounts], trained: Trained | None) -> list[OwnMarks]:
    marks = current_marks(counts, trained)
    # Only parts of `trained`, as a cached value must not keep the model alive.
    stars, film_ids = (trained.model.stars, trained.film_ids) if trained else (None, None)
    return [OwnMarks(marks.block(row, row + 1), stars, film_ids) for row in range(len(marks))]


def current_marks(counts: dict[int, OwnCounts], trained: Trained | None) -> Marks:
    """The model's snapshot already holds the history of whoever has no private mark and has changed nothing since."""
    ids = np.array(list(counts), np.int64)
    if trained is None:
        return read_whole_histories(ids)
    rows = trained.snapshot.counts.rows_with(ids, np.array([one.public_changes for one in counts.values()], np.int64))
    rows[[bool(one.has_private_marks) for one in counts.values()]] = ABSENT
    return replace_rows(trained.snapshot.marks, rows, read_whole_histories(ids[rows == ABSENT]))
