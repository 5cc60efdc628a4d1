"""An entry of the feed as pages show it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from moviesite.accounts.models import Member
from moviesite.pages.cards import Card, cards_for
from moviesite.ratings.feed import Entry, marks_of


@dataclass(frozen=True)
class Activity:
    entry: Entry
    member: Member
    cards: list[Card]

    @property
    def more(self) -> int:
        return self.entry.count - len(self.cards)


def activities(viewer: Member, entries: Sequence[Entry], *, films_each: int) -> list[Activity]:
    shown = marks_of(entries, each=films_each)
    films = {mark.film for marks in shown.values() for mark in marks}
    cards = {card.film: card for card in cards_for(viewer, films)}
    return [
        Activity(entry, marks[0].member, [replace(cards[mark.film], shown_mark=mark) for mark in marks])
        for entry, marks in shown.items()
    ]
