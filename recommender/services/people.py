"""A member as suggestions show them: with the match, and what the two have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.prepared import by_id
from recommender.engine.people import match_percent
from recommender.services.changes import Snapshot
from recommender.services.choices import Match
from recommender.services.similarity import matches_with, public_marks, shared_favourites
from recommender.services.users import UserContext

FAVOURITES_SHOWN = 3
SHARED_FOR_CONFIDENCE = 5


@dataclass(frozen=True)
class PersonCard:
    member: Member
    similarity: float
    shared: int
    percent: int | None  # None while there is nothing to judge by
    favourites: list[Film]

    @property
    def is_guess(self) -> bool:
        return self.shared < SHARED_FOR_CONFIDENCE


def person_cards(user: UserContext, matches: Sequence[Match]) -> list[PersonCard]:
    return cards_from(user, matches, public_marks(user, (match.other_id for match in matches)))


def person_card(user: UserContext, other: Member) -> PersonCard | None:
    """None for a member who stays out of matching or has no public marks."""
    theirs = public_marks(user, [other.pk])
    return next(iter(cards_from(user, matches_with(user, theirs), theirs)), None)


def cards_from(user: UserContext, matches: Sequence[Match], theirs: Snapshot) -> list[PersonCard]:
    members = by_id(Member, [match.other_id for match in matches])
    favourites = shared_favourites(user, theirs, limit=FAVOURITES_SHOWN)
    films = by_id(Film, {film_id for film_ids in favourites.values() for film_id in film_ids})
    can_judge = user.trained is not None and user.rating_count > 0
    return [
        PersonCard(
            members[match.other_id],
            match.similarity,
            match.shared,
            match_percent(match.similarity) if can_judge else None,
            [films[film_id] for film_id in favourites.get(match.other_id, []) if film_id in films],
        )
        for match in matches
        if match.other_id in members
    ]
