"""What the pages for browsing share."""

from collections.abc import Sequence

from moviesite.pages.cards import Card, Viewer, cards_by_id
from moviesite.prepared import by_id
from moviesite.ratings.charts import WeeklyPlace, weekly_chart
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import ReferenceScore


def scored_cards(viewer: Viewer, film_ids: Sequence[int]) -> list[Card]:
    """Cards for `parts/score_line.html`, which falls back on a film's reference score."""
    cards, references = cards_by_id(viewer, film_ids), by_id(ReferenceScore, film_ids)
    for card in cards:
        card.reference = references.get(card.film.pk)
    return cards


def shelf(viewer: Viewer, order: str, size: int) -> list[Card]:
    return scored_cards(viewer, Selection(viewer).film_ids(order, size))


class WeeklyCard(Card):
    week: WeeklyPlace


def weekly_cards(viewer: Viewer, limit: int | None = None) -> list[Card]:
    places = {place.film_id: place for place in weekly_chart()[:limit]}
    cards: list[Card] = []
    for rank, plain in enumerate(cards_by_id(viewer, list(places)), 1):
        card = WeeklyCard(**vars(plain))
        card.rank, card.week = rank, places[card.film.pk]
        cards.append(card)
    return cards
