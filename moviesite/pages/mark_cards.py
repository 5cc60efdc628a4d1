"""Cards that show one member's mark of a film, as a viewer may see it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from django.db.models import prefetch_related_objects

from moviesite.accounts.models import Viewer
from moviesite.catalog.models import Film
from moviesite.conversation.replies import count_replies
from moviesite.db.prepared import Prepared, by_id
from moviesite.pages.cards import Card, cards_for
from moviesite.ratings.diary import DiaryEntry
from moviesite.ratings.history import History
from moviesite.ratings.models import Mark, Review, Tag
from moviesite.ratings.reviews import Reviews, by_mark


@dataclass(kw_only=True)
class MarkCard(Card):
    reviews: Sequence[Review] = ()
    tags: Sequence[str] = ()
    viewing: DiaryEntry | None = None
    votes: Review | None = None  # the card's one review again, with its votes, if it is public

    @classmethod
    def of(cls, card: Card, mark: Mark | None, **details: Any) -> Self:
        return cls(**vars(replace(card, shown_mark=mark)), **details)


tags_of_marks = Prepared(lambda ids: Tag.objects.filter(mark__in=ids).order_by("pk").values_list("mark", "name"))


def plain_cards(viewer: Viewer, marks: Sequence[Mark]) -> list[MarkCard]:
    films, tags = by_id(Film, {mark.film_id for mark in marks}), defaultdict(list)
    for mark in marks:
        mark.film = films.get(mark.film_id) or mark.film
    for mark_id, name in tags_of_marks.rows([mark.pk for mark in marks]):
        tags[mark_id].append(name)
    cards = cards_for(viewer, (mark.film for mark in marks))
    return [MarkCard.of(card, mark, tags=tags[mark.pk]) for card, mark in zip(cards, marks, strict=True)]


def with_reply_counts(viewer: Viewer, cards: list[MarkCard]) -> list[MarkCard]:
    count_replies(viewer, (review for card in cards for review in card.reviews))
    return cards


def mark_cards(viewer: Viewer, history: History, marks: Sequence[Mark]) -> list[MarkCard]:
    """Each with its latest review."""
    cards, reviews = plain_cards(viewer, marks), by_mark(history.reviews, marks)
    for card, mark in zip(cards, marks, strict=True):
        card.reviews = reviews[mark.pk][:1]
    return with_reply_counts(viewer, cards)


def diary_cards(viewer: Viewer, history: History, entries: Sequence[DiaryEntry]) -> list[MarkCard]:
    """Each with the reviews of its viewing. A film's latest viewing also has its tags, and reviews tied to none."""
    marks = [entry.mark for entry in entries]
    cards, reviews = plain_cards(viewer, marks), by_mark(history.reviews, marks)
    for card, entry in zip(cards, entries, strict=True):
        card.viewing = entry
        card.tags = card.tags if entry.date == entry.mark.date else ()
        card.reviews = [one for one in reviews[entry.mark.pk] if (one.viewing or entry.mark.date) == entry.date]
    return with_reply_counts(viewer, cards)


def review_cards(viewer: Viewer, history: History, reviews: Iterable[Review]) -> list[MarkCard]:
    if not (reviews := list(reviews)):
        return []
    prefetch_related_objects(reviews, "film")
    count_replies(viewer, reviews)
    marks = history.marks.in_bulk([review.mark_id for review in reviews])
    votes = {review.pk: review for review in Reviews(viewer).read([review.pk for review in reviews])}
    cards = cards_for(viewer, (review.film for review in reviews))
    return [
        MarkCard.of(card, marks.get(review.mark_id), reviews=[review], votes=votes.get(review.pk))
        for card, review in zip(cards, reviews, strict=True)
    ]
