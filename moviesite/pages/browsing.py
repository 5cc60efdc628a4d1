"""What the pages for browsing share."""

from collections.abc import Sequence

from moviesite.accounts.models import Viewer
from moviesite.db.prepared import by_id
from moviesite.pages.cards import Card, cards_by_id
from moviesite.ratings.charts import WeeklyPlace, weekly_chart
from moviesite.ratings.explore import Selection
from moviesite.ratings.models import ReferenceScore
from recommender.services.dismissals import hidden_films_of


def scored_cards(viewer: Viewer, film_ids: Sequence[int]) -> list[Card]:
    """Cards for `parts/score_line.html`, which falls back on a film's reference score."""
    cards, references = cards_by_id(viewer, film_ids), by_id(ReferenceScore, film_ids)
    for card in cards:
        card.reference = references.get(card.film.pk)
    return cards


def shelf(viewer: Viewer, order: str, size: int) -> list[Card]:
    """A shelf offers films, so it leaves out those that the viewer has said are not for them."""
    hidden = hidden_films_of(viewer)
    film_ids = Selection(viewer).film_ids(order, size + len(hidden))
    return scored_cards(viewer, [film_id for film_id in film_ids if film_id not in hidden][:size])


class WeeklyCard(Card):
    week: WeeklyPlace


def weekly_shelf(viewer: Viewer, size: int) -> list[Card]:
    hidden = hidden_films_of(viewer)
    return [card for card in weekly_cards(viewer) if card.film.pk not in hidden][:size]


def weekly_cards(viewer: Viewer) -> list[Card]:
    places = {place.film_id: place for place in weekly_chart()}
    cards: list[Card] = []
    for rank, plain in enumerate(cards_by_id(viewer, list(places)), 1):
        card = WeeklyCard(**vars(plain))
        card.rank, card.week = rank, places[card.film.pk]
        cards.append(card)
    return cards
