"""Checks the host and takes the client's IP address from the proxy's headers, before other middleware reads them."""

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


def apply_proxy_headers(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            warn_once(UNKNOWN_HOST)
            return HttpResponseBadRequest(f"{UNKNOWN_HOST}\n", content_type="text/plain")
        if settings.PROXIES:
            trust_proxy(request.META)
        return get_response(request)

    return middleware


def trust_proxy(meta: dict[str, str]) -> None:
    if settings.SITE_URL.host:
        # Some proxies send their target's name, which would end up in links and e-mails.
        meta["HTTP_HOST"] = settings.SITE_URL.host_and_port
    if forwarded := meta.get("HTTP_X_FORWARDED_FOR"):
        # Each proxy appends its client's IP address. Earlier entries come from the client, and may be forged.
        with suppress(ValueError):
            meta["REMOTE_ADDR"] = str(ip_address(forwarded.split(",")[-settings.PROXIES :][0].strip()))
        if settings.SECURE_SSL_REDIRECT and "HTTP_X_FORWARDED_PROTO" not in meta:
            warn_once(NO_SCHEME)


@cache
def warn_once(message: str) -> None:
    """Scanners would otherwise fill the log."""
    logger.warning(message)
