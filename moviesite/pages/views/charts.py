from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.pages.browsing import scored_cards, shelf, weekly_cards
from moviesite.pages.navigation import ROWS_PER_PAGE, page_of
from moviesite.ratings.charts import RATINGS_FOR_A_WEEK, WEEKLY_CONTENDERS, WEEKLY_FILMS, progress, top_films
from moviesite.ratings.explore import Order


@require_safe
def top_250(request: HttpRequest) -> HttpResponse:
    series = "1" if request.GET.get("series") else ""
    viewer, ranks = request.user, {film_id: rank for rank, film_id in enumerate(top_films(series=bool(series)), 1)}
    unseen = "1" if request.GET.get("unseen") else ""
    seen = progress(viewer, list(ranks)).seen if unseen and viewer.is_authenticated else set()
    page = page_of(request, [film_id for film_id in ranks if film_id not in seen])
    cards = scored_cards(viewer, list(page))
    for card in cards:
        card.rank = ranks[card.film.pk]
    context = {"page": page, "cards": cards, "unseen": unseen, "series": series, "has_chart": bool(ranks)}
    if not (ranks or series):
        context["best"] = shelf(viewer, Order.BEST, ROWS_PER_PAGE // 2)
    return render(request, "pages/top_250.html", context)


@require_safe
def weekly_chart(request: HttpRequest) -> HttpResponse:
    rule = {"places": WEEKLY_FILMS, "contenders": WEEKLY_CONTENDERS, "least": RATINGS_FOR_A_WEEK}
    return render(request, "pages/weekly_chart.html", {"cards": weekly_cards(request.user)} | rule)
