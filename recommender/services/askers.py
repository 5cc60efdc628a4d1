"""The member who asks for suggestions, as they are this moment."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from moviesite.accounts.models import Follow, Member, blocks_around
from moviesite.prepared import Prepared
from moviesite.ratings.models import Ledger, Mark
from recommender.engine.data import UNSCORED, WISH, Marks
from recommender.engine.stars import StarsModel, Tastes, fold_in_tastes
from recommender.models import Dismissal, HiddenFilm
from recommender.services.following import kept_with
from recommender.services.marks import ABSENT, Ids, in_columns, positions, read_whole_histories, replace_rows
from recommender.services.trained import Trained, current_model

JUST_RATED_FOR = 3600
ASKERS_KEPT = 100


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
    def tastes(self) -> Tastes:
        return fold_in_tastes(cast("StarsModel", self.stars), self.history)


@dataclass(frozen=True)
class Asker:
    member_id: int
    own: OwnMarks
    changes: int
    just_rated: bool
    hidden_films: set[int]
    blocked: set[int]
    not_suggested: set[int]  # themselves, and whoever is blocked, followed or dismissed
    trained: Trained | None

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
        """Their marks in the model's columns. Like `tastes`, it needs a model."""
        return self.own.history

    @property
    def tastes(self) -> Tastes:
        """Folded in once, for their films, people and predicted stars alike."""
        return self.own.tastes

    def stored_row(self, trained: Trained) -> int | None:
        """Their row of the precomputed panels, unless they have changed a mark since."""
        row = int(positions(trained.panels.member_ids, self.member_id))
        return row if row != ABSENT and trained.panels.changes[row] == self.changes else None


class Counts(NamedTuple):
    changes: int = 0
    public_changes: int = 0
    last_marked: int = 0
    has_private_marks: bool = False


@Prepared
def ledgers_of(member_ids: Any) -> QuerySet[Ledger, Any]:
    private = Exists(Mark.objects.filter(member=OuterRef("member"), private=True))
    return Ledger.objects.filter(member__in=member_ids).values_list(
        "member", "changes", "public_changes", "last_marked", private
    )


@Prepared
def followed_or_dismissed(member_ids: Any) -> QuerySet[Follow, Any]:
    followed = Follow.objects.filter(member__in=member_ids).values_list("member", "other")
    return followed.union(Dismissal.objects.filter(member__in=member_ids).values_list("member", "other"))


@Prepared
def hidden_by(member_ids: Any) -> QuerySet[HiddenFilm, Any]:
    return HiddenFilm.objects.filter(member__in=member_ids).values_list("member", "film")


def asker_for(member: Member) -> Asker:
    return read_askers([member.pk])[0]


def read_askers(member_ids: Iterable[int]) -> list[Asker]:
    """In order of id, with the same few queries for one member as for a few thousand."""
    ids = sorted(set(member_ids))
    trained = current_model()
    # Ledgers before marks, so that a mark made meanwhile makes the asker look older, never newer.
    ledgers = defaultdict(Counts, {member_id: Counts(*counts) for member_id, *counts in ledgers_of.rows(ids)})
    if trained and len(ids) == 1:
        own = [kept_with(trained, "askers", RecentMarks).of(ids[0], ledgers[ids[0]], trained)]
    else:
        own = read_own_marks({member_id: ledgers[member_id] for member_id in ids}, trained)
    blocks = blocks_around.rows(ids)
    blocked = grouped([*blocks, *((other, member) for member, other in blocks)])
    decided, hidden = grouped(followed_or_dismissed.rows(ids)), grouped(hidden_by.rows(ids))
    return [
        Asker(
            member_id=member_id,
            own=own[row],
            changes=ledgers[member_id].changes,
            just_rated=time.time() - ledgers[member_id].last_marked < JUST_RATED_FOR,
            hidden_films=hidden[member_id],
            blocked=blocked[member_id],
            not_suggested={member_id} | blocked[member_id] | decided[member_id],
            trained=trained,
        )
        for row, member_id in enumerate(ids)
    ]


class RecentMarks:
    """The marks of the latest askers, each good for as long as their ledger counts the same changes."""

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
            if len(self.kept) > ASKERS_KEPT:
                del self.kept[next(iter(self.kept))]
        return own


def read_own_marks(ledgers: dict[int, Counts], trained: Trained | None) -> list[OwnMarks]:
    marks = current_marks(ledgers, trained)
    # Not the whole model, whose files would then stay mapped until the collector found the cycle.
    stars, film_ids = (trained.model.stars, trained.film_ids) if trained else (None, None)
    return [OwnMarks(marks.block(row, row + 1), stars, film_ids) for row in range(len(marks))]


def current_marks(ledgers: dict[int, Counts], trained: Trained | None) -> Marks:
    """The model's snapshot already holds the history of whoever has no private mark and has changed nothing since."""
    ids = np.array(list(ledgers), np.int64)
    if trained is None:
        return read_whole_histories(ids)
    rows = trained.snapshot.standing.rows_with(
        ids, np.array([one.public_changes for one in ledgers.values()], np.int64)
    )
    rows[[bool(one.has_private_marks) for one in ledgers.values()]] = ABSENT
    return replace_rows(trained.snapshot.marks, rows, read_whole_histories(ids[rows == ABSENT]))


def histories_of(askers: Sequence[Asker], trained: Trained) -> Marks:
    if len(askers) == 1:
        return askers[0].history
    return in_columns(Marks.stack(*(asker.marks for asker in askers)), trained.film_ids)


def by_recency(askers: Sequence[Asker]) -> list[list[Asker]]:
    """The engine takes one `just_rated` for all the rows of a call."""
    return [[asker for asker in askers if asker.just_rated == flag] for flag in {asker.just_rated for asker in askers}]


def grouped(pairs: Iterable[tuple[int, ...]]) -> defaultdict[int, set[int]]:
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return groups
