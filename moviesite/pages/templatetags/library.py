"""The club's library on pages. Only members learn what it holds, or where."""

from typing import Any

from django import template
from django.db.models import Count, Q
from django.template import RequestContext

from moviesite.catalog.models import Film, Holding
from moviesite.pages.cards import cards_by_id
from moviesite.pages.views.jellyfin import FILMS_ASKED_ABOUT
from moviesite.sources.jellyfin.control import films_to_rate
from moviesite.sources.jellyfin.forms import ServerForm
from moviesite.sources.jellyfin.models import Item, Link, Server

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


@register.inclusion_tag("setup/jellyfin.html")
def jellyfin_section(form: ServerForm | None = None, error: str = "") -> dict[str, Any]:
    server = Server.objects.first()
    stored = {"url": server.url, "public_url": server.public_url} if server else {}
    section = {"server": server, "form": form or ServerForm(initial=stored), "error": error}
    if server is None:
        return section
    left_out = Q(outcome__in=Item.LEFT_OUT)
    doubtful = ~left_out & ~Q(outcome=Item.Outcome.MATCHED)
    counts = Item.objects.aggregate(left_out=Count("pk", filter=left_out), doubtful=Count("pk", filter=doubtful))
    return section | counts | {"held": Film.objects.in_library().count(), "linked": Link.objects.count()}
