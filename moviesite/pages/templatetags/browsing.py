from collections.abc import Iterable

from django import template

from moviesite.pages.cards import Card

register = template.Library()


@register.filter
def shows_reference(cards: Iterable[Card]) -> bool:
    """Whether any of these `scored_cards` has a reference score in place of a site score."""
    references = (card.reference for card in cards if not (card.score and card.score.is_shown))
    return any(reference and reference.is_shown for reference in references)
