from typing import Any

from django import template
from django.template import RequestContext

from moviesite.accounts.access import anyone_may_sign_up, policy_for
from moviesite.accounts.models import AccessPolicy
from moviesite.catalog.models import Film
from moviesite.pages.activity import activities
from moviesite.pages.views.lists import film_section
from moviesite.ratings.feed import feed_of
from moviesite.ratings.models import Report

register = template.Library()

ENTRIES_AT_HOME, FILMS_EACH_AT_HOME = 3, 2


@register.inclusion_tag("parts/friends_activity.html", takes_context=True)
def friends_activity(context: RequestContext) -> dict[Any, Any]:
    member, shown = context.request.user, []
    if member.is_authenticated:
        shown = activities(member, feed_of(member, ENTRIES_AT_HOME), films_each=FILMS_EACH_AT_HOME)
    return context.flatten() | {"activities": shown}


@register.simple_tag(takes_context=True)
def signup_is_open(context: RequestContext) -> bool:
    return anyone_may_sign_up(context.request)


@register.simple_tag(takes_context=True)
def signup_needs_invitation(context: RequestContext) -> bool:
    return policy_for(context.request).sign_up == AccessPolicy.SignUp.INVITED


@register.simple_tag
def reports_waiting() -> int:
    return Report.objects.for_admins().waiting().count()


@register.inclusion_tag("parts/film_lists.html", takes_context=True)
def film_lists(context: RequestContext, film: Film) -> dict[str, Any]:
    viewer = context.request.user
    return film_section(viewer, film) | {"user": viewer}
