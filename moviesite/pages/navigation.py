from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from moviesite.catalog.models import Film
from moviesite.catalog.visibility import visible_films
from moviesite.db.prepared import LARGEST_ID

ROWS_PER_PAGE = 20

read_or_post = require_http_methods(["GET", "HEAD", "POST"])


def previous_page(request: HttpRequest, otherwise: str) -> str:
    """Where a form was posted from, if that is on this site."""
    return on_this_site(request, request.POST.get("next") or request.headers.get("Referer", ""), otherwise)


def on_this_site(request: HttpRequest, url: str, otherwise: str) -> str:
    return url if url_has_allowed_host_and_scheme(url, request.get_host()) else otherwise


def film_or_404(request: HttpRequest, film_id: int) -> Film:
    if film_id > LARGEST_ID or not (found := visible_films(request.user, [film_id])):
        raise Http404
    return found[film_id]


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], count: int | None = None) -> Page[Any]:
    """Give the `count` of the rows where there is a quicker way to it."""
    paginator = Paginator(rows, ROWS_PER_PAGE)
    if count is not None:
        vars(paginator)["count"] = count
    return paginator.get_page(request.GET.get("page"))


def id_from(text: str) -> int:
    """The id that the text spells, or else 0, which is no row's id."""
    return int(text) if text.isdecimal() and len(text) < len(str(LARGEST_ID)) else 0
