"""`{% once key=value %}…{% endonce %}`, for the parts of the frame that are the same on every page.

The contents are rendered once for each language and each set of values. They see those values and nothing else, so
they cannot hold anything of a member's. Keep out tags that read the database or the clock.
"""

from functools import lru_cache

from django import template
from django.template.base import FilterExpression, Parser, Token, token_kwargs
from django.urls import get_script_prefix
from django.utils.translation import get_language

register = template.Library()


@register.tag
def once(parser: Parser, token: Token) -> "OnceNode":
    values = token_kwargs(token.split_contents()[1:], parser)
    contents = parser.parse(["endonce"])
    parser.delete_first_token()
    return OnceNode(contents, values)


class OnceNode(template.Node):
    def __init__(self, contents: template.NodeList, values: dict[str, FilterExpression]) -> None:
        self.contents, self.values = contents, values
        self.rendered = lru_cache(256)(self.render_alone)

    def render(self, context: template.Context) -> str:
        assert context.template
        values = tuple(str(value.resolve(context)) for value in self.values.values())
        return self.rendered(context.template.engine, get_language(), get_script_prefix(), values)

    def render_alone(self, engine: template.Engine, language: str, script_prefix: str, values: tuple[str, ...]) -> str:
        alone = engine.from_string("")
        alone.nodelist = self.contents
        return alone.render(template.Context(dict(zip(self.values, values, strict=True))))
