"""What the pages for browsing share."""

from collections.abc import Sequence

from moviesite.catalog.models import Film
from moviesite.pages.cards import Card, Viewer, cards_for
from moviesite.ratings.charts import WeeklyPlace, weekly_chart
from moviesite.ratings.explore import Selection


def scored_cards(viewer: Viewer, film_ids: Sequence[int]) -> list[Card]:
    """Cards for `parts/score_line.html`, which falls back on a film's reference score."""
    films = Film.objects.select_related("reference_score").in_bulk(film_ids)
    return cards_for(viewer, (films[film_id] for film_id in film_ids if film_id in films))


def shelf(viewer: Viewer, order: str, size: int) -> list[Card]:
    return scored_cards(viewer, Selection(viewer).film_ids(order, size))


class WeeklyCard(Card):
    week: WeeklyPlace


def weekly_cards(viewer: Viewer, limit: int | None = None) -> list[Card]:
    places = {place.film_id: place for place in weekly_chart()[:limit]}
    cards: list[Card] = []
    for rank, plain in enumerate(scored_cards(viewer, list(places)), 1):
        card = WeeklyCard(**vars(plain))
        card.rank, card.week = rank, places[card.film.pk]
        cards.append(card)
    return cards
