from pathlib import Path

from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from moviesite.accounts.avatars import AVATARS
from moviesite.catalog.posters.storage import POSTERS, seconds_left
from moviesite.files.picture_folder import HOUR, YEAR
from moviesite.sources.tmdb.display import LOGO_TYPES, logo_file


@require_safe
def poster(request: HttpRequest, name: str, width: str) -> HttpResponse:
    if seconds := seconds_left(name):
        return image(request, POSTERS.file_of(name, int(width)), "image/webp", seconds)
    return HttpResponseNotFound()


@require_safe
def avatar(request: HttpRequest, avatar: str, width: str) -> HttpResponse:
    return image(request, AVATARS.file_of(avatar, int(width)), "image/webp", YEAR)


@require_safe
def tmdb_logo(request: HttpRequest) -> HttpResponse:
    file = logo_file()
    return image(request, file, LOGO_TYPES[file.suffix], HOUR) if file else HttpResponseNotFound()


def image(request: HttpRequest, file: Path, content_type: str, seconds: int) -> HttpResponse:
    try:
        response = HttpResponse(file.read_bytes(), content_type=content_type)
    except FileNotFoundError:
        return HttpResponseNotFound()
    # Private, so that no proxy hands it to a visitor who may not read the site.
    patch_cache_control(response, private=True, max_age=seconds, immutable=True)
    # Else it would vary by cookie, and each notice or sign-in would have the browser fetch every poster again.
    request.session.accessed = False
    return response
