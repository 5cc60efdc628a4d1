"""The parts of pages that are rendered most often. They are Jinja templates, which take a fifth of the time.

Django's templates show one with `{% fragment "name" key=value %}`. It sees only those values, and escapes them all.
`makemessages` finds `_("...")` in a block tag or at the start of a variable. Words with a plural come from a filter.
"""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Any

from django import template
from django.conf import settings
from django.template import RequestContext
from django.template.defaultfilters import floatformat
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context

from moviesite.pages.cards import Card
from moviesite.pages.stars import widgets_for
from moviesite.pages.templatetags import site
from moviesite.web.reversing import url_for
from recommender.services.people import PersonCard

register = template.Library()

TENTH = Decimal("0.1")


@register.simple_tag(takes_context=True)
def fragment(context: template.Context, name: str, **values: Any) -> SafeString:
    return SafeString(environment().get_template(f"{name}.html").render(values, csrf_token=context.get("csrf_token")))


@register.simple_tag
def call_macro(name: str, *values: Any) -> SafeString:
    """One of `fragments/macros.html`."""
    return SafeString(getattr(environment().get_template("macros.html").module, name)(*values))


@register.simple_tag(takes_context=True)
def card_list(context: RequestContext) -> SafeString:
    """See `parts/cards.html`."""
    line = context.get("line")
    return fragment(
        context,
        "cards",
        cards=context.get("cards") or (),
        layout=context.get("layout", ""),
        widget=widgets_for(context.request, context.get("extra") or "", str(context["csrf_token"])),
        line=line and for_each_card(context, line),
        working=for_each_card(context, "parts/working.html"),
    )


def for_each_card(context: RequestContext, name: str) -> Callable[..., str]:
    """As `{% include name %}` would render it, with all that the page knows."""

    def render(card: Card, **values: Any) -> str:
        assert context.template
        included = context.template.engine.get_template(name)
        with context.push(values, card=card, film=card.film, mark=card.mark):
            return SafeString(included.render(context))

    return render


@register.filter
def tenths(number: float) -> str:
    """As `floatformat:1`. Python's own formats would round 7.25 down."""
    return str(Decimal(str(number)).quantize(TENTH, ROUND_HALF_UP))


def ratings(count: int) -> str:
    return ngettext("%(count)s rating", "%(count)s ratings", count) % {"count": count}


def too_few_ratings(count: int) -> str:
    words = ngettext("%(count)s rating: too few for a score", "%(count)s ratings: too few for a score", count)
    return words % {"count": count}


def films_in_common(count: int) -> str:
    return ngettext("%(count)s film in common", "%(count)s films in common", count) % {"count": count}


def percent_match(person: PersonCard) -> str:
    words = _("about %(percent)s%% match") if person.is_guess else _("%(percent)s%% match")
    return words % {"percent": person.percent}


def as_filter(function: Callable[..., str]) -> Callable[..., str]:
    """Unless a filter takes the context, Jinja works out `0|stars` as it compiles, in the first reader's language."""
    return pass_context(lambda _context, *values: function(*values))


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(settings.ASSETS_DIR / "templates" / "fragments"),
        autoescape=True,
        auto_reload=settings.DEBUG,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared = site.avatar, site.name_link, site.poster, site.stars, site.url_to
    words = films_in_common, floatformat, percent_match, ratings, tenths, too_few_ratings
    jinja.filters |= {function.__name__: as_filter(function) for function in (*shared, *words)}
    jinja.globals = {"_": _, "url": url_for}
    return jinja
