from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.catalog.search import search_films
from moviesite.pages.cards import cards_by_id
from moviesite.pages.navigation import page_of
from moviesite.ratings.models import FilmScore

MAX_QUERY_LENGTH = 200


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    query = search_query(request)
    page = page_of(request, found_films(query))
    context = {"query": query, "site_query": query, "page": page, "cards": cards_by_id(request.user, list(page))}
    return render(request, "pages/search.html", context)


def search_query(request: HttpRequest) -> str:
    return request.GET.get("q", "").strip()[:MAX_QUERY_LENGTH]


def found_films(query: str) -> list[int]:
    """Among equally close names, the film that more members have rated goes first."""
    found = search_films(query)
    counts = dict(FilmScore.objects.filter(film__in=found).values_list("film", "count"))
    return sorted(found, key=lambda film_id: (found[film_id], -counts.get(film_id, 0)))
