"""共同的喜好: two members' ratings side by side, as one of them may see them."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.functional import cached_property

LOVED = 8
CLEAR_DIFFERENCE = 3


class Pair(NamedTuple):
    film_id: int
    mine: int
    theirs: int


@dataclass(frozen=True)
class Comparison:
    """Scores by film id. A film that is watched but not rated has 0."""

    mine: dict[int, int]
    theirs: dict[int, int]
    not_for_me: Set[int] = frozenset()

    @cached_property
    def shared(self) -> list[Pair]:
        both = sorted(self.mine.keys() & self.theirs.keys())
        return [
            Pair(film, self.mine[film], self.theirs[film]) for film in both if self.mine[film] and self.theirs[film]
        ]

    def both_love(self) -> list[Pair]:
        loved = [pair for pair in self.shared if min(pair.mine, pair.theirs) >= LOVED]
        return sorted(loved, key=lambda pair: -pair.mine - pair.theirs)

    def differences(self) -> list[Pair]:
        differing = [pair for pair in self.shared if abs(pair.mine - pair.theirs) >= CLEAR_DIFFERENCE]
        return sorted(differing, key=lambda pair: -abs(pair.mine - pair.theirs))

    def their_unseen_favourites(self) -> list[int]:
        passed = self.mine.keys() | self.not_for_me
        unseen = [film for film, score in self.theirs.items() if score >= LOVED and film not in passed]
        return sorted(unseen, key=lambda film: -self.theirs[film])

    def counts(self) -> Counter[tuple[int, int]]:
        """How many films got each pair of scores."""
        return Counter((pair.mine, pair.theirs) for pair in self.shared)
