"""Django's `{% url %}`, which here remembers the URLs that it has made. Settings load it for every template."""

from contextlib import suppress

from django import template
from django.template import defaulttags
from django.template.base import Parser, Token
from django.urls import NoReverseMatch
from django.utils.html import conditional_escape

from moviesite.web.reversing import url_for

register = template.Library()


@register.tag
def url(parser: Parser, token: Token) -> defaulttags.URLNode:
    usual = defaulttags.url(parser, token)
    return URLNode(usual.view_name, usual.args, usual.kwargs, usual.asvar)


class URLNode(defaulttags.URLNode):
    def render(self, context: template.Context) -> str:
        name, keys = self.view_name.resolve(context), [arg.resolve(context) for arg in self.args]
        # Anything else, such as a namespace or a failure, is left to Django.
        if not self.kwargs and ":" not in name and all(isinstance(key, int | str) for key in keys):
            with suppress(NoReverseMatch):
                found = url_for(name, *keys)
                if not self.asvar:
                    return conditional_escape(found) if context.autoescape else found
                context[self.asvar] = found
                return ""
        return super().render(context)
