"""The tags in a page's head that other programs read: Open Graph, and where the feeds are."""

from typing import Any

from django import template
from django.http import HttpRequest
from django.template import Context
from django.urls import reverse
from django.utils.translation import gettext as _

from moviesite.accounts.access import policy_for
from moviesite.accounts.feed_keys import feed_key_of, feed_query
from moviesite.accounts.requests import link_to
from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.catalog.posters.storage import seconds_left
from moviesite.pages.previews import preview_of

register = template.Library()


@register.inclusion_tag("parts/sharing.html", takes_context=True)
def sharing_tags(context: Context) -> dict[str, Any]:
    request = context.get("request")
    if request is None or request.resolver_match is None:
        return {}
    view_name, page = request.resolver_match.view_name, context.flatten()
    tags: dict[str, Any] = {"feeds": feed_links(request, view_name, page)}
    if (preview := preview_of(view_name, page)) and policy_for(request).visitors_may_read:
        tags |= {"preview": preview, "url": link_to(request, request.path)}
        if preview.film and seconds_left(preview.film.poster):
            tags["image"] = link_to(request, reverse("poster", args=[preview.film.poster, max(WIDTHS)]))
    return tags


def feed_links(request: HttpRequest, view_name: str, page: dict[Any, Any]) -> list[tuple[str, str]]:
    """On a members-only site they carry the reader's own key, and there are none until the reader has made one."""
    match view_name, page:
        case "home" | "club_feed", _:
            feeds = {_("Reviews"): reverse("reviews_atom"), _("Screenings"): reverse("screenings_atom")}
        case "screenings" | "past_screenings", _:
            feeds = {_("Screenings"): reverse("screenings_atom")}
        case "member" | "member_reviews", {"member": member, "history": _history}:
            feeds = {f"{member} · {_('Reviews')}": reverse("member_reviews_atom", args=[member.username])}
        case _:
            return []
    query = ""
    if not policy_for(request).visitors_may_read:
        if not (request.user.is_authenticated and (key := feed_key_of(request.user))):
            return []
        query = f"?{feed_query(key)}"
    return [(title, path + query) for title, path in feeds.items()]
