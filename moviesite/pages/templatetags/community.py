from django import template

register = template.Library()


@register.simple_tag
def friends_activity() -> str:
    return ""


@register.simple_tag
def signup_is_open() -> bool:
    return True
