from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.catalog.models import Film
from moviesite.pages.cards import cards_for
from moviesite.ratings.models import RATINGS_FOR_A_SCORE


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    shelf = 5 if request.user.is_authenticated else 10
    most_rated = Film.objects.filter(site_score__count__gt=0).order_by("-site_score__count")[:shelf]
    best = Film.objects.filter(site_score__count__gte=RATINGS_FOR_A_SCORE).order_by("-site_score__standing")[:shelf]
    context = {
        "most_rated": cards_for(request.user, most_rated),
        "best": cards_for(request.user, best),
        "has_films": Film.objects.exists(),
    }
    return render(request, "pages/home.html", context)
