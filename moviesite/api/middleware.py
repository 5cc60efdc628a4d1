"""Answers API requests early, so that they skip the middleware for pages: session sign-in, CSRF and redirects."""

from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.urls import Resolver404, resolve, reverse
from django.utils import timezone, translation
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

from moviesite.accounts.middleware import Handler, time_zones
from moviesite.api.access import identify
from moviesite.api.errors import ApiError, Code, error_response
from moviesite.api.urls import PREFIX
from moviesite.web.turns import turn_if_slow


def answer_api_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(PREFIX) or request.path == reverse("api_docs"):
            return get_response(request)
        request.COOKIES = {}
        translation.activate(translation.get_language_from_request(request))
        try:
            response = answer(request)
        except Exception as error:
            response = error_response(request, error)
        add_never_cache_headers(response)
        return response

    return middleware


def answer(request: HttpRequest) -> HttpResponse:
    identify(request)
    if "Transfer-Encoding" in request.headers:  # Django would take the body to be empty.
        raise ApiError(Code.UNREADABLE, _("The request must state its length."))
    zone = ""
    if request.user.is_authenticated:
        zone = request.user.time_zone
        if request.user.language and "Accept-Language" not in request.headers:
            translation.activate(request.user.language)
    try:
        match = request.resolver_match = resolve(request.path_info, "moviesite.api.urls")
    except Resolver404:
        message = _("The API has no such address. %(docs)s lists them.") % {"docs": reverse("api_docs")}
        raise ApiError(Code.NOT_FOUND, message) from None
    with timezone.override(zone if zone in time_zones() else None), turn_if_slow(request):
        response: HttpResponse = match.func(request, **match.kwargs)
    if isinstance(response, HttpResponseNotAllowed):
        allowed = response["Allow"]
        message = _("This address accepts only %(methods)s.") % {"methods": allowed}
        response = error_response(request, ApiError(Code.WRONG_METHOD, message))
        response["Allow"] = allowed
    return response
