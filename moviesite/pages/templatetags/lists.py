from typing import Any

from django import template
from django.template import RequestContext

from moviesite.catalog.models import Film
from moviesite.pages.views.lists import film_section

register = template.Library()


@register.inclusion_tag("parts/film_lists.html", takes_context=True)
def film_lists(context: RequestContext, film: Film) -> dict[str, Any]:
    viewer = context.request.user
    return film_section(viewer, film) | {"user": viewer}
