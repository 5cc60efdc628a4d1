"""Refuses requests that are too large or too frequent, and answers 503 when the disk or the database fails."""

import logging
from wsgiref.types import WSGIEnvironment

from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.wsgi import WSGIRequest
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from moviesite.accounts.middleware import Handler
from moviesite.accounts.sessions import SessionStore
from moviesite.core.outages import describe_outage
from moviesite.imports.histories.files import MAX_FILE_BYTES
from moviesite.web.limits import SAFE_METHODS, RateLimitError, count_upload, count_write, who_asks
from moviesite.web.turns import BusyError, attempt_of, turn_if_slow

logger = logging.getLogger(__name__)

MEGABYTE = 2**20
LARGEST_DATA_SET = 1024 * MEGABYTE


class Guard:
    """It runs before the CSRF check, which is the first to read a request's body."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method in SAFE_METHODS:
            try:
                with turn_if_slow(request):
                    return self.get_response(request)
            except BusyError as error:
                return refusal_for_now(request, error)
        if "Transfer-Encoding" in request.headers:  # Django would take the body to be empty.
            return refusal(request, 411, _("The request must state its length."))
        if is_too_large(request):
            message = _("That is too large. The limit is %(size)d MB.") % {"size": largest_body(request) // MEGABYTE}
            return refusal(request, 413, message)
        try:
            count_request(request)
        except RateLimitError as error:
            return refusal_for_now(request, error)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, BusyError):
            return refusal_for_now(request, error)
        if (outage := describe_outage(error)) is None:
            return None
        logger.error("%s %s: %s", request.method, request.path, outage)
        return refusal(request, 503, _("The site cannot save anything just now. Try again later, or tell its admin."))


def largest_body(request: HttpRequest) -> int:
    if request.content_type != "multipart/form-data" or not request.user.is_authenticated:
        return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    return LARGEST_DATA_SET if request.user.is_staff else MAX_FILE_BYTES


def is_too_large(request: HttpRequest) -> bool:
    length, largest = request.headers.get("Content-Length", ""), largest_body(request)
    # Room for the other fields of a form whose file is just small enough.
    return length.isdecimal() and int(length) > largest + (MEGABYTE if largest >= MAX_FILE_BYTES else 0)


def find_uploader(environ: WSGIEnvironment) -> int | None:
    """The id of the member who is sending this large body, if they may. The server asks before it stores any of it."""
    close_old_connections()
    request = WSGIRequest(dict(environ))
    request.session = SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    request.user = get_user(request)
    return None if is_too_large(request) else request.user.pk


def count_request(request: HttpRequest) -> None:
    if attempt_of(request).is_retry:
        return
    who = who_asks(request)
    count_write(who)
    if request.content_type == "multipart/form-data" and request.FILES:
        count_upload(who)


def refusal_for_now(request: HttpRequest, error: RateLimitError) -> HttpResponse:
    response = refusal(request, 429, str(error))
    response["Retry-After"] = error.seconds
    return response


def refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if "HX-Request" in request.headers:
        return JsonResponse({"message": message}, status=status)
    # Rendered without the request, so that it needs no database.
    return HttpResponse(render_to_string("refused.html", {"status": status, "message": message}), status=status)
