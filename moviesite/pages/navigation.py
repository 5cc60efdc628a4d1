from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

ROWS_PER_PAGE = 20


def previous_page(request: HttpRequest, otherwise: str) -> str:
    """Where a form was posted from, if that is on this site."""
    return on_this_site(request, request.POST.get("next") or request.headers.get("Referer", ""), otherwise)


def on_this_site(request: HttpRequest, address: str, otherwise: str) -> str:
    return address if url_has_allowed_host_and_scheme(address, request.get_host()) else otherwise


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], count: int | None = None) -> Page[Any]:
    """Give the `count` of the rows where there is a quicker way to it."""
    paginator = Paginator(rows, ROWS_PER_PAGE)
    if count is not None:
        vars(paginator)["count"] = count
    return paginator.get_page(request.GET.get("page"))
