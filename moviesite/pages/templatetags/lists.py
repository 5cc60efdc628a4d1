from django import template

from moviesite.catalog.models import Film

register = template.Library()


@register.simple_tag
def film_lists(film: Film) -> str:
    return ""
