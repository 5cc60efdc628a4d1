"""`{% kept name=value ... %}...{% endkept %}` draws its content once for each language and set of values.

The content sees those values and nothing else, so it cannot be out of date or another reader's. A model's instance
counts by its own fields: the content must not follow its relations, or depend on the time or the time zone.
"""

from collections.abc import Callable, Hashable
from functools import cache
from operator import attrgetter
from typing import Any

from django import template
from django.db.models import Model
from django.template.base import FilterExpression, NodeList, Parser, Token, token_kwargs
from django.urls import get_script_prefix
from django.utils.translation import get_language

register = template.Library()

MOST_KEPT = 2000  # for each use of the tag


class KeptNode(template.Node):
    def __init__(self, given: dict[str, FilterExpression], nodelist: NodeList) -> None:
        self.given, self.nodelist = given, nodelist
        self.drawn: dict[Hashable, str] = {}

    def render(self, context: template.Context) -> str:
        values = {name: expression.resolve(context) for name, expression in self.given.items()}
        key = get_language(), get_script_prefix(), *map(key_of, values.values())
        if (drawn := self.drawn.get(key)) is None:
            if len(self.drawn) >= MOST_KEPT:
                self.drawn.clear()
            alone = context.new(values)
            vars(alone).pop("request", None)
            drawn = self.drawn[key] = self.nodelist.render(alone)
        return drawn


def key_of(value: Any) -> tuple[type, Any]:
    """With its type, since text that is marked as safe equals the same text that is not."""
    if isinstance(value, Model):
        return type(value), fields_of(type(value))(value)
    return type(value), value


@cache
def fields_of(model: type[Model]) -> Callable[[Model], Hashable]:
    return attrgetter(*(field.attname for field in model._meta.concrete_fields))


@register.tag
def kept(parser: Parser, token: Token) -> KeptNode:
    bits = token.split_contents()[1:]
    given = token_kwargs(bits, parser)
    if bits:
        raise template.TemplateSyntaxError(f"`kept` takes only name=value, not {bits[0]!r}.")
    nodelist = parser.parse(["endkept"])
    parser.delete_first_token()
    return KeptNode(given, nodelist)
