from typing import Any

from django import template

from moviesite.catalog.models import Film

register = template.Library()


@register.inclusion_tag("parts/reference_note.html")
def reference_note(film: Film) -> dict[str, Any]:
    return {"reference": getattr(film, "reference_score", None)}
