from typing import Any

from django import template
from django.template import RequestContext

from moviesite.sources.wikidata.admin import switch_context
from moviesite.sources.wikidata.backlog import films_to_gain
from moviesite.sources.wikidata.pacing import is_on

register = template.Library()
register.simple_tag(is_on, name="wikidata_is_on")


@register.inclusion_tag("admin/wikidata/enrichment/prompt.html", takes_context=True)
def wikidata_prompt(context: RequestContext) -> dict[str, Any]:
    """An admin who has once turned it off is not asked again."""
    switch = switch_context(context.request)
    return switch | films_to_gain() if switch["may_switch"] and not switch["state"].contact else {}
