"""A member as suggestions show them: with the match, and what the two have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from moviesite.ratings.comparison import CLEAR_DIFFERENCE
from recommender.engine.people import match_percent
from recommender.services.changes import Snapshot
from recommender.services.choices import Match
from recommender.services.similarity import matches_with, public_marks, shared_favourites
from recommender.services.users import UserContext

FAVOURITES_SHOWN = 3
SHARED_FOR_CONFIDENCE = 5
WEAKEST_PERCENT = 55
MOSTLY = 2 / 3


@dataclass(frozen=True)
class PersonCard:
    member: Member
    similarity: float
    shared: int
    percent: int | None  # None while there is nothing to judge by
    favourites: list[Film]
    differing: int = 0  # shared films that the two rated clearly differently

    @property
    def is_guess(self) -> bool:
        return self.shared < SHARED_FOR_CONFIDENCE

    @property
    def is_weak(self) -> bool:
        return self.percent is not None and self.percent < WEAKEST_PERCENT

    @property
    def needs_explaining(self) -> bool:
        """The match is good, and yet the films that the two share seem to say otherwise."""
        return self.percent is not None and not self.is_weak and self.differing > MOSTLY * self.shared


def person_cards(user: UserContext, matches: Sequence[Match]) -> list[PersonCard]:
    return cards_from(user, matches, public_marks(user, (match.other_id for match in matches)))


def person_card(user: UserContext, other: Member) -> PersonCard | None:
    """None for a member who stays out of matching or has no public marks."""
    return cards_by_member(user, [other]).get(other.pk)


def cards_by_member(user: UserContext, members: Sequence[Member]) -> dict[int, PersonCard]:
    """Without the user, and without anyone who stays out of matching or has no public marks."""
    theirs = public_marks(user, [member.pk for member in members if member.pk != user.member_id])
    return {card.member.pk: card for card in cards_from(user, matches_with(user, theirs), theirs)}


def cards_from(user: UserContext, matches: Sequence[Match], theirs: Snapshot) -> list[PersonCard]:
    members = by_id(Member, [match.other_id for match in matches])
    favourites = shared_favourites(user, theirs, limit=FAVOURITES_SHOWN)
    films = by_id(Film, {film_id for film_ids in favourites.values() for film_id in film_ids})
    differing = count_differing(user, theirs)
    can_judge = user.trained is not None and user.rating_count > 0
    return [
        PersonCard(
            members[match.other_id],
            match.similarity,
            match.shared,
            match_percent(match.similarity) if can_judge else None,
            [films[film_id] for film_id in favourites.get(match.other_id, []) if film_id in films],
            differing.get(match.other_id, 0),
        )
        for match in matches
        if match.other_id in members
    ]


def count_differing(user: UserContext, theirs: Snapshot) -> dict[int, int]:
    """By member id."""
    own, rated = user.marks.rated(), theirs.marks.rated()
    own_scores = np.zeros(max(own.films.max(initial=0), rated.films.max(initial=0)) + 1, np.int8)
    own_scores[own.films] = own.scores
    ours = own_scores[rated.films]
    differs = (ours > 0) & (np.abs(ours - rated.scores) >= CLEAR_DIFFERENCE)
    counts = np.bincount(rated.rows[differs], minlength=len(rated))
    return dict(zip(theirs.counts.member_ids.tolist(), counts.tolist(), strict=True))
