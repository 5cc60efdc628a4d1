"""The member who asks for suggestions, as they are this moment."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Q

from moviesite.accounts.models import Block, Follow, Member
from moviesite.ratings.models import Ledger, Mark
from recommender.engine.data import UNSCORED, WISH, Marks
from recommender.models import Dismissal, HiddenFilm
from recommender.services.marks import ABSENT, in_columns, positions, read_marks
from recommender.services.trained import Trained, current_model

JUST_RATED_FOR = 3600


@dataclass(frozen=True)
class Asker:
    member_id: int
    marks: Marks  # one row, private marks included
    changes: int
    just_rated: bool
    hidden_films: set[int]
    blocked: set[int]
    not_suggested: set[int]  # themselves, and whoever is blocked, followed or dismissed
    trained: Trained | None

    @cached_property
    def scores(self) -> dict[int, int]:
        """The engine's score of each marked film, by its id."""
        return dict(zip(self.marks.films.tolist(), self.marks.scores.tolist(), strict=True))

    @property
    def wished_films(self) -> list[int]:
        return [film_id for film_id, score in self.scores.items() if score == WISH]

    @property
    def rating_count(self) -> int:
        return int(np.count_nonzero(self.marks.scores > UNSCORED))

    def history(self, trained: Trained) -> Marks:
        return in_columns(self.marks, trained.film_ids)

    def stored_row(self, trained: Trained) -> int | None:
        """Their row of the precomputed panels, unless they have changed a mark since."""
        row = int(positions(trained.panels.member_ids, self.member_id))
        return row if row != ABSENT and trained.panels.changes[row] == self.changes else None


def asker_for(member: Member) -> Asker:
    return read_askers([member.pk])[0]


def read_askers(member_ids: Iterable[int]) -> list[Asker]:
    """In order of id, with the same few queries for one member as for a few thousand."""
    ids = sorted(set(member_ids))
    trained = current_model()
    marks = read_marks(Mark.objects.all(), np.array(ids, np.int64))
    counts = Ledger.objects.filter(member__in=ids).values_list("member", "changes", "last_marked")
    ledgers = defaultdict(lambda: (0, 0), {member_id: (changes, last) for member_id, changes, last in counts})
    blocks = list(Block.objects.filter(Q(member__in=ids) | Q(other__in=ids)).values_list("member", "other"))
    blocked = grouped([*blocks, *((other, member) for member, other in blocks)])
    followed = Follow.objects.filter(member__in=ids).values_list("member", "other")
    decided = grouped(followed.union(Dismissal.objects.filter(member__in=ids).values_list("member", "other")))
    hidden = grouped(HiddenFilm.objects.filter(member__in=ids).values_list("member", "film"))
    return [
        Asker(
            member_id=member_id,
            marks=marks.block(row, row + 1),
            changes=ledgers[member_id][0],
            just_rated=time.time() - ledgers[member_id][1] < JUST_RATED_FOR,
            hidden_films=hidden[member_id],
            blocked=blocked[member_id],
            not_suggested={member_id} | blocked[member_id] | decided[member_id],
            trained=trained,
        )
        for row, member_id in enumerate(ids)
    ]


def grouped(pairs: Iterable[tuple[int, int]]) -> defaultdict[int, set[int]]:
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups
