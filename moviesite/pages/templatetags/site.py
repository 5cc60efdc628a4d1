import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.conf import settings
from django.template import RequestContext
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from moviesite.accounts import site_name as naming
from moviesite.accounts.avatars import LARGE, SMALL, avatar_url
from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.catalog.names import is_chinese
from moviesite.catalog.posters.markup import picture_tag
from moviesite.catalog.posters.storage import seconds_left
from moviesite.pages import stars as star_words
from moviesite.pages.cards import Card
from moviesite.pages.regions import Regions
from moviesite.ratings.models import Mark
from moviesite.web.markup import fill_html
from moviesite.web.reversing import url_for

register = template.Library()

HUES, MOTIFS = 16, 8
LONGEST_UPRIGHT_TITLE = 6


@register.simple_tag(takes_context=True)
def site_name(context: template.Context) -> str:
    """Read once for each request. An error page has no request."""
    if (request := getattr(context, "request", None)) is None:
        return naming.last_known_site_name()
    if "site_name" not in vars(request):
        request.site_name = naming.site_name()
    return str(request.site_name)


@register.simple_tag
def sends_email() -> bool:
    return bool(settings.SENDS_EMAIL)


@register.simple_tag(takes_context=True)
def live(context: RequestContext, name: str, **query: Any) -> SafeString:
    """A region that is rendered again whenever the member marks a film."""
    given = urlencode({key: value for key, value in query.items() if value})
    url = f"{name}?{given}" if given else name
    regions = Regions.of(context.request)
    regions.csrf_token = context["csrf_token"]
    content = regions.render(url)
    return fill_html('<div class="live-{}" data-live="{}">{}</div>', name, url, content)


@register.simple_tag(takes_context=True)
def star_widget(context: RequestContext, film: Film, mark: Mark | None, extra: str = "") -> SafeString:
    return star_words.widgets_for(context.request, extra, str(context["csrf_token"]))(film, mark or None)


register.filter(star_words.verdict)


@register.filter
def stars(half_stars: float) -> SafeString:
    """Stars to look at, to the nearest half."""
    score = int(half_stars + 0.5)
    return fill_html('<span class="stars s{}" role="img" aria-label="{}"></span>', score, star_words.stars_text(score))


@register.filter
def url_to(key: int | str, name: str) -> str:
    return url_for(name, key)


@register.filter
def doubled(whole_stars: float) -> float:
    return 2 * whole_stars


@register.filter
def poster(film: Film) -> SafeString:
    """The picture, or else a typographic poster. The title is beside it, so a screen reader skips it."""
    if seconds_left(film.poster):
        return fill_html('<span class="poster pictured" aria-hidden="true">{}</span>', picture_tag(film.poster))
    title, seed = film.title, zlib.crc32(f"{film.pk}".encode())
    if is_chinese(title):
        setting = "upright" if len(title) <= LONGEST_UPRIGHT_TITLE and title.isalpha() else "small"
    else:
        longest_word = max(map(len, title.split()), default=0)
        setting = "large" if len(title) <= 16 and longest_word <= 7 else "small"
        setting = "tiny" if len(title) > 40 or longest_word > 9 else setting
    return fill_html(
        '<span class="poster hue{} motif{} {}" data-title="{}" data-year="{}" aria-hidden="true"></span>',
        seed % HUES,
        seed // HUES % MOTIFS,
        setting,
        title,
        film.year or "",
    )


@register.filter
def avatar(member: Member, size: str = "small") -> SafeString:
    """The picture, or else an initial. The name is beside it, so a screen reader skips it."""
    if member.avatar:
        url = avatar_url(member, LARGE if size == "large" else SMALL)
        return fill_html('<img class="avatar" src="{}" width="40" height="40" loading="lazy" alt="">', url)
    name = str(member)
    return fill_html(
        '<span class="avatar hue{}" data-initial="{}" aria-hidden="true"></span>',
        zlib.crc32(member.username.encode()) % HUES,
        name[-1] if is_chinese(name[-1]) else name[0].upper(),
    )


@register.filter
def name_link(member: Member) -> SafeString:
    link = fill_html('<a href="{}">{}</a>', member.get_absolute_url(), member)
    return fill_html('{} <span class="label">{}</span>', link, _("simulated")) if member.is_simulated else link


@register.filter
def for_member(by_id: Mapping[int, Any] | None, member: Member) -> Any:
    return by_id.get(member.pk) if by_id else None


@register.filter
def from_json(text: str) -> Any:
    return json.loads(text or "{}")


@register.simple_tag
def section_link(name: str, label: str, here: str) -> SafeString:
    return fill_html('<a href="{}" aria-current="{}">{}</a>', url_for(name), current(name == here), label)


@register.simple_tag(takes_context=True)
def choice_link(context: RequestContext, label: object, name: str, value: object, chosen: object) -> SafeString:
    """A tab or a filter: this page from its start, with one parameter changed."""
    query = context.request.GET.copy()
    for dropped in (name, "page"):
        query.pop(dropped, None)
    if value:
        query[name] = str(value)
    is_chosen = (value or None) == (chosen or None)
    return fill_html('<a href="?{}" aria-current="{}">{}</a>', query.urlencode(), current(is_chosen), label)


def current(is_current: bool) -> str:
    return "page" if is_current else "false"


@register.filter
def shows_reference(cards: Iterable[Card]) -> bool:
    """Whether any of these `scored_cards` has a reference score in place of a site score."""
    references = (card.reference for card in cards if not (card.score and card.score.is_shown))
    return any(reference and reference.is_shown for reference in references)


@register.simple_tag(takes_context=True)
def member_tab(context: RequestContext, name: str, label: str, count: int = 0) -> SafeString:
    is_here = getattr(context.request.resolver_match, "url_name", "") == name
    url = url_for(name, context["member"].username)
    return fill_html(
        '<a href="{}" aria-current="{}">{} <small>{}</small></a>', url, current(is_here), label, count or ""
    )
