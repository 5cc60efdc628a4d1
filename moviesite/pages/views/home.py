from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moviesite.catalog.visibility import has_films
from moviesite.pages.browsing import shelf, weekly_shelf
from moviesite.ratings.explore import Order

SHELF = 5


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    viewer = request.user
    context: dict[str, object] = {
        "has_films": has_films(viewer),
        "weekly": weekly_shelf(viewer, SHELF),
        "orders": list(Order),
    }
    if not viewer.is_authenticated:
        context |= {"popular": shelf(viewer, Order.POPULAR, 2 * SHELF), "best": shelf(viewer, Order.BEST, 2 * SHELF)}
    elif not context["weekly"]:
        context["popular"] = shelf(viewer, Order.POPULAR, SHELF)
    return render(request, "pages/home.html", context)
