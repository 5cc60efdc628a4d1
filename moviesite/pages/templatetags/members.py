from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from moviesite.pages.templatetags.site import current

register = template.Library()


@register.simple_tag(takes_context=True)
def member_tab(context: RequestContext, name: str, label: str, count: int = 0) -> SafeString:
    is_here = getattr(context.request.resolver_match, "url_name", "") == name
    address = reverse(name, args=[context["member"].username])
    return format_html(
        '<a href="{}" aria-current="{}">{} <small>{}</small></a>', address, current(is_here), label, count or ""
    )
