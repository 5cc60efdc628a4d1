"""The club's library on pages. Only members learn what it holds, or where."""

from typing import Any

from django import template
from django.template import RequestContext

from moviesite.catalog.models import Film, Holding
from moviesite.pages.cards import cards_by_id
from moviesite.pages.views.jellyfin import FILMS_ASKED_ABOUT
from moviesite.sources.jellyfin.control import films_to_rate
from moviesite.sources.jellyfin.models import Server

register = template.Library()

register.filter("play_url", Film.play_url_for)


@register.inclusion_tag("parts/library_filter.html", takes_context=True)
def library_filter(context: RequestContext, is_on: bool) -> dict[str, bool]:
    """Also without a library while an old link has it on, so that it can be switched off."""
    return {"is_on": is_on, "is_shown": is_on or (context.request.user.is_authenticated and Holding.library_exists())}


@register.simple_tag
def has_jellyfin() -> bool:
    return Server.connected() is not None


@register.inclusion_tag("parts/just_finished.html", takes_context=True)
def just_finished(context: RequestContext) -> dict[Any, Any]:
    member = context.request.user
    film_ids = films_to_rate(member, FILMS_ASKED_ABOUT) if member.is_authenticated else []
    return context.flatten() | {"cards": cards_by_id(member, film_ids) if film_ids else []}
