from typing import Any

from django import template
from django.template import RequestContext

from moviesite.accounts.models import Member
from moviesite.ratings import shared_lists
from moviesite.ratings.lists import MAX_LISTS, summaries
from moviesite.ratings.models import FilmList

register = template.Library()

PINNED_AT_HOME = 3


@register.inclusion_tag("parts/pinned_lists.html", takes_context=True)
def pinned_lists(context: RequestContext) -> dict[str, Any]:
    pinned = shared_lists.pinned_lists(context.request.user, PINNED_AT_HOME)
    return {"summaries": summaries(pinned)}


@register.simple_tag
def lists_helped_with(member: Member) -> list[FilmList]:
    """For the member's own eyes."""
    found = FilmList.objects.visible_to(member).filter(pk__in=shared_lists.helped_with(member))
    return list(found.latest_first().select_related("member")[:MAX_LISTS])
