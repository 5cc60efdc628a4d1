from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from moviesite.accounts.middleware import Handler
from moviesite.catalog.models import MergedFilm


def never_cache_members_pages(get_response: Handler) -> Handler:
    """The back button must not show stars that have since changed, or private marks after signing out."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.user.is_authenticated and "Cache-Control" not in response:
            add_never_cache_headers(response)
        return response

    return middleware


def follow_merged_films(get_response: Handler) -> Handler:
    """Any URL with the id of a merged film leads to the film that stayed. A form is posted again there."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response, match = get_response(request), request.resolver_match
        if response.status_code != 404 or match is None or "film_id" not in match.kwargs:
            return response
        if (film := MergedFilm.successor_of(match.kwargs["film_id"])) is None:
            return response
        url = reverse(match.view_name, kwargs=match.kwargs | {"film_id": film.pk}, query=request.GET)
        return HttpResponsePermanentRedirect(url, preserve_request=request.method == "POST")

    return middleware
