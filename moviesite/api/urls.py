"""The API's own URL map, which `middleware` resolves. It is no part of the pages' map."""

from functools import cache
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.renderers import JSONRenderer

from moviesite.api import conversation, films, lists, marks, me, members, reviews, screenings, suggestions, years
from moviesite.api.access import PersonalToken
from moviesite.api.errors import error_response

PREFIX = "/api/v1/"
DESCRIPTION = """Films, your marks and your suggestions. Stars run from 0.5 to 5, and a film's score is out of 10.
Names follow Accept-Language, en or zh. The catalogue needs no token while the site is open to visitors."""


class ReadableRenderer(JSONRenderer):
    json_dumps_params = {"ensure_ascii": False}


api = NinjaAPI(
    title="moviesite",
    version="1",
    description=DESCRIPTION,
    auth=PersonalToken(),
    renderer=ReadableRenderer(),
    openapi_url=None,
)
for module in (me, films, marks, reviews, lists, suggestions, screenings, members, years, conversation):
    api.add_router("", module.router)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, error_response)


@cache
def description() -> dict[str, Any]:
    return api.get_openapi_schema(path_prefix=PREFIX)


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(description())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    """A page like any other. It carries the description, which on a closed site it could not fetch."""
    return render(request, "api/docs.html", {"description": description()})


operations, application, namespace = api.urls
urlpatterns = [
    path(f"{PREFIX[1:]}openapi.json", openapi),
    # Ninja adds a root that only raises 404.
    path(PREFIX[1:], ([route for route in operations if str(route.pattern)], application, namespace)),
]
