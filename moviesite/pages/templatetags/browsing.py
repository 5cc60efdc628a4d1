from collections.abc import Iterable
from typing import Any

from django import template

from moviesite.catalog.models import Film
from moviesite.pages.cards import Card

register = template.Library()


@register.inclusion_tag("parts/reference_note.html")
def reference_note(film: Film) -> dict[str, Any]:
    return {"reference": getattr(film, "reference_score", None)}


@register.filter
def shows_reference(cards: Iterable[Card]) -> bool:
    """Whether any of these `scored_cards` has a reference score in place of a site score."""
    references = (
        getattr(card.film, "reference_score", None) for card in cards if not (card.score and card.score.is_shown)
    )
    return any(reference and reference.is_shown for reference in references)
