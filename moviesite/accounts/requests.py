from django.conf import settings
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from moviesite.accounts.models import Member


class SiteRequest(HttpRequest):
    htmx: HtmxDetails


class MemberRequest(SiteRequest):
    """A request behind `login_required`."""

    user: Member


def link_to(request: HttpRequest, path: str) -> str:
    """For handing to someone else, even if this request came by localhost."""
    return request.build_absolute_uri(settings.PUBLIC_URL + path)


def is_production(request: HttpRequest) -> bool:
    """Whether the request came through `moviesite.wsgi`, and not from the demo or the development server."""
    return "moviesite.production" in request.META
