"""The member who asks for suggestions, as they are this moment."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moviesite.accounts.models import Member
from recommender.engine.data import UNSCORED, WISH, Marks
from recommender.engine.stars import UserFactors
from recommender.services.dismissals import Exclusion, exclusions
from recommender.services.kinds import Kinds, current_kinds
from recommender.services.marks import ABSENT, in_columns, positions
from recommender.services.own_marks import OwnMarks, own_marks, read_counts
from recommender.services.trained import Trained, current_model

JUST_RATED_FOR = 3600


@dataclass(frozen=True)
class UserContext:
    member_id: int
    own: OwnMarks
    changes: int
    just_rated: bool
    hidden_films: set[int]
    blocked: set[int]
    not_suggested: set[int]  # themselves, and whoever is blocked, followed or dismissed
    trained: Trained | None
    kinds: Kinds

    @property
    def marks(self) -> Marks:
        return self.own.marks

    @property
    def scores(self) -> dict[int, int]:
        """The engine's score of each marked film, by its id."""
        return self.own.scores

    @property
    def wished_films(self) -> NDArray[np.int32]:
        return self.marks.films.compress(self.marks.scores == WISH)

    @property
    def rating_count(self) -> int:
        return int(np.count_nonzero(self.marks.scores > UNSCORED))

    @property
    def history(self) -> Marks:
        """Their marks in the model's columns. Like `user_factors`, it needs a model."""
        return self.own.history

    @property
    def user_factors(self) -> UserFactors:
        """Computed once, for their films, people and predicted stars alike."""
        return self.own.user_factors

    def stored_row(self, trained: Trained) -> int | None:
        """Their row of the precomputed panels, unless they have changed a mark since."""
        row = int(positions(trained.panels.member_ids, self.member_id))
        return row if row != ABSENT and trained.panels.changes[row] == self.changes else None


def user_context(member: Member) -> UserContext:
    return read_user_contexts([member.pk])[0]


def read_user_contexts(member_ids: Iterable[int]) -> list[UserContext]:
    """In order of id, with the same few queries for one member as for a few thousand."""
    ids = sorted(set(member_ids))
    trained = current_model()
    kinds = current_kinds(trained)
    # Counts before marks, so that a mark made meanwhile only gets their marks read again next time.
    counts = read_counts(ids)
    own = own_marks(counts, trained)
    hidden, blocked, decided = read_exclusions(ids)
    return [
        UserContext(
            member_id=member_id,
            own=own[row],
            changes=counts[member_id].changes,
            just_rated=time.time() - counts[member_id].last_marked < JUST_RATED_FOR,
            hidden_films=hidden[member_id],
            blocked=blocked[member_id],
            not_suggested={member_id} | blocked[member_id] | decided[member_id],
            trained=trained,
            kinds=kinds,
        )
        for row, member_id in enumerate(ids)
    ]


def histories_of(users: Sequence[UserContext], trained: Trained) -> Marks:
    if len(users) == 1:
        return users[0].history
    return in_columns(Marks.stack(*(user.marks for user in users)), trained.film_ids)


def split_by_just_rated(users: Sequence[UserContext]) -> list[list[UserContext]]:
    """The engine takes one `just_rated` for all the rows of a call."""
    return [[user for user in users if user.just_rated == flag] for flag in {user.just_rated for user in users}]


def read_exclusions(member_ids: list[int]) -> list[defaultdict[int, set[int]]]:
    """For each `Exclusion` in turn, the excluded ids by member."""
    found = {exclusion: defaultdict[int, set[int]](set) for exclusion in Exclusion}
    for member_id, exclusion, excluded_id in exclusions.rows(member_ids):
        found[exclusion][member_id].add(excluded_id)
    return list(found.values())
