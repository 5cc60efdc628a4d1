"""An entry of the feed as pages show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from moviesite.accounts.models import Member
from moviesite.conversation.replies import count_replies
from moviesite.pages.cards import cards_for
from moviesite.pages.mark_cards import MarkCard
from moviesite.ratings.feed import Entry, marks_of
from moviesite.ratings.models import Mark, Review
from moviesite.ratings.reviews import by_mark


@dataclass(frozen=True)
class Activity:
    entry: Entry
    member: Member
    cards: list[MarkCard]

    @property
    def more(self) -> int:
        return self.entry.count - len(self.cards)


def activities(viewer: Member, entries: Sequence[Entry], *, films_each: int) -> list[Activity]:
    if not (shown := marks_of(entries, each=films_each)):
        return []
    films = {mark.film for marks in shown.values() for mark in marks}
    cards = {card.film: card for card in cards_for(viewer, films)}
    reviews = by_mark(Review.objects.public(), (mark for marks in shown.values() for mark in marks))
    count_replies(viewer, (latest for latest, *_earlier in reviews.values()))

    def card_of(mark: Mark) -> MarkCard:
        return MarkCard.of(cards[mark.film], mark, reviews=reviews[mark.pk][:1])

    return [Activity(entry, marks[0].member, list(map(card_of, marks))) for entry, marks in shown.items()]
