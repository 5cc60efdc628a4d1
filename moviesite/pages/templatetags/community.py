from typing import Any

from django import template
from django.template import RequestContext

from moviesite.accounts.access import anyone_may_sign_up, policy_for
from moviesite.accounts.club import everyone_if_few
from moviesite.accounts.models import AccessPolicy, Member
from moviesite.catalog.models import Film
from moviesite.pages.activity import activities
from moviesite.pages.views.lists import film_section
from moviesite.ratings.feed import feed_among, feed_of
from moviesite.ratings.models import Report
from moviesite.ratings.years import review

register = template.Library()

ENTRIES_AT_HOME, FILMS_EACH_AT_HOME = 3, 2


@register.inclusion_tag("parts/home_activity.html", takes_context=True)
def home_activity(context: RequestContext, member: Member) -> dict[Any, Any]:
    """The whole club's on a small site, and friends' on a large one."""
    everyone = everyone_if_few()
    entries = feed_among(everyone, member, ENTRIES_AT_HOME) if everyone else feed_of(member, ENTRIES_AT_HOME)
    shown = activities(member, entries, films_each=FILMS_EACH_AT_HOME)
    return context.flatten() | {"activities": shown, "whole_club": bool(everyone)}


register.simple_tag(review.year_to_review)
register.simple_tag(review.is_review_season)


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
