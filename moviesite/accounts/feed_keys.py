"""The secret in a member's feed addresses, with which a calendar or a feed reader reads the site as that member.

It travels as the parameter `key`, which config/logs.py hides. A feed's view belongs in `access.OPEN_TO_VISITORS`, and
is wrapped in `opened_by_feed_key`.
"""

import re
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation
from django.utils.cache import add_never_cache_headers

from moviesite.accounts.access import policy_for
from moviesite.accounts.models import FeedKey, Member
from moviesite.accounts.requests import is_production, link_to

View = Callable[..., HttpResponse]

SECRET_BYTES = 20
SECRET = re.compile(f"[0-9a-f]{{{2 * SECRET_BYTES}}}")


def feed_key_of(member: Member) -> str | None:
    return FeedKey.objects.filter(member=member).values_list("secret", flat=True).first()


def renew_feed_key(member: Member) -> str:
    """Addresses with an earlier key stop working."""
    secret = secrets.token_hex(SECRET_BYTES)
    FeedKey.objects.update_or_create(member=member, defaults={"secret": secret})
    return secret


def revoke_feed_key(member: Member) -> None:
    FeedKey.objects.filter(member=member).delete()


def feed_query(key: str) -> str:
    """It names the language, since a calendar's server does not know which one its user reads."""
    return urlencode({"language": translation.get_language(), "key": key})


def feed_address(request: HttpRequest, view_name: str, key: str) -> str:
    return link_to(request, f"{reverse(view_name)}?{feed_query(key)}")


def key_holder(request: HttpRequest) -> Member:
    """A wrong key is refused even on an open site, so that a feed never turns into the visitors' one unnoticed."""
    key = request.GET["key"]
    member = Member.objects.filter(feed_key__secret=key, is_active=True).first() if SECRET.fullmatch(key) else None
    if member is None or (member.is_simulated and is_production(request)):
        raise Http404
    return member


def opened_by_feed_key(view: View) -> View:
    """The view finds the key's member in `request.user`. Without a key it is a page like any other."""

    @wraps(view)
    def feed(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "key" not in request.GET:
            may_read = request.user.is_authenticated or policy_for(request).visitors_may_read
            return view(request, *args, **kwargs) if may_read else redirect_to_login(request.get_full_path())
        request.user = member = key_holder(request)
        language = member.language or request.GET.get("language")
        with translation.override(language if language in dict(settings.LANGUAGES) else translation.get_language()):
            response = view(request, *args, **kwargs)
        add_never_cache_headers(response)
        return response

    return feed
