from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from moviesite.accounts.models import Member


class SiteRequest(HttpRequest):
    htmx: HtmxDetails


class MemberRequest(SiteRequest):
    """A request behind `login_required`."""

    user: Member


def is_production(request: HttpRequest) -> bool:
    """Whether the request came through `moviesite.wsgi`, and not from the demo or the development server."""
    return "moviesite.production" in request.META
