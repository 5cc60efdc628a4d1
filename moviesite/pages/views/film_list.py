from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.catalog.models import Film
from moviesite.pages.cards import cards_by_id
from moviesite.pages.forms import FilmFilterForm
from moviesite.pages.navigation import page_of

ORDERS = {"popular": "site_score__count", "best": "site_score__standing", "newest": "year"}


@require_safe
def film_list(request: HttpRequest, person_id: int = 0) -> HttpResponse:
    form, films = FilmFilterForm(request.GET), Film.objects.all()
    if genre := form.chosen.get("genre"):
        films = films.filter(genres=genre)
    if decade := form.chosen.get("decade"):
        films = films.filter(year__range=(decade, decade + 9))
    order = request.GET["order"] if request.GET.get("order") in ORDERS else "popular"
    page = page_of(request, films.order_by(F(ORDERS[order]).desc(nulls_last=True), "pk").values_list("pk", flat=True))
    context = {"form": form, "order": order, "page": page, "cards": cards_by_id(request.user, list(page))}
    return render(request, "pages/film_list.html", context)
