from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.accounts.models import Viewer
from moviesite.catalog.models import Film, Person, Theme
from moviesite.catalog.search.query import MAX_QUERY_LENGTH, MAX_RESULTS
from moviesite.db.prepared import in_order
from moviesite.pages.cards import cards_by_id
from moviesite.pages.navigation import page_of
from moviesite.ratings.finding import results_for

SUGGESTED_FILMS, SUGGESTED_PEOPLE, SUGGESTED_THEMES = 6, 2, 1


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    query = search_query(request)
    results = results_for(request.user, query)
    page = page_of(request, results.films)
    context = {
        "query": query,
        "site_query": query,
        "page": page,
        "cards": cards_by_id(request.user, list(page)),
        "people": in_order(Person, results.people) if page.number == 1 else [],
        "themes": in_order(Theme, results.themes) if page.number == 1 else [],
        "has_good_result": results.has_good_result,
        "is_cut_short": len(results.films) == MAX_RESULTS,
    }
    return render(request, "pages/search.html", context)


@require_safe
def suggest(request: HttpRequest) -> HttpResponse:
    """The list under the search box."""
    query = search_query(request)
    results = results_for(request.user, query)
    context = {
        "query": query,
        "films": in_order(Film, results.films[:SUGGESTED_FILMS]),
        "people": in_order(Person, results.people[:SUGGESTED_PEOPLE]),
        "themes": in_order(Theme, results.themes[:SUGGESTED_THEMES]),
        "people_first": results.people_first,
    }
    return render(request, "parts/search_suggestions.html", context)


def search_query(request: HttpRequest) -> str:
    return request.GET.get("q", "").replace("\0", "").strip()[:MAX_QUERY_LENGTH]


def found_films(viewer: Viewer, query: str) -> list[int]:
    return results_for(viewer, query).films
