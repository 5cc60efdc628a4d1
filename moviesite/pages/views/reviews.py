from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from moviesite.accounts.requests import MemberRequest, SiteRequest
from moviesite.catalog.models import Film
from moviesite.pages.cards import cards_for
from moviesite.pages.navigation import page_of, previous_page
from moviesite.ratings.reviews import ReviewOrder, reviews_for, vote

REVIEWS_ON_FILM_PAGE = 5


@require_safe
def reviews(request: SiteRequest, film_id: int) -> HttpResponse:
    film = get_object_or_404(Film, pk=film_id)
    order = next((order for order in ReviewOrder if order == request.GET.get("order")), ReviewOrder.USEFUL)
    if request.htmx:
        return render(request, "parts/reviews.html", first_reviews(request, film, order))
    page = page_of(request, reviews_for(request.user, order).filter(film=film))
    context = {"film": film, "order": order, "page": page, "reviews": page, "cards": cards_for(request.user, [film])}
    return render(request, "pages/reviews.html", context)


def first_reviews(request: SiteRequest, film: Film, order: ReviewOrder) -> dict[str, Any]:
    found = reviews_for(request.user, order).filter(film=film)
    return {"film": film, "order": order, "reviews": found[:REVIEWS_ON_FILM_PAGE], "in_place": True}


@require_POST
@login_required
def vote_on(request: MemberRequest, mark_id: int) -> HttpResponse:
    review = get_object_or_404(reviews_for(request.user), pk=mark_id)
    vote(request.user, review, useful=request.POST.get("useful") == "true")
    if request.htmx:
        return render(request, "parts/reviews.html#vote", {"review": reviews_for(request.user).get(pk=mark_id)})
    return HttpResponseRedirect(previous_page(request, review.film.get_absolute_url()))
