"""Settles which site a request is for and whom it is from, before anything else reads it."""

import logging
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest

from moviesite.accounts.middleware import Handler

logger = logging.getLogger(__name__)

UNKNOWN_HOST = (
    "This site does not know the host name in the address. Set MOVIESITE_URL to the address that members open."
)
NO_SCHEME = "The proxy sends no X-Forwarded-Proto header, so every page redirects to itself. Have it send one."


def settle_addresses(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            warn_once(UNKNOWN_HOST)
            return HttpResponseBadRequest(f"{UNKNOWN_HOST}\n", content_type="text/plain")
        if settings.PROXIES:
            believe_proxy(request.META)
        return get_response(request)

    return middleware


def believe_proxy(meta: dict[str, str]) -> None:
    if settings.PUBLIC_ADDRESS.host:
        # Some proxies send their target's name, which would end up in links and e-mails.
        meta["HTTP_HOST"] = settings.PUBLIC_ADDRESS.host_and_port
    if forwarded := meta.get("HTTP_X_FORWARDED_FOR"):
        # Each proxy adds whom it heard from. Whatever comes before that, the client wrote.
        with suppress(ValueError):
            meta["REMOTE_ADDR"] = str(ip_address(forwarded.split(",")[-settings.PROXIES :][0].strip()))
        if settings.SECURE_SSL_REDIRECT and "HTTP_X_FORWARDED_PROTO" not in meta:
            warn_once(NO_SCHEME)


@cache
def warn_once(message: str) -> None:
    """Scanners would otherwise fill the log."""
    logger.warning(message)
