from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

from moviesite.accounts.middleware import Handler


def never_cache_members_pages(get_response: Handler) -> Handler:
    """The back button must not show stars that have since changed, or private marks after signing out."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.user.is_authenticated and "Cache-Control" not in response:
            add_never_cache_headers(response)
        return response

    return middleware
