from collections.abc import Callable
from functools import cache
from urllib.parse import unquote
from zoneinfo import available_timezones

from django.contrib.auth import logout
from django.contrib.auth.middleware import get_user
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation

from moviesite.accounts.requests import is_production

Handler = Callable[[HttpRequest], HttpResponse]

time_zones = cache(available_timezones)


def keep_out_demo_accounts(get_response: Handler) -> Handler:
    """End a session that began in the demo, once the same site is served for real."""

    def middleware(request: HttpRequest) -> HttpResponse:
        # In place of Django's lazy stand-in, which is slow each of the hundred times that a page asks it something.
        request.user = get_user(request)
        if is_production(request) and request.user.is_authenticated and request.user.is_simulated:
            logout(request)
        return get_response(request)

    return middleware


def use_member_locale(get_response: Handler) -> Handler:
    """A member's own language and time zone come before their browser's."""

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = unquote(request.COOKIES.get("time_zone", ""))
        if request.user.is_authenticated:
            zone = request.user.time_zone or zone
            if request.user.language:
                translation.activate(request.user.language)
        with timezone.override(zone if zone in time_zones() else None):
            return get_response(request)

    return middleware


def read_blocks_once(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method != "GET" or not request.user.is_authenticated:
            return get_response(request)
        with request.user.blocks_read_once():
            return get_response(request)

    return middleware
