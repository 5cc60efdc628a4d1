from django import template
from django.conf import settings

from moviesite.sources.tmdb import display

register = template.Library()

register.filter("tmdb_summary", display.summary)


@register.inclusion_tag("parts/tmdb_notice.html")
def tmdb_notice() -> dict[str, bool]:
    """On every page while there is a key, since the search box can bring a poster to any of them."""
    return {"in_use": True, "has_logo": bool(display.logo_file())} if settings.TMDB_KEY else {}
